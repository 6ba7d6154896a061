#pragma once

#include <vector>

#include "planners/partition/cuts.hpp"

/// PULSE's skip-aware partitioner (Sun et al., arXiv 2606.19163).
namespace bubblesim {

/// A stage costs its layers' time plus the `sending` of its last layer.
struct FoldCosts {
  std::vector<std::vector<double>> sums;  ///< Per kind of device, the `running_sums` of the layers' times.
  std::vector<int> kind_of;               ///< Per device.
  std::vector<double> sending;            ///< Per layer: the paper's λ · (latency + output bytes / rate).
};

struct Fold {
  Cuts cuts;
  double slowest_stage = 0;
  bool exact = true;  ///< False if only some of the points were tried.
};

/// Up to this many points, or four per stage if that is more, the fold is exact.
constexpr int most_fold_points = 400;

/// Cuts at `points` into two stages per device, placed as one wave, so that both ends of every skip share a device.
/// Minimises the slowest stage, and then the sum of squares. O(devices · points³) at worst.
/// Returns why not if there are too few layers, or the skips allow no such fold.
Outcome<Fold> fold_partition(const Workload& workload, const std::vector<int>& points, const FoldCosts& costs);

}  // namespace bubblesim
