#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "study/result/ranking.hpp"
#include "study/sweep/row.hpp"

/// The only place where a result is read back from JSON. Rows of any earlier release are read too.
namespace bubblesim::sweep {

/// What a finished sweep's summary, CSV and report need of a row.
struct StoredResult {
  int point = 0;
  std::vector<int> coordinates;  ///< Per axis, the index of its value.
  Status status = Status::failed;
  std::string strategy, label, reason, bottleneck, rerun;
  bool searched = false;
  std::vector<std::string> assumptions, notes;
  std::optional<std::vector<std::string>> runs_in;

  std::string platform;
  PlanShape shape;
  int steps = 0;  ///< Of an image.
  bool guidance = false;

  std::optional<double> samples_per_second, iteration_seconds, bubble_fraction, exposed_seconds;
  std::optional<double> latency_seconds, speedup, idle_fraction, bytes, peak_memory_bytes;
  std::vector<double> range;  ///< Of the iteration or the latency. Empty in the rows of a release that had none.
  double tie_margin = least_tie_margin;
  bool tight = false;
  int approximate_steps = 0;
  StepSpans approximate_spans;  ///< Empty in the rows of a release that only counted them.
  Outlay outlay;
  std::optional<FasterNetwork> faster_network;

  /// Every field but the point and the tables, with dots in nested names.
  std::vector<std::pair<std::string, Json>> scalars;
};

StoredResult stored_result(const Row& row, const std::vector<Axis>& axes);

Merit stored_merit(const StoredResult& result, Objective objective);

/// The lowest rate of the links that match `glob` and carried bytes in the row.
std::optional<double> stored_link_rate(const Row& row, const std::string& glob);

}  // namespace bubblesim::sweep
