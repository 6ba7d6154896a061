#pragma once

#include <string>
#include <vector>

#include "sim/importer/nccl_run.hpp"
#include "sim/platform/network.hpp"

namespace bubblesim::importer {

/// The algorithm that NCCL says it used for an all-reduce of this size, or else those that the run's settings left it.
/// Empty if it was free to choose. Throws InputError if it had only algorithms that are not simulated.
std::vector<Algorithm> logged_algorithms(const NcclRun& run, double bytes, const std::string& file);

}  // namespace bubblesim::importer
