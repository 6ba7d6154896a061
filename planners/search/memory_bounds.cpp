#include "planners/search/memory_bounds.hpp"

#include <algorithm>
#include <cmath>

#include "sim/plan/footprint.hpp"

namespace bubblesim {
namespace {

/// The simulation sums the same bytes in another order.
constexpr double summing_slack = 1 - 1e-9;

/// Of the smallest GPU among the device's replicas.
double device_usable_bytes(const Job& job, int device) {
  const Settings& settings = job.settings;
  double capacity = HUGE_VAL;
  for (int replica = 0; replica < settings.dp; ++replica) {
    const int first = first_gpu(settings.layout, settings.pp, settings.dp, settings.tp, replica, device);
    for (int gpu = first; gpu < first + settings.tp; ++gpu)
      capacity = std::min(capacity, job.engine.platform().profile(gpu).memory_bytes);
  }
  return settings.reserve.usable(capacity);
}

double least_kept_bytes(const Workload& workload, int layer, std::optional<RecomputeRule> rule) {
  if (!rule || rule == RecomputeRule::adaptive) return 0;
  const Layer& keeper = workload.layers[layer];
  const Recompute recompute = rule == RecomputeRule::full        ? full_recompute(keeper)
                              : rule == RecomputeRule::selective ? selective_recompute(keeper)
                                                                 : Recompute{};
  return kept_bytes(workload, layer, recompute, !keeper.continues);
}

}  // namespace

double job_least_excess(const Job& job) {
  const Settings& settings = job.settings;
  HeldParameters parameters;
  double kept = 0;
  for (int l = 0; l < job.workload.layer_count(); ++l) {
    const Layer& layer = job.workload.layers[l];
    parameters.all += layer.parameters;
    parameters.trained += layer.parameters - layer.frozen_parameters;
    kept += least_kept_bytes(job.workload, l, settings.recompute);
  }
  const double needed =
      static_bytes(job.workload, parameters, settings.sharding.value_or(Sharding::weights), settings.dp).total() +
      kept * settings.microbatch_size;
  double usable = 0;
  for (int device = 0; device < settings.pp; ++device) usable += device_usable_bytes(job, device);
  return (needed * summing_slack - usable) / settings.pp;
}

double plan_least_excess(const Plan& plan, const Job& job) {
  const std::vector<StageActivations> activations = stage_activations(job.workload, plan);
  std::vector<double> resident(plan.pp());
  for (int layer = 0; layer < job.workload.layer_count(); ++layer) {
    resident[plan.device_of(layer)] +=
        static_bytes(job.workload, held_parameters(job.workload, plan, layer), plan.sharding, plan.dp).total();
  }
  double excess = -HUGE_VAL;
  for (int device = 0; device < plan.pp(); ++device) {
    double held = 0, peak = 0;
    for (const Action& action : plan.orders[device]) {
      if (action.kind == ActionKind::input_grad) continue;
      held += action.kind == ActionKind::forward ? activations[action.stage].kept : -activations[action.stage].kept;
      peak = std::max(peak, held);
    }
    excess = std::max(
        excess, (resident[device] + peak * plan.microbatch_size) * summing_slack - device_usable_bytes(job, device));
  }
  return excess;
}

}  // namespace bubblesim
