#pragma once

#include <map>

#include "cli/output/summary/summary.hpp"
#include "study/result/assumptions.hpp"
#include "study/sweep/manifest.hpp"
#include "study/sweep/stored_result.hpp"

namespace bubblesim::output {

/// Keeps the best rows of a sweep as they go by, and counts all.
class SweepRanking {
 public:
  static constexpr std::size_t most_kept = 100;

  struct StatusCount {
    int rows = 0;
    int first_point = 0;
    std::string first_reason;
  };

  explicit SweepRanking(const sweep::Manifest& sweep);

  /// Every row, in order.
  void count(const sweep::StoredResult& result);
  /// Those that are runs of their own, with the values that they are shown under.
  void add(const sweep::StoredResult& result, std::vector<std::string> values);

  const sweep::Study& study() const { return study_; }
  const std::map<Status, StatusCount>& counts() const { return counts_; }
  const Sentences& assumptions() const { return assumptions_.sentences(); }
  /// Best first, and ranked.
  std::vector<Standing> rows() const;
  /// Whether there were more than those.
  bool dropped_rows() const { return dropped_rows_; }

 private:
  bool merge_with_same_run(const Standing& row);

  sweep::Study study_;
  std::vector<bool> changes_job_;  ///< Per axis: whether it sets an option of the workload or the platform.
  std::map<Status, StatusCount> counts_;
  DistinctAssumptions assumptions_;
  std::vector<Standing> kept_;
  bool dropped_rows_ = false;
};

Summary sweep_summary(const SweepRanking& ranking);

}  // namespace bubblesim::output
