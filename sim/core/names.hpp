#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/core/error.hpp"

namespace bubblesim {

/// "unknown `what` 'x'; did you mean 'y'? Known: …", for an InputError.
std::string unknown_name(std::string_view what, std::string_view name, const std::vector<std::string>& known);

/// One row of the table that spells an enumeration in flags, files and results.
template <class E>
struct Named {
  std::string_view name;
  E value;
};

/// The `name` of every row of a table.
template <class Rows>
std::vector<std::string> names_in(const Rows& rows) {
  std::vector<std::string> names;
  names.reserve(std::size(rows));
  for (const auto& row : rows) names.emplace_back(row.name);
  return names;
}

template <class Rows, class E>
std::string name_of(const Rows& rows, E value) {
  for (const auto& row : rows) {
    if (row.value == value) return std::string(row.name);
  }
  broken_invariant("a value has no name");
}

/// The row called `name`. Throws InputError, which calls a row a `what`, if there is none.
template <class Rows>
const auto& row_named(const Rows& rows, std::string_view name, std::string_view what, const Place& place) {
  for (const auto& row : rows) {
    if (row.name == name) return row;
  }
  throw InputError(place, unknown_name(what, name, names_in(rows)));
}

}  // namespace bubblesim
