#include "study/request/request.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "study/request/cluster.hpp"
#include "study/request/groups.hpp"
#include "study/request/stack_flags.hpp"

namespace bubblesim::inline request {
namespace {

Variant parse_variant(const std::string& text, const Place& place, const std::vector<std::string>& known,
                      const std::vector<OptionGroup>& overridable) {
  const std::vector<std::string> parts = split(text, ":");
  Variant variant{lowercase(parts[0]), text};
  if (std::ranges::count(known, variant.strategy) == 0) {
    const bool number = !parts[0].empty() && parts[0].find_first_not_of("0123456789") == std::string::npos;
    throw InputError(
        place, number ? fmt::format("{} is not a strategy; write a list in an override with plus signs, like cuts=3+7",
                                    in_quotes(parts[0]))
                      : unknown_name("strategy", parts[0], known));
  }
  if (parts.size() == 1) return variant;
  std::vector<Option> allowed = options_in(overridable);
  std::erase_if(allowed, [](const Option& option) { return names_strategies(option.name); });
  for (auto part = parts.begin() + 1; part != parts.end(); ++part) {
    const std::size_t equals = part->find('=');
    std::string name(trim(part->substr(0, equals)));
    std::ranges::replace(name, '_', '-');
    const Option& option = row_named(allowed, name, "option", place);
    if (equals == std::string::npos && !option.value.empty()) {
      throw InputError(place, fmt::format("{} has no value; write {}={}", in_quotes(*part), option.name, option.value));
    }
    variant.overrides.give(option, equals == std::string::npos ? "true" : std::string(trim(part->substr(equals + 1))),
                           {place.file, place.line, parts[0] + ':' + name});
  }
  return variant;
}

/// A value of `settings` as a user would write it.
std::string spelled(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_boolean()) return value ? "on" : "off";
  return value.is_structured() ? join(transformed(value, spelled), ",") : value.dump();
}

}  // namespace

void Request::read(const Option& option, std::string text, Place from) {
  std::erase(implied, option.name);
  given.give(option, std::move(text), std::move(from));
  option.parse(*this);
}

const Option& Request::option_of(const void* member) const {
  for (const Option& option : all_options()) {
    if (option.member(*this) == member) return option;
  }
  broken_invariant("a member of a request has no option");
}

void Request::record(const Option& option, const Place& from, const std::string& spelling) {
  std::erase(implied, option.name);
  given.give(option, spelling.empty() ? spelled(option.show(*this)) : spelling, from);
  if (option.range) given.integer(option.name, option.range->first, option.range->second);
}

const std::vector<Option>& all_options() {
  static const std::vector<Option> options =
      options_in({{.options = options_in(sweep_run_groups())}, {.options = options_in(inference_groups())}});
  return options;
}

Request read_request(const Options& options, const std::vector<OptionGroup>& groups) {
  Request request{.given = options};
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) {
      if (option.parse && options.has(option.name)) option.parse(request);
    }
  }
  if (request.plan) {
    warn_of_stack_flags_left_out(request);
  } else {
    imply_stack_flags(request, groups);
  }
  return request;
}

std::vector<Variant> parse_variants(const std::string& list, const Place& place, const std::vector<std::string>& known,
                                    const std::vector<OptionGroup>& overridable) {
  return transformed(split(list, ","),
                     [&](const std::string& text) { return parse_variant(text, place, known, overridable); });
}

std::vector<Request> per_strategy(const Request& request, const std::string& fallback,
                                  const std::vector<std::string>& known, const std::vector<OptionGroup>& overridable) {
  if (request.has("strategy") && request.has("strategies")) {
    throw InputError(request.place("strategies"), "contradicts --strategy; give one of the two");
  }
  std::vector<Request> requests;
  if (!request.strategies && fallback.empty()) return requests;
  const Place place = request.place(request.has("strategy") ? "strategy" : "strategies");
  for (const Variant& variant : parse_variants(request.strategies.value_or(fallback), place, known, overridable)) {
    Request& one = requests.emplace_back(request);
    one.variant = variant;
    drop_overridden_platform(one, variant.overrides);
    for (const auto& [name, text, from] : variant.overrides) one.read(*find_option(overridable, name), text, from);
    if (variant.overrides.has("stack") || variant.overrides.has("workload")) imply_stack_flags(one, overridable);
  }
  return requests;
}

}  // namespace bubblesim::inline request
