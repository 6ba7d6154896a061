#include "study/validate/run_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <regex>

#include "sim/core/csv.hpp"
#include "sim/core/names.hpp"
#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "study/request/warnings.hpp"
#include "study/validate/number_marks.hpp"

namespace bubblesim::validate {
namespace {

constexpr int most_table_columns = 200;

/// Cells that are never read as numbers.
const std::vector<std::string> text_columns{"id",   "set",        "use",       "arguments", "options",
                                            "gpu",  "model",      "framework", "engine",    "intra_node",
                                            "link", "inter_node", "remark"};

constexpr Named<std::string_view> other_spellings[] = {{"microbatch", "micro_batch"},
                                                       {"microbatch_size", "micro_batch"},
                                                       {"micro_batch_size", "micro_batch"},
                                                       {"global_batch_size", "global_batch"},
                                                       {"iteration_s", "iter_s"},
                                                       {"iteration_seconds", "iter_s"},
                                                       {"latency_seconds", "latency_s"},
                                                       {"time_s", "seconds"},
                                                       {"seconds_s", "seconds"},
                                                       {"command", "arguments"},
                                                       {"args", "arguments"},
                                                       {"peak_memory_gib", "peak_gib"},
                                                       {"num_gpus", "gpus"}};

/// The pieces between any of `separators`, in lower case and joined by `joint`.
std::string rejoined(std::string_view text, std::string_view separators, std::string_view joint) {
  std::vector<std::string> pieces = split(lowercase(text), separators);
  std::erase(pieces, "");
  return join(pieces, joint);
}

/// "iter_s" for "Iter (s)".
std::string column_name(const std::string& heading) {
  if (heading == "#") return "id";
  const std::string name = rejoined(heading, " -_()[]/\"", "_");
  const auto other = std::ranges::find(other_spellings, name, &Named<std::string_view>::name);
  return other == std::end(other_spellings) ? name : std::string(other->value);
}

bool is_heading_line(std::string_view line, const std::vector<std::string>& headings) {
  const std::vector<std::string> names = transformed(split(line, ",;\t"), column_name);
  const auto known =
      std::ranges::count_if(names, [&](const auto& name) { return std::ranges::count(headings, name) > 0; });
  const bool commands = std::ranges::count(names, "arguments") > 0;
  return (commands || known >= std::min<std::ptrdiff_t>(2, std::ssize(names))) &&
         (!is_csv_remark(line) || names.front() == "id");
}

/// "#1,a100,…" is a row if the first column holds ids, and any other line that starts with # a comment.
bool is_numbered_row(std::string_view line, const RunTable& table) {
  return table.columns.front() == "id" && line.size() > 1 && line[0] == '#' && line[1] != ' ' && line[1] != '#' &&
         line.find_first_of(",;\t") != std::string_view::npos;
}

void add_headings(RunTable& table, const std::vector<std::string>& headings, const Place& place) {
  table.line = place.line;
  const bool commands = std::ranges::count(headings, "arguments", column_name) > 0;
  for (const std::string& heading : headings) {
    std::string column = column_name(heading);
    if (commands && (column == "iter_s" || column == "latency_s")) column = "seconds";
    if (!column.empty() && std::ranges::count(table.columns, column) > 0) {
      throw InputError(place, fmt::format("two columns are called {}; keep one", in_quotes(column)));
    }
    table.columns.push_back(column);
  }
}

/// An unquoted comma ends the cell, and what follows it may pass for a note.
void warn_of_split_list(const RunRow& row, const std::string& next_cell) {
  static const std::regex list(R"(--(offload|without)[ =][a-z-]+,(optimizer|activations|[a-z]+-[a-z]+)( .*)?$)");
  constexpr std::size_t longest_end = 60;
  const std::string arguments = row.text("arguments");
  const std::string end = arguments.substr(arguments.size() - std::min(arguments.size(), longest_end));
  if (std::regex_search(end + ',' + next_cell.substr(0, longest_end), list))
    warn(InputError(row.place("arguments"),
                    in_quotes(next_cell) + " is read as the next cell; quote a cell that holds a comma")
             .what());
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
    row.cells[table.columns[column]] = cells[column];
    if (table.columns[column].empty())
      warn_once(
          InputError({place.file, table.line}, fmt::format("column {} has no heading, and is left out", column + 1))
              .what());
    if (table.columns[column] == "arguments" && column + 1 < cells.size()) warn_of_split_list(row, cells[column + 1]);
  }
  if (const std::string id = row.text("id");
      id.starts_with('#') && id.find_first_not_of("#0123456789") != std::string::npos)
    warn(InputError(row.place("id"), in_quotes(id) + " is read as a run; for a comment, put a space after the #")
             .what());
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

std::string RunRow::words(const std::string& column, const std::string& fallback) const {
  return rejoined(text(column, fallback), " -_", " ");
}

RunTable parse_run_table(const std::string& text, const std::string& file, const std::vector<std::string>& headings) {
  RunTable table{.file = file};
  bool commas = true;
  const auto skips = [&](std::string_view line) {
    if (!table.columns.empty()) return is_csv_remark(line) && !is_numbered_row(line, table);
    commas = line.find_first_of(";\t") == std::string_view::npos;
    return !is_heading_line(line, headings);
  };
  const auto visit = [&](std::vector<std::string>& cells, const Place& place) {
    if (table.columns.empty()) return add_headings(table, cells, place);
    add_run(table, cells, place);
  };
  read_csv(text, file, most_table_columns, visit, skips);
  if (table.columns.empty()) {
    throw InputError({file}, fmt::format("no line has the headings of this kind of table, such as {} and {} "
                                         "(docs/validation.md); add one, separated by commas, semicolons or tabs",
                                         headings.at(0), headings.at(1)));
  }
  std::vector<std::string> numeric = headings;
  std::erase_if(numeric, [](const std::string& column) { return std::ranges::count(text_columns, column) > 0; });
  unify_number_marks(table, numeric, commas);
  return table;
}

}  // namespace bubblesim::validate
