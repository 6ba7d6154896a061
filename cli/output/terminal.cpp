#include "cli/output/terminal.hpp"

#include <uniwidth.h>

#include <algorithm>
#include <cstdio>

#include "sim/core/text.hpp"

namespace bubblesim::output {
namespace {

std::size_t display_width(std::string_view text) {
  return u8_width(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), "UTF-8");
}

}  // namespace

void Table::add(std::vector<std::string> cells) {
  cells.resize(columns.size());
  for (std::string& cell : cells) cell = printable(cell);
  rows.push_back(std::move(cells));
}

std::string Table::text() const {
  std::vector<std::vector<std::string>> lines;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const std::vector<std::string> parts = split(columns[c].heading, "\n");
    while (lines.size() < parts.size()) lines.emplace(lines.begin(), columns.size());
    for (std::size_t p = 0; p < parts.size(); ++p) lines[lines.size() - parts.size() + p][c] = parts[p];
  }
  lines.insert(lines.end(), rows.begin(), rows.end());

  std::vector<std::size_t> widths(columns.size());
  for (const auto& line : lines) {
    for (std::size_t c = 0; c < line.size(); ++c) widths[c] = std::max(widths[c], display_width(line[c]));
  }
  std::string text;
  for (const auto& line : lines) {
    std::string row;
    for (std::size_t c = 0; c < line.size(); ++c) {
      const std::string padding(widths[c] - display_width(line[c]), ' ');
      row += (columns[c].align == Align::left ? line[c] + padding : padding + line[c]) + "  ";
    }
    text += row.substr(0, row.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void print_json(const Json& value) { print(json_text(value) + '\n'); }

void print_error(std::string_view message) { std::fputs(("bubblesim: " + printable(message) + '\n').c_str(), stderr); }

}  // namespace bubblesim::output
