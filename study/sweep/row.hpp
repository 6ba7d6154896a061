#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "study/request/resources.hpp"
#include "study/result/result.hpp"
#include "study/sweep/study.hpp"

namespace bubblesim::sweep {

/// A point's result as JSON text. It stays text from the worker to results.json, so that the one process that joins
/// the rows parses little.
struct Row {
  int point = 0;
  Status status = Status::failed;
  std::string figures;  ///< An object on one line: every field but the tables.
  std::string tables;   ///< Likewise: the lists of objects, such as `links` and `devices`.
};

/// Options that contradict each other give an infeasible row, and any other error a failed one.
/// Paths are taken from the working folder.
Row answer_point(const Study& study, int point, Resources& resources);

Row failed_row(const Study& study, int point, const std::string& reason);

/// Its figures and tables as one object.
std::string result_text(const Row& row);

/// One line with a checksum, without its line end.
std::string encode_row(const Row& row);
/// Nothing if the line is torn or damaged.
std::optional<Row> decode_row(std::string_view line);

/// What a finished sweep's summary, CSV and report need of a row.
struct StoredResult {
  std::vector<int> coordinates;  ///< Per axis, the index of its value.
  Status status = Status::failed;
  std::string strategy, label, reason, bottleneck;
  bool searched = false;
  std::vector<std::string> assumptions;

  // Of its settings. What it lacks is empty or 0.
  std::string workload, platform, layout, recompute;
  int pp = 0, dp = 0, tp = 0, cp = 0, ring = 0, microbatches = 0, microbatch_size = 0, gpus = 0;

  std::optional<double> samples_per_second, iteration_seconds, bubble_fraction, exposed_seconds;
  std::optional<double> latency_seconds, speedup, idle_fraction, bytes, peak_memory_bytes;
  std::vector<double> range;  ///< Of the iteration or the latency. Empty in the rows of a release that had none.
  double tie_margin = 0;
  bool tight = false;

  std::string range_text() const;

  /// Every field but the point and the tables, with dots in nested names.
  std::vector<std::pair<std::string, Json>> scalars;
};

using StoredFigure = std::optional<double> StoredResult::*;
constexpr Named<StoredFigure> stored_figures[] = {{"samples_per_second", &StoredResult::samples_per_second},
                                                  {"iteration_seconds", &StoredResult::iteration_seconds},
                                                  {"bubble_fraction", &StoredResult::bubble_fraction},
                                                  {"exposed_communication_seconds", &StoredResult::exposed_seconds},
                                                  {"latency_seconds", &StoredResult::latency_seconds},
                                                  {"speedup", &StoredResult::speedup},
                                                  {"idle_fraction", &StoredResult::idle_fraction},
                                                  {"bytes", &StoredResult::bytes},
                                                  {"peak_memory_bytes", &StoredResult::peak_memory_bytes}};

/// The only place where a result is read back from JSON. Rows of any earlier release are read too.
StoredResult stored_result(const Row& row, const std::vector<Axis>& axes);

}  // namespace bubblesim::sweep
