#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "study/validate/measured_runs.hpp"

namespace bubblesim::validate {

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
  int ranges = 0, held_ranges = 0;  ///< Likewise: the rows that have a range, and those whose measurement is in it.

  std::optional<double> target;
  std::string remark;  ///< What explains the error.
};

/// The same configuration differs by about this share between two clusters.
constexpr double distinct_times = 0.02;

/// For each set and quantity that has measurements, in order of appearance.
std::vector<Accuracy> measure_accuracy(const std::vector<RunOutcome>& runs);

/// Takes `target_percent` and `remark` from those rows of a table's text whose `set` and `quantity` match.
void add_targets(const std::string& text, const std::string& file, std::vector<Accuracy>& accuracies);

}  // namespace bubblesim::validate
