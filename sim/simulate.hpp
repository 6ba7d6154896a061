#pragma once

#include "sim/engine/engine.hpp"
#include "sim/metrics/metrics.hpp"
#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim {

struct Simulation {
  TaskGraph graph;
  Timeline timeline;
  Metrics metrics;
};

/// Runs and measures any task graph.
Simulation simulate(TaskGraph graph, Engine& engine);

/// Checks, lowers, runs and measures a training plan. One that fails `check_plan` is a broken invariant, so check a
/// user's plan first.
Simulation simulate(const Plan& plan, const Workload& workload, Engine& engine);

}  // namespace bubblesim
