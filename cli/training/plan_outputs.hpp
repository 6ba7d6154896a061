#pragma once

#include <vector>

#include "cli/results/result.hpp"

namespace bubblesim {

/// `output_options`, with `--save-plan` and `--export-schedule`.
OptionGroup training_output_options();

/// Writes every file that those options ask for. Of several results, the plan saved is the fastest that fits.
/// Throws InputError, before it writes anything, if PyTorch could not run the schedule to be exported.
void write_training_outputs(const std::vector<Result>& results, const Options& options);

}  // namespace bubblesim
