#pragma once

#include <vector>

#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim {

/// A stretch of an action between two collectives of the replicas. Most actions are one segment.
struct Segment {
  int step = 0;  ///< Of the action in its device's order.
  int first_layer = 0, last_layer = 0;
  double gathered_bytes = 0;  ///< Weights that the replicas gather before it.
  double reduced_bytes = 0;   ///< Gradients that they reduce after it.
};

/// A device's actions as segments, in the order that they run. A stage's gradients are reduced bucket by bucket during
/// the last action that adds to them or, if they are sharded, during every such action.
std::vector<Segment> device_segments(const Plan& plan, const Workload& workload, int device);

}  // namespace bubblesim
