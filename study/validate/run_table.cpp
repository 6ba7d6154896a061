#include "study/validate/run_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "sim/core/csv.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::validate {
namespace {

constexpr int most_table_columns = 200;

/// Data frames write 8 as "8.0" in a column that has empty cells.
std::string without_zero_fraction(const std::string& cell) {
  const std::size_t point = cell.find_first_not_of("0123456789");
  return point != 0 && point != std::string::npos && cell.substr(point) == ".0" ? cell.substr(0, point) : cell;
}

void add_headings(RunTable& table, const std::vector<std::string>& headings, const Place& place) {
  for (const std::string& heading : headings) {
    const std::string column = join(split(lowercase(heading), " -"), "_");
    if (!column.empty() && std::ranges::count(table.columns, column) > 0) {
      throw InputError(place, fmt::format("two columns are called {}; keep one", in_quotes(heading)));
    }
    table.columns.push_back(column);
  }
}

void add_run(RunTable& table, std::vector<std::string>& cells, const Place& place) {
  while (cells.back().empty()) cells.pop_back();
  if (cells.size() > table.columns.size()) {
    throw InputError(place, fmt::format("the row has {} cells for {} headings; quote a cell that holds a separator",
                                        cells.size(), table.columns.size()));
  }
  if (std::ssize(table.rows) == most_table_rows) {
    throw InputError(place, fmt::format("the limit is {} rows; split the table", most_table_rows));
  }
  RunRow& row = table.rows.emplace_back(RunRow{place.file, place.line});
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (cells[column].empty()) continue;
    const std::string& heading = table.columns[column];
    row.cells[heading] = heading == "id" ? cells[column] : without_zero_fraction(cells[column]);
  }
  row.cells.try_emplace("id", std::to_string(table.rows.size()));
}

}  // namespace

std::string RunRow::text(const std::string& column, const std::string& fallback) const {
  const auto found = cells.find(column);
  return found == cells.end() || found->second.empty() ? fallback : found->second;
}

std::string RunRow::required(const std::string& column) const {
  std::string value = text(column);
  if (value.empty()) throw InputError(place(column), "the prediction needs this cell; fill it in");
  return value;
}

int RunRow::integer(const std::string& column, std::optional<int> fallback, int least) const {
  if (fallback && text(column).empty()) return *fallback;
  return static_cast<int>(parse_integer(required(column), least, std::numeric_limits<int>::max() - 1, place(column)));
}

bool RunRow::flag(const std::string& column, bool fallback) const {
  return text(column).empty() ? fallback : parse_boolean(text(column), place(column));
}

bool RunRow::mentions(const std::string& column, const std::string& word) const {
  return lowercase(text(column)).find(word) != std::string::npos;
}

RunTable parse_run_table(const std::string& text, const std::string& file) {
  RunTable table{.file = file};
  read_csv(text, file, most_table_columns, [&](std::vector<std::string>& cells, const Place& place) {
    if (table.columns.empty()) return add_headings(table, cells, place);
    add_run(table, cells, place);
  });
  if (table.columns.empty()) throw InputError({file}, "the table is empty; start it with a line of headings");
  return table;
}

}  // namespace bubblesim::validate
