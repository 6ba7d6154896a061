#pragma once

#include <string>
#include <vector>

#include "cli/results/result.hpp"

namespace bubblesim {

/// Inference results for people: a row each, then why, then the notes. A lone result also shows each GPU's memory.
std::string inference_text(const std::vector<Result>& results);

}  // namespace bubblesim
