#pragma once

#include <functional>
#include <vector>

#include "planners/model/job_costs.hpp"
#include "planners/partition/cuts.hpp"

/// AdaPipe's partition program (Sun et al., ASPLOS 2024), for 1F1B with one stage per device.
namespace bubblesim::partition {

/// A stage's passes once it recomputes enough to fit, and the bytes by which it still does not.
struct FittedStage {
  double forward = 0, backward = 0;
  double excess = 0;
};
using StageFitter = std::function<FittedStage(int stage, int first, int end)>;

/// Fits stages of the plan's workload that hold up to `in_flight` microbatches: by the knapsack if `adaptive`, and
/// otherwise under the plan's own recomputation. They may use that `share` of the usable memory. `costs` must outlive
/// the result.
StageFitter stage_fitter(const model::JobCosts& costs, const Plan& plan, int in_flight, bool adaptive,
                         double share = 1);

/// Above this many points, only an evenly spread part of them is tried.
constexpr int most_adaptive_points = 400;

/// Runs from the last stage back, and keeps for each first layer the cuts with the least excess and then the least
/// warm-up + ending + steady time (the paper's W, E and M). That is a heuristic, since a tail that is best alone need
/// not be best under the stages before it. O(stages · points²). Returns why not if there are too few points.
Outcome<Cuts> memory_aware_cuts(std::vector<int> points, int stages, int microbatches, const StageFitter& fit);

/// That time for given stages.
double estimated_1f1b_seconds(const std::vector<FittedStage>& stages, int microbatches);

}  // namespace bubblesim::partition
