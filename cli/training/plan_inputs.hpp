#pragma once

#include <string>

#include "cli/results/result.hpp"

/// The `inputs` of a saved plan: the options, apart from the plan itself, that its result depends on.
namespace bubblesim {

/// What to store in the plan file `file`. Paths become relative to its folder.
PlanInputs inputs_to_store(const Detail& detail, const std::string& file);

/// Adds the stored options to `options`, which win. The options of a workload or a platform that `options` replaces
/// are left out, with a warning.
void adopt_inputs(Options& options, PlanInputs stored, const std::string& file);

}  // namespace bubblesim
