#include "cli/inputs/variants.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace bubblesim {
namespace {

Variant parse_variant(const std::string& text, const Options& base, const Place& place,
                      const std::vector<std::string>& known, const std::vector<OptionGroup>& overridable) {
  const std::vector<std::string> parts = split(text, ":");
  Variant variant{lower(parts[0]), text, base};
  if (std::find(known.begin(), known.end(), variant.strategy) == known.end()) {
    const bool number = !parts[0].empty() && parts[0].find_first_not_of("0123456789") == std::string::npos;
    throw InputError(
        place, number ? fmt::format("{} is not a strategy; write a list in an override with plus signs, like cuts=3+7",
                                    in_quotes(parts[0]))
                      : unknown_name("strategy", parts[0], known));
  }
  if (parts.size() == 1) return variant;
  std::vector<Option> allowed = options_in(overridable);
  std::erase_if(allowed, [](const Option& option) { return option.name == "strategy" || option.name == "strategies"; });
  for (auto part = parts.begin() + 1; part != parts.end(); ++part) {
    const std::size_t equals = part->find('=');
    std::string name(trim(part->substr(0, equals)));
    std::replace(name.begin(), name.end(), '_', '-');
    const Option& option = row_named(allowed, name, "option", place);
    if (equals == std::string::npos && !option.value.empty()) {
      throw InputError(place, fmt::format("{} has no value; write {}={}", in_quotes(*part), option.name, option.value));
    }
    if (!option.repeats) variant.options.erase(name);
    variant.options.add(name, equals == std::string::npos ? "true" : std::string(trim(part->substr(equals + 1))),
                        {place.file, place.line, parts[0] + ':' + name});
  }
  return variant;
}

}  // namespace

OptionGroup variant_options(const std::vector<std::string>& known) {
  return {"Strategies",
          {{"strategy", "NAME", "One of " + join(known, ", ")},
           {"strategies", "S,S:option=value,...", "Several; each :option=value overrides a flag for one of them"}}};
}

std::vector<Variant> parse_variants(const Options& options, const std::string& fallback,
                                    const std::vector<std::string>& known,
                                    const std::vector<OptionGroup>& overridable) {
  if (options.has("strategy") && options.has("strategies")) {
    throw InputError(options.place("strategies"), "contradicts --strategy; give one of the two");
  }
  const std::string name = options.has("strategy") ? "strategy" : "strategies";
  const std::string list = options.text(name).value_or(fallback);
  std::vector<Variant> variants;
  if (list.empty() && !options.has(name)) return variants;
  for (const std::string& text : split(list, ","))
    variants.push_back(parse_variant(text, options, options.place(name), known, overridable));
  return variants;
}

}  // namespace bubblesim
