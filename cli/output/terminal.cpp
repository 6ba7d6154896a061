#include "cli/output/terminal.hpp"

#include <uniwidth.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <utility>

#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::output {
namespace {

std::size_t display_width(std::string_view text) {
  return u8_width(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), "UTF-8");
}

/// Breaks after any of `breaks`. A piece that is too long for a line gets one to itself.
std::vector<std::string> broken_lines(std::string_view text, std::size_t first_width, std::size_t width,
                                      std::string_view breaks) {
  std::vector<std::string> lines(1);
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, std::min(text.find_first_of(breaks), text.size() - 1) + 1);
    text.remove_prefix(piece.size());
    if (!lines.back().empty() &&
        display_width(lines.back()) + display_width(trim(piece)) > (lines.size() == 1 ? first_width : width))
      lines.emplace_back();
    lines.back() += piece;
  }
  return transformed(lines, [](const std::string& line) { return std::string(trim(line)); });
}

using Cell = std::vector<std::string>;  ///< Its lines.

std::size_t cell_width(const Cell& cell) { return std::ranges::max(transformed(cell, display_width)); }

Cell broken_cell(const std::string& text, std::size_t width) {
  return display_width(text) <= width ? Cell{text} : broken_lines(text, width, width, " :/");
}

std::size_t total_width(const std::vector<std::size_t>& widths) {
  constexpr std::size_t gap = 2;
  return std::accumulate(widths.begin(), widths.end(), gap * (widths.size() - 1));
}

std::vector<std::size_t> column_widths(const Table& table) {
  constexpr std::size_t least_broken = 12;
  std::vector<std::size_t> widths, least;
  for (const Table::Column& column : table.columns) widths.push_back(cell_width(split(column.heading, "\n")));
  least = widths;
  for (const auto& row : table.rows) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      widths[c] = std::max(widths[c], display_width(row[c]));
      least[c] = std::max(
          least[c], table.columns[c].align == flush_left ? cell_width(broken_cell(row[c], least_broken)) : widths[c]);
    }
  }
  while (total_width(widths) > terminal_width) {
    std::size_t* widest = nullptr;
    for (std::size_t c = 0; c < widths.size(); ++c) {
      if (widths[c] > least[c] && (widest == nullptr || widths[c] > *widest)) widest = &widths[c];
    }
    if (widest == nullptr) break;
    --*widest;
  }
  return widths;
}

/// Shorter cells stand at the top, or for a heading at the bottom.
std::string row_lines(const Table& table, const std::vector<Cell>& cells, const std::vector<std::size_t>& widths,
                      bool heading) {
  const std::size_t height = std::ranges::max(transformed(cells, [](const Cell& cell) { return cell.size(); }));
  std::string text;
  for (std::size_t line = 0; line < height; ++line) {
    std::string row;
    for (std::size_t c = 0; c < cells.size(); ++c) {
      const std::size_t first = heading ? height - cells[c].size() : 0;
      const std::string part = line >= first && line - first < cells[c].size() ? cells[c][line - first] : "";
      const std::string padding(widths[c] - std::min(widths[c], display_width(part)), ' ');
      row += (table.columns[c].align == flush_left ? part + padding : padding + part) + "  ";
    }
    text += row.substr(0, row.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace

std::string wrapped(std::string_view text, std::string_view indent) {
  const std::string separator = '\n' + std::string(indent);
  return join(broken_lines(printable(text), terminal_width, terminal_width - indent.size(), " "), separator) + '\n';
}

std::string wrapped_command(std::string_view command) {
  constexpr std::string_view continuation = " \\\n      ";
  std::string text = "  ", flag;
  std::size_t line_start = 0;
  const auto add_flag = [&] {
    if (display_width(text.substr(line_start) + flag) > terminal_width - 2 && flag.starts_with(' ')) {
      text += continuation;
      line_start = text.rfind('\n') + 1;
      flag.erase(0, 1);
    }
    text += std::exchange(flag, {});
  };
  const std::string plain = printable(command);
  bool quoted = false;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    if (!quoted && plain.compare(i, 3, " --") == 0) add_flag();
    if (plain[i] == '\'' && (quoted || i == 0 || plain[i - 1] != '\\')) quoted = !quoted;
    flag += plain[i];
  }
  add_flag();
  return text + '\n';
}

void Table::add(std::vector<std::string> cells) {
  cells.resize(columns.size());
  for (std::string& cell : cells) cell = printable(cell);
  rows.push_back(std::move(cells));
}

bool Table::fits() const { return total_width(column_widths(*this)) <= terminal_width; }

std::string Table::text() const {
  if (columns.empty()) return "";
  const std::vector<std::size_t> widths = column_widths(*this);
  std::string text =
      row_lines(*this, transformed(columns, [](const Column& of) { return split(of.heading, "\n"); }), widths, true);
  for (const auto& row : rows) {
    std::vector<Cell> cells(row.size());
    for (std::size_t c = 0; c < row.size(); ++c) cells[c] = broken_cell(row[c], widths[c]);
    text += row_lines(*this, cells, widths, false);
  }
  return text;
}

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void print_json(const Json& value) { print(json_text(value) + '\n'); }

void print_error(std::string_view message) { std::fputs(("bubblesim: " + printable(message) + '\n').c_str(), stderr); }

}  // namespace bubblesim::output
