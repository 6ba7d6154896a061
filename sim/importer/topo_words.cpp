#include "sim/importer/topo_words.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "sim/core/names.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::importer {
namespace {

constexpr std::array<Named<Path>, 8> path_names{{{"X", Path::self},
                                                 {"PIX", Path::one_switch},
                                                 {"PXB", Path::several_switches},
                                                 {"PHB", Path::host_bridge},
                                                 {"C2C", Path::host_bridge},
                                                 {"NODE", Path::one_socket},
                                                 {"SYS", Path::two_sockets},
                                                 {"SOC", Path::two_sockets}}};

/// The length of the name or cell that `text` starts with, or 0. `nvlink_cells` are those that stand alone somewhere.
std::size_t leading_word(std::string_view text, const std::set<std::string>& nvlink_cells) {
  for (const std::string_view word : {"XGMI", "PCIE", "CPU", "NUMA", "N/A"}) {
    if (text.starts_with(word)) return word.size();
  }
  for (const auto& [name, path] : path_names) {
    if (text.starts_with(name)) return name.size();
  }
  for (const std::string_view stem : {"GPU", "NIC", "NV", "mlx5_bond_", "mlx5_", "mlx4_"}) {
    if (!text.starts_with(stem) || !starts_with_digit(text.substr(stem.size()))) continue;
    const std::size_t end = std::min(text.find_first_not_of("0123456789", stem.size()), text.size());
    if (stem != "NV" || end == text.size() || text[end] != '-') return end;
    // In "NV180-31" the list of CPUs starts somewhere among the digits.
    const auto starts = [&](const std::string& cell) { return cell.size() < end && text.starts_with(cell); };
    return std::ranges::count_if(nvlink_cells, starts) == 1 ? std::ranges::find_if(nvlink_cells, starts)->size() : 0;
  }
  return 0;
}

/// The word itself, unless it is all names and cells, with perhaps a number or a list of CPUs at the end.
std::vector<std::string> glued_words(std::string_view word, const std::set<std::string>& nvlink_cells) {
  std::vector<std::string> parts;
  std::string_view rest = word;
  while (!rest.empty()) {
    // rocm-smi has a 0 where nvidia-smi has an X.
    const bool own_cell = rest.starts_with("0XGMI") || rest.starts_with("0PCIE");
    const bool last = !parts.empty() && starts_with_digit(rest);
    const std::size_t length = own_cell ? 1 : last ? rest.size() : leading_word(rest, nvlink_cells);
    if (length == 0) return {std::string(word)};
    parts.emplace_back(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  return parts;
}

}  // namespace

bool is_gpu_name(const std::string& word) { return number_after("GPU", word).has_value(); }

bool starts_with_digit(std::string_view word) { return !word.empty() && word.front() >= '0' && word.front() <= '9'; }

std::optional<TopoMatrix::Cell> topo_cell(std::string_view word) {
  for (const auto& [name, path] : path_names) {
    if (word == name) return TopoMatrix::Cell{path};
  }
  const int nvlinks = number_after("NV", word).value_or(0);
  return nvlinks > 0 ? std::optional(TopoMatrix::Cell{Path::nvlink, nvlinks}) : std::nullopt;
}

void part_glued_words(std::vector<PastedLine>& lines) {
  constexpr std::size_t most_kinds_of_cell = 16;
  constexpr std::size_t longest_row = 4096;
  std::set<std::string> nvlink_cells;
  for (const PastedLine& line : lines) {
    for (const std::string& word : line.words) {
      if (nvlink_cells.size() < most_kinds_of_cell && number_after("NV", word)) nvlink_cells.insert(word);
    }
  }
  for (PastedLine& line : lines) {
    std::vector<std::string> words;
    for (const std::string& word : line.words) {
      for (const std::string& field : split(word, ",;\"")) {
        const auto parts = field.size() > longest_row ? std::vector{field} : glued_words(field, nvlink_cells);
        words.insert(words.end(), parts.begin(), parts.end());
      }
    }
    line.words = std::move(words);
  }
}

}  // namespace bubblesim::importer
