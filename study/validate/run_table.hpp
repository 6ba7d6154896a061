#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/error.hpp"

namespace bubblesim::validate {

constexpr int most_table_rows = 100'000;

/// One run in a table. An empty cell and a missing column are the same. Getters throw InputError for a bad value.
struct RunRow {
  std::string file;
  int line = 0;
  std::map<std::string, std::string> cells;  ///< By heading, in lower case and with underscores.

  Place place(const std::string& column) const { return {file, line, column}; }
  std::string text(const std::string& column, const std::string& fallback = "") const;
  std::string required(const std::string& column) const;
  /// From `least` up. Without a fallback the cell is required.
  int integer(const std::string& column, std::optional<int> fallback = std::nullopt, int least = 1) const;
  bool flag(const std::string& column, bool fallback) const;
  /// In lower case, with single spaces for any run of spaces, hyphens and underscores.
  std::string words(const std::string& column, const std::string& fallback = "") const;
};

struct RunTable {
  std::string file;
  int line = 0;  ///< Of the headings.
  std::vector<std::string> columns;
  std::vector<RunRow> rows;
};

/// CSV whose cells are separated by commas, semicolons or tabs. Its headings are the first line that has some of
/// `headings`, or of their other spellings. Titles above that line, blank lines and comments (#) are skipped. Numbers
/// are rewritten without thousands marks and with a decimal point. A row without an `id` gets its number, from 1.
RunTable parse_run_table(const std::string& text, const std::string& file, const std::vector<std::string>& headings);

}  // namespace bubblesim::validate
