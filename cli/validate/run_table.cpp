#include "cli/validate/run_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "sim/core/text.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

constexpr int most_table_columns = 200;

class CsvRecords {
 public:
  CsvRecords(const std::string& text, const std::string& file) : text_(text), file_(file) {}

  /// The next record that is not blank; empty at the end.
  std::vector<std::string> next() {
    while (at_ < text_.size()) {
      start_line_ = line_;
      const std::string_view line = text_.substr(at_, text_.find('\n', at_) - at_);
      if (trim(line).empty() || trim(line).starts_with('#')) {
        at_ += line.size() + 1;
        ++line_;
        continue;
      }
      if (separator_ == 0) {
        const auto rarer = [&](char a, char b) { return std::ranges::count(line, a) < std::ranges::count(line, b); };
        separator_ = std::max({',', ';', '\t'}, rarer);
      }
      std::vector<std::string> cells = record();
      if (!std::ranges::all_of(cells, &std::string::empty)) return cells;
    }
    return {};
  }

  Place place() const { return {file_, start_line_}; }

 private:
  std::vector<std::string> record() {
    std::vector<std::string> cells{cell()};
    while (at_ < text_.size() && text_[at_++] == separator_) {
      if (std::ssize(cells) == most_table_columns) {
        throw InputError(place(), fmt::format("the limit is {} columns; remove some", most_table_columns));
      }
      cells.push_back(cell());
    }
    ++line_;
    return cells;
  }

  std::string cell() {
    while (at_ < text_.size() && text_[at_] == ' ') ++at_;
    std::string value = at_ < text_.size() && text_[at_] == '"' ? quoted() : "";
    while (at_ < text_.size() && text_[at_] != separator_ && text_[at_] != '\n') value += text_[at_++];
    return std::string(trim(value));
  }

  std::string quoted() {
    std::string value;
    for (++at_; at_ < text_.size(); ++at_) {
      if (text_[at_] == '"' && text_.substr(++at_, 1) != "\"") return value;
      if (text_[at_] == '\n') ++line_;
      value += text_[at_];
    }
    throw InputError(place(), "a quotation mark is never closed; close it, or double it inside a quoted cell");
  }

  std::string_view text_;
  const std::string& file_;
  std::size_t at_ = 0;
  int line_ = 1;
  int start_line_ = 1;
  char separator_ = 0;
};

/// Data frames write 8 as "8.0" in a column that has empty cells.
std::string without_zero_fraction(const std::string& cell) {
  const std::size_t point = cell.find_first_not_of("0123456789");
  return point != 0 && point != std::string::npos && cell.substr(point) == ".0" ? cell.substr(0, point) : cell;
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
  return lower(text(column)).find(word) != std::string::npos;
}

RunTable parse_run_table(const std::string& text, const std::string& file) {
  CsvRecords records(text, file);
  RunTable table{.file = file};
  for (const std::string& heading : records.next()) {
    const std::string column = join(split(lower(heading), " -"), "_");
    if (!column.empty() && std::ranges::count(table.columns, column) > 0) {
      throw InputError(records.place(), fmt::format("two columns are called {}; keep one", in_quotes(heading)));
    }
    table.columns.push_back(column);
  }
  if (table.columns.empty()) throw InputError({file}, "the table is empty; start it with a line of headings");

  for (auto cells = records.next(); !cells.empty(); cells = records.next()) {
    while (cells.back().empty()) cells.pop_back();
    if (cells.size() > table.columns.size()) {
      throw InputError(records.place(), fmt::format("the row has {} cells for {} headings; quote a cell that holds a "
                                                    "separator",
                                                    cells.size(), table.columns.size()));
    }
    if (std::ssize(table.rows) == most_table_rows) {
      throw InputError(records.place(), fmt::format("the limit is {} rows; split the table", most_table_rows));
    }
    RunRow& row = table.rows.emplace_back(RunRow{file, records.place().line});
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (cells[column].empty()) continue;
      const std::string& heading = table.columns[column];
      row.cells[heading] = heading == "id" ? cells[column] : without_zero_fraction(cells[column]);
    }
    row.cells.try_emplace("id", std::to_string(table.rows.size()));
  }
  return table;
}

}  // namespace bubblesim
