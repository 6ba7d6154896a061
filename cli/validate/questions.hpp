#pragma once

#include "cli/frame/options.hpp"
#include "cli/validate/run_table.hpp"

/// The options of `run` or `infer` that describe a row, all but those of the platform (docs/validation.md). None reads
/// a measured column. Each throws InputError for a row that it cannot express.
namespace bubblesim {

Options transformer_training_question(const RunRow& row);
Options diffusion_training_question(const RunRow& row);
Options image_question(const RunRow& row);

/// Whether a GPU starts its next iteration without waiting for the others.
bool runs_without_barrier(const RunRow& row);

}  // namespace bubblesim
