#pragma once

#include <vector>

#include "cli/inference/options.hpp"
#include "cli/inputs/resources.hpp"
#include "cli/results/result.hpp"

namespace bubblesim {

/// A result for each strategy that `options` name, or else for all (docs/inference.md). Prints and writes nothing.
/// Throws InputError for bad input.
std::vector<Result> answer_inference(const Options& options, Resources& resources);

}  // namespace bubblesim
