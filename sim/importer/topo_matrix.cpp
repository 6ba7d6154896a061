#include "sim/importer/topo_matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>

#include "sim/core/names.hpp"
#include "sim/core/text.hpp"
#include "sim/importer/rocm_table.hpp"
#include "sim/importer/topo_words.hpp"
#include "sim/platform/node_design.hpp"

namespace bubblesim::importer {
namespace {

using Words = std::span<const std::string>;

/// The words of a line from its first GPU name on. What comes before is a prompt or a launcher's prefix.
Words from_first_gpu(const PastedLine& line) {
  return {std::ranges::find_if(line.words, is_gpu_name), line.words.end()};
}

bool is_topo_row(Words words) {
  return words.size() > 1 &&
         std::ranges::any_of(words.subspan(1), [](const auto& word) { return topo_cell(word).has_value(); });
}

/// Reads the devices' names, which end where the affinity columns begin. Returns the GPUs'.
std::vector<std::string> read_topo_heading(Words words, const Place& place, TopoMatrix& matrix) {
  std::vector<std::string> gpus;
  for (const std::string& word : words) {
    if (word.starts_with("CPU") || word.starts_with("NUMA") || word == "GPU") break;
    if (is_gpu_name(word) && (!matrix.nics.empty() || std::ranges::count(gpus, word) > 0)) {
      throw InputError(place, fmt::format("the heading has {} out of place; paste the table again", in_quotes(word)));
    }
    (is_gpu_name(word) ? gpus : matrix.nics).push_back(word);
    if (std::max(gpus.size(), matrix.nics.size()) > platform::most_gpus_per_node) {
      throw InputError(place,
                       fmt::format("over the limit of {} GPUs or NICs; paste one node", platform::most_gpus_per_node));
    }
  }
  matrix.gpus = static_cast<int>(gpus.size());
  return gpus;
}

std::vector<TopoMatrix::Cell> read_topo_row(Words words, std::size_t columns, std::size_t own, const Place& place) {
  std::vector<TopoMatrix::Cell> row;
  for (const std::string& word : words.subspan(1)) {
    const auto cell = topo_cell(word);
    if (cell) {
      row.push_back(*cell);
    } else if (row.size() >= columns || word == "N/A" || starts_with_digit(word)) {
      break;
    } else {
      throw InputError(place, unknown_name("cell", word, {"X", "NV#", "PIX", "PXB", "PHB", "NODE", "SYS", "SOC"}));
    }
  }
  if (row.size() != columns) {
    throw InputError(place, fmt::format("this row has {} but the heading has {}; paste the table again, without "
                                        "wrapped or cut lines",
                                        counted(std::ssize(row), "cell"), counted(columns, "device")));
  }
  for (std::size_t column = 0; column < columns; ++column) {
    if ((row[column].path == Path::self) == (column == own)) continue;
    throw InputError(place, fmt::format("the GPU's own mark belongs in cell {} alone; paste the table again", own + 1));
  }
  return row;
}

TopoMatrix read_topo_table(const std::vector<PastedLine>& lines, const std::string& file) {
  const auto first_row = std::ranges::find_if(lines, [](const PastedLine& line) {
    const Words words = from_first_gpu(line);
    return words.size() > 1 && topo_cell(words[1]);
  });
  if (first_row == lines.end()) {
    throw InputError({file, lines.empty() ? 1 : lines.front().number},
                     "there is no row such as 'GPU0 X NV1 SYS' here; paste the output of 'nvidia-smi topo -m' or "
                     "'rocm-smi --showtopo'");
  }
  // Of the lines above that name a GPU, the heading names the most, and is the last of those.
  const PastedLine* heading = nullptr;
  std::ptrdiff_t most_named = 1;
  for (const PastedLine& line : std::span(lines.begin(), first_row)) {
    const std::ptrdiff_t named = std::ranges::count_if(line.words, is_gpu_name);
    if (named < most_named) continue;
    most_named = named;
    heading = &line;
  }
  if (heading == nullptr) {
    throw InputError({file, first_row->number}, "the heading 'GPU0 GPU1 ...' is missing above this row; paste it too");
  }

  TopoMatrix matrix;
  const std::vector<std::string> names = read_topo_heading(from_first_gpu(*heading), {file, heading->number}, matrix);
  matrix.cells.resize(names.size());
  matrix.affinities.resize(names.size());
  std::vector<int> line_of(names.size());
  for (const PastedLine& line : std::span(first_row, lines.end())) {
    const Words words = from_first_gpu(line);
    if (!is_topo_row(words)) continue;
    const Place place{file, line.number, words[0]};
    const auto gpu = static_cast<std::size_t>(std::ranges::find(names, words[0]) - names.begin());
    if (gpu == names.size()) throw InputError(place, "the heading has no such GPU; paste the table again");
    const std::vector<TopoMatrix::Cell> row = read_topo_row(words, names.size() + matrix.nics.size(), gpu, place);
    if (line_of[gpu] != 0 && row != matrix.cells[gpu]) {
      throw InputError(place, fmt::format("this row differs from line {}; paste one node's table", line_of[gpu]));
    }
    matrix.cells[gpu] = row;
    if (words.size() > row.size() + 1 && starts_with_digit(words[row.size() + 1])) {
      matrix.affinities[gpu] = words[row.size() + 1];
    }
    line_of[gpu] = line.number;
  }
  for (std::size_t gpu = 0; gpu < names.size(); ++gpu) {
    if (line_of[gpu] == 0) {
      throw InputError({file, (gpu == 0 ? heading->number : line_of[gpu - 1]) + 1, names[gpu]},
                       "this row is missing; paste the whole table");
    }
    for (std::size_t peer = 0; peer < gpu; ++peer) {
      if (matrix.cells[gpu][peer] == matrix.cells[peer][gpu]) continue;
      throw InputError({file, line_of[gpu], names[gpu]},
                       fmt::format("the cell for {} differs from its mirror on line {}; paste the table again",
                                   names[peer], line_of[peer]));
    }
  }
  return matrix;
}

}  // namespace

TopoMatrix parse_topo_matrix(const std::string& text, const std::string& file) {
  std::vector<PastedLine> lines = pasted_lines(text, file);
  part_glued_words(lines);
  const std::optional<std::vector<PastedLine>> link_types = rocm_link_table(lines, file);
  TopoMatrix matrix = read_topo_table(link_types ? *link_types : lines, file);
  matrix.from_rocm = link_types.has_value();
  return matrix;
}

}  // namespace bubblesim::importer
