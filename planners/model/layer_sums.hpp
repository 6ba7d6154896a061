#pragma once

#include <vector>

#include "planners/model/job_costs.hpp"
#include "sim/plan/plan.hpp"

namespace bubblesim::model {

/// What runs of layers cost for one microbatch, each in O(1), under the recomputation and sharding of a plan whose
/// stages are not read. Times are exact. Memory leaves out skips, and counts shared weights twice.
class LayerSums {
 public:
  LayerSums(const JobCosts& costs, const Plan& plan);

  /// Of layers `first` up to `end`. Recomputation is part of `input_grad`.
  LayerTime time(int device, int first, int end) const;
  double kept_bytes(int first, int end) const { return kept_[end] - kept_[first]; }
  double static_bytes(int first, int end) const { return static_[end] - static_[first]; }

 private:
  const JobCosts& costs_;
  std::vector<std::vector<LayerTime>> times_;  ///< Per speed class.
  std::vector<double> kept_{0}, static_{0};
};

/// Per layer, the bytes per sample that cross a cut after it: its output, and the edges of these kinds that span it.
std::vector<double> crossing_bytes(const Workload& workload, const std::vector<EdgeKind>& kinds);
/// Those that go to the next stage under this routing.
std::vector<double> sent_bytes(const Workload& workload, SkipRouting skips);

}  // namespace bubblesim::model
