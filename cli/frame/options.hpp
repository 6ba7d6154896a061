#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/error.hpp"
#include "sim/core/names.hpp"
#include "sim/core/text.hpp"

namespace bubblesim {

/// The one declaration of an option. It gives the flag, the study key, the `:option=value` override and the help.
struct Option {
  std::string name;   ///< Without dashes.
  std::string value;  ///< A placeholder for the help, such as "N". Empty for a switch.
  std::string help;
  bool repeats = false;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

/// "a|b|c", the placeholder of an option that takes one of a table's names.
template <class Rows>
std::string choices(const Rows& rows) {
  return join(names_in(rows), "|");
}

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
  void erase(const std::string& name) { values_.erase(name); }

  bool has(const std::string& name) const { return values_.contains(name); }
  const std::vector<Value>& all(const std::string& name) const;
  const std::map<std::string, std::vector<Value>>& given() const { return values_; }
  /// Where the option was given, or just its flag if it was not.
  Place place(const std::string& name) const;

  std::optional<std::string> text(const std::string& name) const;
  std::string required(const std::string& name) const;
  std::optional<int> integer(const std::string& name, int least, int most) const;
  /// A switch: false if absent.
  bool enabled(const std::string& name) const;

  /// The value through one of the parsers of units.hpp: `options.get("bucket", parse_bytes)`.
  template <class Parser>
  auto get(const std::string& name, Parser parser) const {
    const auto value = text(name);
    return value ? std::optional(parser(*value, place(name))) : std::nullopt;
  }

  /// The value of an enumeration spelled by a table of `Named`.
  template <class Rows>
  auto choice(const std::string& name, const Rows& rows) const {
    return get(name, [&](const std::string& value, const Place& at) {
      return row_named(rows, lower(value), "value", at).value;
    });
  }

 private:
  std::map<std::string, std::vector<Value>> values_;
};

/// Every option of `groups`.
std::vector<Option> options_in(const std::vector<OptionGroup>& groups);

}  // namespace bubblesim
