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
  std::map<std::string, std::string> cells;  ///< By heading, in lower case.

  Place place(const std::string& column) const { return {file, line, column}; }
  std::string text(const std::string& column, const std::string& fallback = "") const;
  std::string required(const std::string& column) const;
  /// From `least` up. Without a fallback the cell is required.
  int integer(const std::string& column, std::optional<int> fallback = std::nullopt, int least = 1) const;
  bool flag(const std::string& column, bool fallback) const;
  /// Whether the cell contains `word`, which is in lower case, whatever its own case.
  bool mentions(const std::string& column, const std::string& word) const;
};

struct RunTable {
  std::string file;
  std::vector<std::string> columns;
  std::vector<RunRow> rows;
};

/// CSV with a line of headings, separated by commas, semicolons or tabs. Blank lines and lines that start with # are
/// skipped. A row without an `id` gets its number, from 1.
RunTable parse_run_table(const std::string& text, const std::string& file);

}  // namespace bubblesim::validate
