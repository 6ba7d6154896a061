#include "study/validate/number_marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "sim/core/text.hpp"

namespace bubblesim::validate {
namespace {

constexpr std::size_t longest_number = 40;

/// Whether `number` is well formed with that decimal mark, and the other for thousands.
bool reads_with(const std::string& number, char decimal) {
  static const std::regex point(R"(([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?)");
  static const std::regex comma(R"(([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?)");
  return std::regex_match(number, decimal == '.' ? point : comma);
}

/// A cell that starts with digits and marks, before any exponent or unit.
struct MarkedCell {
  std::string* text = nullptr;
  std::string number;
  Place place;
};

std::vector<MarkedCell> marked_cells(RunTable& table, const std::vector<std::string>& columns) {
  std::vector<MarkedCell> cells;
  for (RunRow& row : table.rows) {
    for (auto& [column, text] : row.cells) {
      std::string number = text.substr(0, text.find_first_not_of("0123456789.,"));
      if (number.size() > longest_number || number.find_first_of(".,") == std::string::npos) continue;
      if (std::ranges::count(columns, column) > 0 && (reads_with(number, '.') || reads_with(number, ',')))
        cells.push_back({&text, std::move(number), row.place(column)});
    }
  }
  return cells;
}

char decimal_mark(const std::vector<MarkedCell>& cells, bool separated_by_commas) {
  const auto needs = [&](char mark, char other) {
    return std::ranges::find_if(cells, [=](const MarkedCell& cell) {
      return reads_with(cell.number, mark) && !reads_with(cell.number, other);
    });
  };
  const auto point = needs('.', ',');
  const auto comma = needs(',', '.');
  if (point != cells.end() && comma != cells.end()) {
    throw InputError(comma->place,
                     fmt::format("{} has a decimal comma, and {} in line {} a decimal point; use one of the two",
                                 in_quotes(comma->number), in_quotes(point->number), point->place.line));
  }
  if (comma != cells.end()) return ',';
  if (point != cells.end()) return '.';
  for (const MarkedCell& cell : cells) {
    if (separated_by_commas && cell.number.find(',') == std::string::npos) continue;
    std::string whole = cell.number;
    std::erase_if(whole, [](char c) { return c == '.' || c == ','; });
    throw InputError(cell.place, fmt::format("{0} may have a decimal mark or a thousands mark, and no other number "
                                             "tells; write {1}, or {0}0 for the fraction",
                                             cell.number, whole));
  }
  return '.';
}

}  // namespace

void unify_number_marks(RunTable& table, const std::vector<std::string>& columns, bool separated_by_commas) {
  const std::vector<MarkedCell> cells = marked_cells(table, columns);
  const char decimal = decimal_mark(cells, separated_by_commas);
  for (const MarkedCell& cell : cells) {
    std::string number = cell.number;
    std::erase(number, decimal == '.' ? ',' : '.');
    std::ranges::replace(number, ',', '.');
    // Data frames write 8 as "8.0" in a column that has empty cells.
    const std::size_t point = number.find('.');
    if (point > 0 && point != std::string::npos && number.find_first_not_of('0', point + 1) == std::string::npos)
      number.resize(point);
    cell.text->replace(0, cell.number.size(), number);
  }
}

}  // namespace bubblesim::validate
