#include "sim/core/csv.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "sim/core/text.hpp"

namespace bubblesim::inline core {
namespace {

struct CsvRecord {
  std::size_t most_columns = 0;
  std::vector<std::string> cells;
  bool complete = true;
};

void add_cell(void* text, std::size_t size, void* to) {
  CsvRecord& record = *static_cast<CsvRecord*>(to);
  if (record.cells.size() <= record.most_columns) record.cells.emplace_back(static_cast<const char*>(text), size);
}

void end_record(int, void* record) { static_cast<CsvRecord*>(record)->complete = true; }

/// A stray quotation mark stops the strict parser, and the rest of that cell is taken as it is written. The lenient
/// parser would read on into the cells and rows that follow.
void parse_csv_line(csv_parser& parser, std::string_view line, CsvRecord& record) {
  for (std::size_t stop = 0;
       (stop = csv_parse(&parser, line.data(), line.size(), add_cell, end_record, &record)) < line.size();) {
    csv_fini(&parser, add_cell, nullptr, &record);
    const std::size_t start = line.substr(0, stop).find_last_not_of(' ') + 1;
    const std::size_t end = std::min(line.find(static_cast<char>(csv_get_delim(&parser)), stop), line.size());
    record.cells.back() += line.substr(start, end - start);
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  csv_parse(&parser, "\n", 1, add_cell, end_record, &record);
}

}  // namespace

bool is_csv_remark(std::string_view line) { return line.starts_with('#') || line.starts_with("sep="); }

void read_csv(std::string_view text, const std::string& file, std::size_t most_columns,
              const std::function<void(std::vector<std::string>& cells, const Place&)>& visit,
              const std::function<bool(std::string_view line)>& skips) {
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> cleanup(&parser, csv_free);
  csv_set_blk_size(&parser, text.size() + 1);
  CsvRecord record{most_columns};
  Place place{file};
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (record.complete) {
      if (trim(line).empty() || skips(trim(line))) continue;
      const auto rarer = [&](char a, char b) { return std::ranges::count(line, a) < std::ranges::count(line, b); };
      if (place.line == 0) csv_set_delim(&parser, std::max({',', ';', '\t'}, rarer));
      place.line = number;
      record = {.most_columns = most_columns, .complete = false};
    }
    parse_csv_line(parser, line, record);
    if (record.cells.size() > most_columns) {
      throw InputError(place, fmt::format("the limit is {} columns; remove some", most_columns));
    }
    if (!record.complete) continue;
    for (std::string& cell : record.cells) cell = std::string(trim(cell));
    if (!std::ranges::all_of(record.cells, &std::string::empty)) visit(record.cells, place);
  }
  if (!record.complete) {
    throw InputError(place, "a quotation mark is never closed; close it, or double it inside a quoted cell");
  }
}

std::string csv_cell(std::string_view text) {
  // Spreadsheets in many languages split at semicolons.
  if (text.find_first_of(",;\"\n") == std::string_view::npos) return std::string(text);
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), ' ');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

}  // namespace bubblesim::inline core
