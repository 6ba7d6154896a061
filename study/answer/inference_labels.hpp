#pragma once

#include <string>

#include "planners/inference/combinations.hpp"
#include "study/request/request.hpp"

/// Between the options of `infer` and the strategies that take them.
namespace bubblesim::answer {

/// The strategy with its overrides, which gives the combination under the options that gave `asked`.
std::string combination_label(const inference::planning::Combination& combination,
                              const inference::planning::InferenceSettings& asked);

/// Throws InputError if the request asks its strategy for Ulysses, a ring or sharded weights, and it has none.
void refuse_options_not_taken(const Request& request);

}  // namespace bubblesim::answer
