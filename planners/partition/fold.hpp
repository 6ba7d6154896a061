#pragma once

#include <vector>

#include "planners/partition/cuts.hpp"

/// PULSE's skip-aware partitioner (Sun et al., arXiv 2606.19163).
namespace bubblesim::partition {

/// A stage costs its layers' time plus the `sending` of its last layer.
struct FoldCosts {
  std::vector<std::vector<double>> sums;  ///< Per kind of device, the `running_sums` of the layers' times.
  std::vector<int> kind_of;               ///< Per stage, of which there is an even number.
  std::vector<double> sending;            ///< Per layer: the paper's λ · (latency + output bytes / rate).
};

struct Fold {
  Cuts cuts;
  double slowest_stage = 0;
  bool exact = true;  ///< False if only some of the points were tried.
};

/// Up to this many points, or four per stage if that is more, the fold is exact.
constexpr int most_fold_points = 400;

/// Where the two ends of a skip may lie. Stage q of S mirrors stage S − 1 − q, and in one wave shares its device.
enum class SkipEnds : std::uint8_t {
  same_pair,  ///< In two mirrored stages, or both in one stage.
  mirrored,   ///< In two mirrored stages, as in the paper.
};

/// Cuts at `points` into stages that keep the ends of every skip as `ends` says.
/// Minimises the slowest stage, and then the sum of squares. O(stages · points³) at worst.
/// Returns why not if there are too few layers, or the skips allow no such fold.
Outcome<Fold> fold_partition(const Workload& workload, const std::vector<int>& points, const FoldCosts& costs,
                             SkipEnds ends);

}  // namespace bubblesim::partition
