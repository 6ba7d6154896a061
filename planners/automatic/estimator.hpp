#pragma once

#include <vector>

#include "planners/automatic/arrangement.hpp"
#include "planners/model/schedule_bounds.hpp"
#include "planners/pipeline/draft.hpp"
#include "planners/recompute/options.hpp"

namespace bubblesim::automatic {

/// Scores arrangements for a draft, far faster than simulating them. The draft must outlive it.
class Estimator {
 public:
  explicit Estimator(const pipeline::Draft& draft);

  const model::LayerSums& sums() const { return sums_; }
  bool can_recompute() const { return !recompute_options_.empty(); }

  /// With the job's microbatches, each device's room, and the recomputation that the depths ask for as if any share of
  /// a layer could be recomputed. Throws InputError if the platform lacks a route.
  model::ScheduleProblem problem_for(const Arrangement& arrangement);

  /// About the iteration's seconds; much more if it cannot fit, and infinity if it cannot run. It may also be
  /// infinity if they are over `limit`.
  double seconds(const Arrangement& arrangement, double limit = HUGE_VAL);
  /// Whether scores come from a Replay of the full problem, which is many times slower than the `rough_problem`.
  void use_full_problem(bool full) { full_ = full; }
  /// Seldom more than that, from the devices' loads alone. O(stages).
  double least_seconds(const Arrangement& arrangement) const;

  /// The steps taken so far. Scheduling one action is one.
  double steps() const { return steps_; }

 private:
  double sample_seconds(const model::ScheduleProblem& problem, const schedule::Policy& policy, double limit);
  void set_room(model::ScheduleProblem& problem, const model::HeadsAndTails& margins, double period) const;
  void recompute_to_depth(model::ScheduleProblem& problem, int device, double depth) const;

  const pipeline::Draft& draft_;
  Plan plan_;
  model::LayerSums sums_;
  /// Per device. Empty if recomputation is fixed, or could never be needed.
  std::vector<const recompute::RecomputeOptions*> recompute_options_;
  bool full_ = false;
  double steps_ = 0;
};

}  // namespace bubblesim::automatic
