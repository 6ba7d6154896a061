#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "study/validate/layouts.hpp"

namespace bubblesim::validate {

/// What a row's `use` cell says.
enum class Use : std::uint8_t { unstated, fit, held_out };

/// A row, what it says was measured, and what the simulator says.
struct RunOutcome {
  RunRow row;
  const TableLayout* layout = nullptr;
  std::string set;  ///< The `set` cell, or else the layout's name.
  Use use = Use::unstated;
  std::optional<double> seconds, peak_bytes;
  std::optional<double> speedup;   ///< Over the table's row for the same job on one GPU.
  std::optional<Request> request;  ///< Empty if the prediction's `error` says why.
  Prediction predicted;

  /// As its request names it, or the default.
  std::string stack() const;
  /// Equal for the rows of one set that do the same job.
  std::string job() const;
  /// The cluster and the flags that the row became.
  std::string read_as() const;
};

/// The rows of a table's text, not yet predicted. A measured cell that is no number above zero is ignored, with a
/// warning.
std::vector<RunOutcome> read_runs(const std::string& text, const std::string& file);

/// Makes every run one of that stack, with the flags that it implies in place of those of the run's own.
void use_stack(std::vector<RunOutcome>& runs, const std::string& stack, const Place& place);

/// Predicts the runs in up to `jobs` worker processes. A run that fails gets an `error`, and the others go on.
void predict_runs(std::vector<RunOutcome>& runs, int jobs);

/// For a run that was timed, and is predicted to run out of memory.
void warn_if_unfit(const RunOutcome& run);

/// Where a run that has a speed-up also has a row for the same job on one GPU, takes the measured and the predicted
/// speed-up over that row.
void add_speedups(std::vector<RunOutcome>& runs);

}  // namespace bubblesim::validate
