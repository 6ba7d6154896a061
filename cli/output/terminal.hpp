#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/core/json.hpp"

namespace bubblesim::output {

constexpr std::size_t terminal_width = 100;

/// A paragraph in lines of that width, of which all but the first start with `indent`. Control characters are replaced.
std::string wrapped(std::string_view text, std::string_view indent = "");
/// The same for a command line, with backslashes. It breaks only before a flag.
std::string wrapped_command(std::string_view command);

/// Aligned columns for a terminal. If they are too wide for it, the widest that are flush left take several lines.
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
  /// Whether that is no wider than the terminal.
  bool fits() const;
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
