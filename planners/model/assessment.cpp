#include "planners/model/assessment.hpp"

#include <algorithm>

#include "planners/model/bounds.hpp"
#include "planners/model/problem.hpp"

namespace bubblesim::model {

namespace {

/// Whether the replicas neither differ nor slow each other, so that what holds in the model of all holds for each.
bool replicas_are_independent(const Plan& plan, const JobCosts& costs) {
  const JobCosts one_replica = costs.alone();
  const ScheduleProblem all = schedule_problem(plan, costs, false), one = schedule_problem(plan, one_replica, false);
  const auto delay = [](const Delivery& sent) { return sent.latency + sent.seconds; };
  return std::ranges::equal(all.stages, one.stages, {}, &StageWork::time, &StageWork::time) &&
         std::ranges::equal(all.devices, one.devices, {}, &DeviceWork::closing, &DeviceWork::closing) &&
         std::ranges::equal(all.deliveries, one.deliveries, {}, delay, delay);
}

}  // namespace

ScheduleQuality schedule_quality(const Planned& planned, const JobCosts& costs, double seconds) {
  constexpr double rounding = 1e-6;
  const Plan& plan = planned.plan;
  const int in_flight = std::max(planned.settings.in_flight.value_or(0), peak_in_flight(plan.orders));
  const bool proved = planned.solver_bound && replicas_are_independent(plan, costs);
  const double bound = std::max(stages_lower_bound(plan, costs, splits_backward(plan.orders), in_flight),
                                proved ? *planned.solver_bound : 0);
  if (seconds <= bound * (1 + rounding)) return {Grade::optimal, 0};
  return {proved ? Grade::gap : Grade::heuristic, 1 - bound / seconds};
}

PaperEstimates paper_estimates(const Plan& plan, const JobCosts& costs) {
  const Workload& workload = costs.workload();
  const ScheduleProblem problem = schedule_problem(plan, costs, false);
  const std::vector<cost::StageActivations> activations = cost::stage_activations(workload, plan);
  const double devices = plan.pp();
  const double size = plan.samples_per_gpu();
  double forward = 0, output = 0;
  double inner_activations = 0, inner_output = 0;
  std::vector<double> parameters(plan.pp());
  for (int s = 0; s < plan.stage_count(); ++s) {
    const auto [first, last, device] = plan.stages[s];
    forward = std::max(forward, problem.stages[s].time.forward);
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
        std::max(all_reduce, costs.within_shard_groups(device, plan::mesh_of(plan).data_ranks(), Collective::all_reduce)
                                 .seconds(parameters[device] * workload.parameter_bytes.gradient));
  }
  const double message = costs.slowest_neighbour_route().seconds(size * output);
  const double wave = (10 * devices - 4) * forward + std::max(0.0, 10 * devices - 12) * message;
  return {wave * plan.microbatches / devices + all_reduce, 7 * parameters.back() * workload.parameter_bytes.weight +
                                                               devices * inner_activations + devices * inner_output};
}

Settings settings_of(const Planned& planned) {
  const Plan& plan = planned.plan;
  Settings settings = planned.settings;
  settings.pp = plan.pp();
  settings.dp = plan.dp;
  settings.tp = plan.tp;
  settings.cp = plan.cp;
  settings.ring = plan.ring;
  settings.microbatch_size = plan.microbatch_size;
  settings.microbatches = plan.microbatches;
  settings.layout = plan.layout;
  return settings;
}

}  // namespace bubblesim::model
