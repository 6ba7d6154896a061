#include "sim/simulate.hpp"

#include "sim/lower/lower.hpp"
#include "sim/plan/check.hpp"

namespace bubblesim {

Simulation simulate(TaskGraph graph, Engine& engine) {
  Timeline timeline = engine.run(graph);
  Metrics metrics = measure(graph, timeline, engine);
  return {std::move(graph), std::move(timeline), std::move(metrics)};
}

Simulation simulate(const Plan& plan, const Workload& workload, Engine& engine) {
  if (const auto fault = check_plan(plan, workload, engine.platform())) broken_invariant(fault->message.c_str());
  return simulate(lower::lower_plan(plan, workload, engine), engine);
}

}  // namespace bubblesim
