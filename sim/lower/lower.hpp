#pragma once

#include "sim/cost/layer_costs.hpp"
#include "sim/graph/task_graph.hpp"
#include "sim/network/routed_platform.hpp"
#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::lower {

/// The tasks of one training iteration. The plan must pass `check_plan`. The workers are those of its Mesh.
/// Throws InputError if GPUs that must talk have no route, or if there would be too many tasks.
TaskGraph lower_plan(const Plan& plan, const Workload& workload, RoutedPlatform& cluster,
                     Shortcuts shortcuts = Shortcuts::on);

/// The same, with tasks for only the first of replicas that are Twins. It runs and measures as the whole graph does.
/// `costs` are for the plan's microbatches.
TaskGraph lower_distinct(const Plan& plan, const Workload& workload, RoutedPlatform& cluster,
                         const cost::WorkerCosts& costs);

}  // namespace bubblesim::lower
