#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/validate/layouts.hpp"

namespace bubblesim {

/// A row, what it says was measured, and what the simulator says.
struct RunOutcome {
  RunRow row;
  const TableLayout* layout = nullptr;
  std::string set;  ///< The `set` cell, or else the layout's name.
  std::string stack;
  std::optional<double> seconds, peak_bytes;
  std::optional<double> speedup;  ///< Over the table's row for the same job on one GPU.
  Prediction predicted;
};

/// The table's rows, not yet predicted. A measured cell that is not a number above zero is ignored, with a warning.
std::vector<RunOutcome> read_runs(const RunTable& table);

/// Equal for the rows of one set that do the same job.
std::string job_of(const RunOutcome& run);

/// Predicts the runs in up to `jobs` worker processes. A run that fails gets an `error`, and the others go on.
/// Stack files in `stack_folder`, if it is not empty, replace the built-in ones.
void predict_runs(std::vector<RunOutcome>& runs, int jobs, const std::string& stack_folder);

/// Where a run that has a speed-up also has a row for the same job on one GPU, takes the measured and the predicted
/// speed-up over that row.
void add_speedups(std::vector<RunOutcome>& runs);

}  // namespace bubblesim
