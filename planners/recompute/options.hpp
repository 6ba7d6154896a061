#pragma once

#include <vector>

#include "planners/model/job_costs.hpp"
#include "planners/recompute/knapsack.hpp"

namespace bubblesim::recompute {

/// What each layer can recompute on one kind of device, and at what cost, for one microbatch.
class RecomputeOptions {
 public:
  RecomputeOptions(const model::JobCosts& costs, int device, bool whole_only);

  /// By ascending bytes and time, from recomputing nothing. `ways` holds how each is done.
  const std::vector<Saving>& savings(int layer) const { return savings_[kind_of_[layer]]; }
  const std::vector<Recompute>& ways(int layer) const { return ways_[kind_of_[layer]]; }

  /// The most that layers `first` up to `end` can free.
  double most_bytes(int first, int end) const { return sums_.back()[end].bytes - sums_.back()[first].bytes; }
  /// About the least time in which they free `bytes`, or all they can: the knapsack with fractions allowed.
  double seconds_to_free(int first, int end, double bytes) const;
  /// No recomputation of those layers frees `bytes` in less time; infinity if none frees that much.
  double least_seconds_to_free(int first, int end, double bytes) const;
  /// The time that `full` recomputation adds to them.
  double full_seconds(int first, int end) const { return full_seconds_[end] - full_seconds_[first]; }
  /// The corners of a convex curve of time over bytes, below which no recomputation of those layers lies.
  std::vector<Saving> frontier(int first, int end) const;

 private:
  std::vector<int> kind_of_;  ///< Per layer, its place in the next two.
  std::vector<std::vector<Saving>> savings_;
  std::vector<std::vector<Recompute>> ways_;
  std::vector<double> prices_;             ///< Of a byte, ascending.
  std::vector<std::vector<Saving>> sums_;  ///< At each, running sums of the layers' best savings.
  /// Running sums of the inputs that the savings count as kept, and that a plan may share between layers.
  std::vector<double> shared_inputs_{0};
  std::vector<double> full_seconds_{0};  ///< Running sums.
};

/// Of whole layers only, if the job is exportable or recomputes `blocks`. It lives as long as the job's memos.
const RecomputeOptions& recompute_options(const model::JobCosts& costs, int device);

}  // namespace bubblesim::recompute
