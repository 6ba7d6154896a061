#pragma once

#include <vector>

#include "sim/cost/stage_costs.hpp"

namespace bubblesim::cost {

/// A collective inside the shard groups of a device's replicas. It starts once the one before it and all earlier
/// segments have ended.
struct ReplicaCollective {
  bool gathers = false;  ///< Weights; otherwise it reduces gradients.
  double bytes = 0;
  int step = 0;  ///< Of the action that it serves.
  /// What is all-reduced across the groups once it has ended, in a queue of its own that only the optimizer waits for.
  double across_bytes = 0;
};

/// A stretch of an action between two collectives of the replicas. Most actions are one segment.
struct Segment {
  int step = 0;     ///< Of the action in its device's order.
  int bucket = -1;  ///< In `PlanCosts::buckets`; -1 if it is the whole stage.
  // Indexes of collectives, or -1.
  int gather = -1;     ///< Brings its weights.
  int awaited = -1;    ///< The reduction that frees the buffer for its gradients, or that it does not overlap.
  int reduction = -1;  ///< Of its gradients.
  int issued = 0;      ///< How many collectives do not wait for it.
  int beside = 0;      ///< The collectives from this one up to `issued` start with it, and it waits for none of them.
};

struct DeviceProgram {
  std::vector<Segment> segments;
  std::vector<ReplicaCollective> collectives;
};

/// A device's order as segments. A stage's gradients are reduced bucket by bucket during the last action that adds to
/// them or, if they are sharded, during every such action, with two buckets' worth of buffers. Sharded weights are
/// gathered one segment ahead.
DeviceProgram device_program(const PlanCosts& costs, const std::vector<Action>& order, int microbatches);

}  // namespace bubblesim::cost
