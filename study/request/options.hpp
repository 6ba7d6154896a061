#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/error.hpp"
#include "sim/core/json.hpp"
#include "sim/core/names.hpp"
#include "sim/core/text.hpp"

namespace bubblesim {

struct Option;

/// The options that a user gave, as text, each with where it came from. Getters throw InputError for a bad value.
class Options {
 public:
  struct Value {
    std::string text;
    Place place;
  };

  /// Replaces any earlier values.
  void set(const std::string& name, std::string text, Place place = {});
  void add(const std::string& name, std::string text, Place place = {});
  /// Adds to the earlier values if the option repeats, and else replaces them.
  void give(const Option& option, std::string text, Place place = {});
  void erase(const std::string& name) { values_.erase(name); }

  bool has(const std::string& name) const { return values_.contains(name); }
  const std::vector<Value>& all(const std::string& name) const;
  const std::map<std::string, std::vector<Value>>& given() const { return values_; }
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
  std::map<std::string, std::vector<Value>> values_;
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
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

std::vector<Option> options_in(const std::vector<OptionGroup>& groups);
/// Null if there is none.
const Option* find_option(const std::vector<OptionGroup>& groups, const std::string& name);

}  // namespace bubblesim
