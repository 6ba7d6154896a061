#pragma once

#include <string>
#include <vector>

#include "cli/results/result.hpp"

namespace bubblesim {

/// What was simulated, a row per result, and why each takes as long as it does.
std::string comparison_text(const std::vector<Result>& results);

/// One simulated result's stages, devices and busiest links.
std::string breakdown_text(const Result& result);

}  // namespace bubblesim
