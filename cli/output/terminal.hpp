#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/core/json.hpp"

namespace bubblesim::output {

/// Aligned columns for a terminal.
struct Table {
  enum class Align { left, right };
  struct Column {
    std::string heading;  ///< May have several lines.
    Align align = Align::right;
  };

  explicit Table(std::vector<Column> headings) : columns(std::move(headings)) {}
  /// Missing cells are blank.
  void add(std::vector<std::string> cells);
  std::string text() const;
  /// The text after a blank line, or nothing if there are no rows.
  std::string section() const { return rows.empty() ? "" : '\n' + text(); }

  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

constexpr Table::Align flush_left = Table::Align::left;

/// To standard output.
void print(std::string_view text);
void print_json(const Json& value);
/// To standard error, on one line.
void print_error(std::string_view message);

}  // namespace bubblesim::output
