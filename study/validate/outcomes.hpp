#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "study/validate/layouts.hpp"

namespace bubblesim::validate {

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

/// Predicts the runs in up to `jobs` worker processes. A run that fails gets an `error`, and the others go on.
/// Stack files in `stack_folder`, if it is not empty, replace the built-in ones.
void predict_runs(std::vector<RunOutcome>& runs, int jobs, const std::string& stack_folder);

/// Where a run that has a speed-up also has a row for the same job on one GPU, takes the measured and the predicted
/// speed-up over that row.
void add_speedups(std::vector<RunOutcome>& runs);

/// Errors are predicted / measured − 1.
struct ErrorSum {
  int rows = 0;
  double absolute = 0;
  double with_sign = 0;
  double worst = 0;  ///< The one furthest from zero.

  void add(double error);
  /// Of the absolute errors; empty without rows.
  std::optional<double> mean() const;
};

/// How close one set's predictions of one quantity come.
struct Accuracy {
  std::string set;
  std::string quantity;            ///< "time", "memory" or "speed-up".
  ErrorSum all, fitted, held_out;  ///< The last two by the `use` cell.
  /// Of time only: the pairs of rows that do the same job and were measured over `distinct_times` apart, and those of
  /// them that are predicted in the measured order.
  std::int64_t pairs = 0, ordered_pairs = 0;

  std::optional<double> target;
  std::string remark;  ///< What explains the error.
};

/// The same configuration differs by about this share between two clusters.
constexpr double distinct_times = 0.02;

/// For each set and quantity that has measurements, in order of appearance.
std::vector<Accuracy> measure_accuracy(const std::vector<RunOutcome>& runs);

/// Takes `target_percent` and `remark` from the rows whose `set` and `quantity` match.
void add_targets(const RunTable& targets, std::vector<Accuracy>& accuracies);

}  // namespace bubblesim::validate
