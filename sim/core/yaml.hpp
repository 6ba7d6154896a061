#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/error.hpp"

namespace bubblesim::inline core {

/// A value in a YAML (or JSON) file that knows its file, line and key. Every accessor throws InputError, with that
/// place, if the value is not what was asked for. Cheap to copy.
class Yaml {
 public:
  /// Refuses syntax errors, repeated keys, several documents, and input beyond the limits on nesting and aliases.
  /// Merge keys (`<<`) are applied.
  static Yaml parse(const std::string& text, const std::string& file);

  const Place& place() const { return place_; }
  [[noreturn]] void fail(const std::string& message) const { throw InputError(place_, message); }

  bool is_map() const;
  bool is_list() const;

  /// Of a map: refuses any other key, and names the nearest known one.
  void allow_keys(const std::vector<std::string>& known) const;
  /// Of a map: the value, unless the key is absent or its value empty.
  std::optional<Yaml> find(const std::string& key) const;
  Yaml at(const std::string& key) const;
  /// Of a map: the values in file order. Each has its key in `place().key`.
  std::vector<Yaml> entries() const;
  /// Of a file's top map: its `format`, 1 if absent. Refuses one above `newest`.
  int format(int newest) const;

  std::vector<Yaml> list() const;
  /// A list's items, or a lone value as a list of one.
  std::vector<Yaml> one_or_list() const;

  const std::string& text() const;
  int integer(int least, int most) const;
  /// The scalar through one of the parsers of units.hpp: `value.as(parse_bytes)`.
  template <class Parser>
  auto as(Parser parser) const {
    return parser(text(), place_);
  }

  struct Node;

 private:
  Yaml(std::shared_ptr<const Node> node, Place place) : node_(std::move(node)), place_(std::move(place)) {}
  void expect_map() const;
  Yaml entry(std::size_t index) const;

  std::shared_ptr<const Node> node_;
  Place place_;
};

}  // namespace bubblesim::inline core
