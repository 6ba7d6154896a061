#include "study/request/options.hpp"

#include <algorithm>

#include "sim/core/units.hpp"

namespace bubblesim::inline request {

void Options::add(const std::string& name, std::string text, Place place) {
  if (place.key.empty()) place.key = "--" + name;
  values_.insert(std::ranges::upper_bound(values_, name, {}, &Given::name), {name, std::move(text), std::move(place)});
}

void Options::give(const Option& option, std::string text, Place place) {
  if (!option.repeats) erase(option.name);
  add(option.name, std::move(text), std::move(place));
}

void Options::erase(const std::string& name) {
  std::erase_if(values_, [&](const Given& given) { return given.name == name; });
}

std::span<const Given> Options::all(const std::string& name) const {
  return {std::ranges::lower_bound(values_, name, {}, &Given::name),
          std::ranges::upper_bound(values_, name, {}, &Given::name)};
}

Place Options::place(const std::string& name) const {
  return has(name) ? all(name).back().place : Place{.key = "--" + name};
}

std::optional<std::string> Options::text(const std::string& name) const {
  return has(name) ? std::optional(all(name).back().text) : std::nullopt;
}

std::vector<std::string> Options::texts(const std::string& name) const { return transformed(all(name), &Given::text); }

std::string Options::required(const std::string& name) const {
  if (!has(name)) throw InputError("--" + name + " is missing; add it (--help has an example)");
  return all(name).back().text;
}

std::optional<int> Options::integer(const std::string& name, int least, int most) const {
  return get(name, [&](const std::string& value, const Place& at) {
    return static_cast<int>(parse_integer(value, least, most, at));
  });
}

bool Options::enabled(const std::string& name) const { return get(name, parse_boolean).value_or(false); }

std::vector<Option> options_in(const std::vector<OptionGroup>& groups) {
  std::vector<Option> options;
  for (const OptionGroup& group : groups) options.insert(options.end(), group.options.begin(), group.options.end());
  return options;
}

const Option* find_option(const std::vector<OptionGroup>& groups, const std::string& name) {
  for (const OptionGroup& group : groups) {
    const auto found = std::ranges::find(group.options, name, &Option::name);
    if (found != group.options.end()) return &*found;
  }
  return nullptr;
}

}  // namespace bubblesim::inline request
