#pragma once

#include <vector>

#include "sim/graph/task_graph.hpp"
#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::cost {

/// Everything that one stage's forward, or its backward, sends to one other device. Sizes are per microbatch.
struct Send {
  int stage = 0;
  bool backward = false;
  int to_device = 0;
  int first_user = 0;  ///< Of the stages there that read it, the one that runs first,
  int last_user = 0;   ///< and the one that runs last.
  Traffic bytes;       ///< From each GPU of the group.
  int tensors = 0;
};

/// A tensor that waits on its device between two stages, beyond what those stages save. Sizes are per microbatch.
struct Wait {
  int from_stage = 0, to_stage = 0;
  double forward_bytes = 0;  ///< 0 if it shares storage with a saved input.
  double gradient_bytes = 0;
};

struct Routing {
  std::vector<Send> sends;  ///< Forward ones first, then by stage and device.
  std::vector<Wait> waits;
};

/// The parts into which a group divides a message.
inline int message_parts(const Workload& workload) { return workload.scatter_gather ? workload.tensor_parallel : 1; }

/// How tensors travel between the plan's stages under its rule for skips. Does not read the orders.
Routing route_tensors(const Workload& workload, const Plan& plan);

}  // namespace bubblesim::cost
