#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/importer/pasted_text.hpp"
#include "sim/importer/topo_matrix.hpp"

namespace bubblesim::importer {

bool is_gpu_name(const std::string& word);
bool starts_with_digit(std::string_view word);

/// The meaning of a word such as "PIX" or "NV12".
std::optional<TopoMatrix::Cell> topo_cell(std::string_view word);

/// Splits the names and cells that a lost tab has joined, such as "NIC2NIC3" and "NODEPIX", or that a spreadsheet has
/// quoted and separated.
void part_glued_words(std::vector<PastedLine>& lines);

}  // namespace bubblesim::importer
