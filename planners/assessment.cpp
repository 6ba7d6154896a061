#include "planners/assessment.hpp"

#include <algorithm>

#include "planners/pipeline.hpp"
#include "planners/schedule/replay.hpp"
#include "sim/plan/footprint.hpp"

namespace bubblesim {

ScheduleQuality schedule_quality(const Planned& planned, const JobCosts& costs) {
  const Plan& plan = planned.plan;
  ScheduleProblem problem = schedule_problem(plan, costs, splits_backward(plan.orders));
  problem.in_flight = std::max(planned.settings.in_flight.value_or(0), peak_in_flight(plan.orders));
  const double seconds = Replay(problem).run(plan.orders);
  const double bound = std::max(mixed_schedule_bound(problem), planned.solver_bound.value_or(0));
  if (seconds <= bound * (1 + 1e-6)) return {Grade::optimal, 0};
  return {planned.solver_bound ? Grade::gap : Grade::heuristic, 1 - bound / seconds};
}

PaperEstimates paper_estimates(const Plan& plan, const JobCosts& costs, Engine& engine) {
  const Workload& workload = costs.workload();
  const ScheduleProblem problem = schedule_problem(plan, costs, false);
  const std::vector<StageActivations> activations = stage_activations(workload, plan);
  const double devices = plan.pp();
  const double size = plan.microbatch_size;
  double forward = 0, output = 0;
  double inner_activations = 0, inner_output = 0;
  std::vector<double> parameters(plan.pp());
  for (int s = 0; s < plan.stage_count(); ++s) {
    const auto [first, last, device] = plan.stages[s];
    forward = std::max(forward, problem.stages[s].forward);
    output = std::max(output, workload.layers[last].output_bytes);
    for (int layer = first; layer <= last; ++layer) parameters[device] += workload.layers[layer].parameters;
    if (device != plan.pp() - 1) continue;
    inner_activations += activations[s].kept;
    inner_output = std::max(inner_output, workload.layers[last].output_bytes);
  }
  double all_reduce = 0;
  for (int device = 0; device < plan.pp(); ++device) {
    if (parameters[device] == 0) continue;
    all_reduce =
        std::max(all_reduce, costs.all_reduce(device).seconds(parameters[device] * workload.parameter_bytes.gradient));
  }
  const double message = slowest_neighbour_hop(costs, engine).seconds(size * output);
  const double wave = (10 * devices - 4) * forward + std::max(0.0, 10 * devices - 12) * message;
  return {wave * plan.microbatches / devices + all_reduce, 7 * parameters.back() * workload.parameter_bytes.weight +
                                                               devices * size * inner_activations +
                                                               devices * inner_output};
}

Settings settings_of(const Planned& planned) {
  const Plan& plan = planned.plan;
  Settings settings = planned.settings;
  settings.pp = plan.pp();
  settings.dp = plan.dp;
  settings.tp = plan.tp;
  settings.microbatch_size = plan.microbatch_size;
  settings.microbatches = plan.microbatches;
  settings.layout = plan.layout;
  return settings;
}

}  // namespace bubblesim
