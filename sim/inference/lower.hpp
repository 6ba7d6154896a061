#pragma once

#include "sim/graph/task_graph.hpp"
#include "sim/inference/plan.hpp"
#include "sim/network/routed_platform.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::inference {

/// About how many tasks the plan's graph has. Each flow of an all-to-all or of a ring counts as one, since it costs as
/// much to simulate.
double least_tasks(const InferencePlan& plan, const Workload& workload);

/// The task graph of a plan that passes `check_inference_plan`. Every GPU is a worker: its `device` is its position
/// in the group, and its `replica` its image. Stale buffers count as activations.
/// Throws InputError if the graph would be over the limit on tasks.
TaskGraph lower_inference_plan(const InferencePlan& plan, const Workload& workload, RoutedPlatform& cluster);

}  // namespace bubblesim::inference
