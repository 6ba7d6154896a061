#pragma once

#include <vector>

#include "planners/model/job_costs.hpp"
#include "planners/recompute/knapsack.hpp"

namespace bubblesim::recompute {

/// What each layer can recompute on one kind of device, and at what cost, for one microbatch. An exportable job
/// may recompute only whole layers.
class RecomputeOptions {
 public:
  RecomputeOptions(const model::JobCosts& costs, int device);

  /// By ascending bytes and time, from recomputing nothing. `ways` holds how each is done.
  const std::vector<Saving>& savings(int layer) const { return savings_[layer]; }
  const std::vector<Recompute>& ways(int layer) const { return ways_[layer]; }

  /// The most that layers `first` up to `end` can free.
  double most_bytes(int first, int end) const { return sums_.back()[end].bytes - sums_.back()[first].bytes; }
  /// About the least time in which they free `bytes`, or all they can: the knapsack with fractions allowed.
  double seconds_to_free(int first, int end, double bytes) const;

 private:
  std::vector<std::vector<Saving>> savings_;
  std::vector<std::vector<Recompute>> ways_;
  std::vector<std::vector<Saving>> sums_;  ///< At ascending prices of a byte, running sums of the layers' best savings.
};

/// One per speed class.
std::vector<RecomputeOptions> recompute_options(const model::JobCosts& costs);

}  // namespace bubblesim::recompute
