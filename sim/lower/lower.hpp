#pragma once

#include "sim/engine/engine.hpp"
#include "sim/graph/task_graph.hpp"
#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim {

/// The tasks of one training iteration. The plan must pass `check_plan`. Worker `device * dp + replica` is that device
/// of that replica. Throws InputError if GPUs that must talk have no route, or if there would be too many tasks.
TaskGraph lower_plan(const Plan& plan, const Workload& workload, Engine& engine, Shortcuts shortcuts = Shortcuts::on);

}  // namespace bubblesim
