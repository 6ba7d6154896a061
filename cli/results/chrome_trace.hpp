#pragma once

#include <string>
#include <vector>

#include "cli/results/result.hpp"

namespace bubblesim {

/// The simulated results in Chrome's trace event format. Each GPU of each result is a process, with a track for its
/// compute, tracks for what it sends, and a counter for its memory.
std::string chrome_trace(const std::vector<Result>& results);

}  // namespace bubblesim
