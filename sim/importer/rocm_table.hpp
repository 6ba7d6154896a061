#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/importer/pasted_text.hpp"

namespace bubblesim::importer {

/// The table of link types in the output of `rocm-smi --showtopo`, reworded as `nvidia-smi topo -m` would print it and
/// on the same lines. XGMI is NV1, and each GPU's NUMA node, if the output has it, is its affinity. Nothing if the
/// lines are not rocm-smi's.
std::optional<std::vector<PastedLine>> rocm_link_table(const std::vector<PastedLine>& lines, const std::string& file);

}  // namespace bubblesim::importer
