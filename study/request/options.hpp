#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/core/error.hpp"
#include "sim/core/json.hpp"
#include "sim/core/names.hpp"
#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::inline request {

struct Option;

/// One value of an option, as it was written.
struct Given {
  std::string name, text;
  Place place;
};

/// The options that a user gave, in the order of their names. Getters throw InputError for a bad value.
class Options {
 public:
  void add(const std::string& name, std::string text, Place place = {});
  /// Adds to the earlier values if the option repeats, and else replaces them.
  void give(const Option& option, std::string text, Place place = {});
  void erase(const std::string& name);

  auto begin() const { return values_.begin(); }
  auto end() const { return values_.end(); }
  std::span<const Given> all(const std::string& name) const;
  bool has(const std::string& name) const { return !all(name).empty(); }
  /// Where the option was given, or just its flag if it was not.
  Place place(const std::string& name) const;

  std::optional<std::string> text(const std::string& name) const;
  std::vector<std::string> texts(const std::string& name) const;
  std::string required(const std::string& name) const;
  std::optional<int> integer(const std::string& name, int least, int most) const;
  /// A switch: false if absent.
  bool enabled(const std::string& name) const;

  /// The value through a parser such as those of units.hpp: `options.get("shard", parse_shard)`.
  template <class Parser>
  auto get(const std::string& name, Parser parser) const {
    const auto value = text(name);
    return value ? std::optional(parser(*value, place(name))) : std::nullopt;
  }

 private:
  std::vector<Given> values_;
};

struct Request;

/// The one declaration of an option. It gives the flag, the study key, the `:option=value` override and the help.
struct Option {
  std::string name;   ///< Without dashes.
  std::string value;  ///< A placeholder for the help, such as "N". Empty for a switch.
  std::string help;
  bool repeats = false;

  // `declare` fills these for an option that is part of a Request, which `--json`, for one, is not.
  std::function<const void*(const Request&)> member;
  std::function<void(Request&)> parse;       ///< From the request's `given` into that member.
  std::function<Json(const Request&)> show;  ///< As in a result's `settings`.
  std::optional<std::pair<int, int>> range;  ///< Of a whole number.
  /// Set if the value names an input file. Gives the names that stand for built-in ones.
  std::function<std::vector<std::string>()> presets;
  std::string heading;  ///< In the help, if it is not the title of the option's group.
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

std::vector<Option> options_in(const std::vector<OptionGroup>& groups);
/// Null if there is none.
const Option* find_option(const std::vector<OptionGroup>& groups, const std::string& name);

}  // namespace bubblesim::inline request
