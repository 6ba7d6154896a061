#include "sim/importer/rocm_table.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "sim/core/names.hpp"
#include "sim/importer/topo_words.hpp"

namespace bubblesim::importer {
namespace {

bool is_link_type(const std::string& word) { return word == "XGMI" || word == "PCIE"; }

bool says(const PastedLine& line, std::initializer_list<std::string_view> words) {
  return std::search(line.words.begin(), line.words.end(), words.begin(), words.end()) != line.words.end();
}

std::span<const std::string> after_gpu_name(const PastedLine& line) {
  const auto name = std::ranges::find_if(line.words, is_gpu_name);
  return {name + (name == line.words.end() ? 0 : 1), line.words.end()};
}

bool is_rocm_heading(const PastedLine& line) {
  return std::ranges::any_of(line.words, is_gpu_name) && std::ranges::all_of(after_gpu_name(line), is_gpu_name);
}

bool is_link_row(const PastedLine& line) { return std::ranges::any_of(after_gpu_name(line), is_link_type); }

/// By the GPU's name, from lines such as "GPU[3] : (Topology) Numa Node: 1" or, in older versions, "GPU 3 : …".
std::map<std::string, std::string> numa_nodes(const std::vector<PastedLine>& lines) {
  std::map<std::string, std::string> nodes;
  for (const PastedLine& line : lines) {
    const auto gpu = std::ranges::find_if(line.words, [](const std::string& word) { return word.starts_with("GPU"); });
    if (!says(line, {"Numa", "Node:"}) || line.words.end() - gpu < 2) continue;
    std::string name = *gpu == "GPU" ? *gpu + gpu[1] : *gpu;
    std::erase_if(name, [](char c) { return c == '[' || c == ']' || c == ':'; });
    nodes[name] = line.words.back();
  }
  return nodes;
}

}  // namespace

std::optional<std::vector<PastedLine>> rocm_link_table(const std::vector<PastedLine>& lines, const std::string& file) {
  const auto title = [&](std::string_view first) {
    return std::ranges::find_if(lines, [&](const PastedLine& line) { return says(line, {first, "between", "two"}); });
  };
  // Its other tables look alike, but hold only numbers. That of a single GPU is known only by its title.
  auto first_row = std::ranges::find_if(lines, is_link_row);
  if (const auto types = title("Type"); first_row == lines.end() && lines.end() - types > 2) first_row = types + 2;
  if (first_row == lines.end()) {
    const auto other = std::min({title("Weight"), title("Hops"), title("Type")});
    if (other == lines.end()) return std::nullopt;
    throw InputError({file, other->number},
                     "rocm-smi's table 'Link Type between two GPUs' is missing; paste all of 'rocm-smi --showtopo'");
  }
  const auto above = std::find_if(std::reverse_iterator(first_row), lines.rend(), is_rocm_heading);
  if (above == lines.rend()) {
    throw InputError({file, first_row->number}, "the heading 'GPU0 GPU1 ...' is missing above this row; paste it too");
  }

  std::map<std::string, std::string> numa = numa_nodes(lines);
  const auto columns = std::span(std::ranges::find_if(above->words, is_gpu_name), above->words.end());
  std::vector<PastedLine> table{*above};
  for (auto line = first_row; line != lines.end(); ++line) {
    const std::span<const std::string> cells = after_gpu_name(*line);
    if (cells.empty() || (line != first_row && !is_link_row(*line))) continue;
    const std::string& gpu = *std::ranges::find_if(line->words, is_gpu_name);
    PastedLine& row = table.emplace_back(PastedLine{line->number, {gpu}});
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i] != "0" && !is_link_type(cells[i])) {
        throw InputError({file, line->number, gpu}, unknown_name("cell", cells[i], {"0", "XGMI", "PCIE"}));
      }
      const bool near = i >= columns.size() || numa[gpu] == numa[columns[i]];
      row.words.emplace_back(cells[i] == "0" ? "X" : cells[i] == "XGMI" ? "NV1" : near ? "NODE" : "SYS");
    }
    if (starts_with_digit(numa[gpu])) row.words.push_back(numa[gpu]);
  }
  return table;
}

}  // namespace bubblesim::importer
