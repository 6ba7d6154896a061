#pragma once

#include <vector>

#include "planners/auto/arrangement.hpp"
#include "planners/pipeline.hpp"
#include "planners/recompute/menu.hpp"

namespace bubblesim {

/// Scores arrangements for a draft, far faster than simulating them. The draft must outlive it.
class Estimator {
 public:
  explicit Estimator(const Draft& draft);

  const LayerSums& sums() const { return sums_; }
  bool can_recompute() const { return !menus_.empty(); }

  /// With the job's microbatches, each device's room, and the recomputation that the depths ask for as if any share of
  /// a layer could be recomputed. Throws InputError if the platform lacks a route.
  ScheduleProblem problem_for(const Arrangement& arrangement);

  /// About the iteration's seconds; much more if it cannot fit, and infinity if it cannot run.
  double seconds(const Arrangement& arrangement);
  /// Seldom more than that, from the devices' loads alone. O(stages).
  double least_seconds(const Arrangement& arrangement) const;

  /// The steps taken so far. Scheduling one action is one.
  double steps() const { return steps_; }

 private:
  void set_room(ScheduleProblem& problem, const Margins& margins, double period) const;
  void recompute_to_depth(ScheduleProblem& problem, int device, double depth) const;

  const Draft& draft_;
  Plan plan_;
  LayerSums sums_;
  std::vector<RecomputeMenu> menus_;  ///< Empty if recomputation is fixed, or could never be needed.
  double steps_ = 0;
};

}  // namespace bubblesim
