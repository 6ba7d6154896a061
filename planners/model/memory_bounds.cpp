#include "planners/model/memory_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "planners/model/job_costs.hpp"
#include "planners/model/recompute_rule.hpp"
#include "sim/cost/stage_costs.hpp"

namespace bubblesim::model {
namespace {

/// The simulation sums the same bytes in another order.
constexpr double summing_slack = 1 - 1e-9;

}  // namespace

double job_least_excess(const Job& job) {
  const Settings& settings = job.settings;
  const bool may_keep_nothing = settings.recompute.value_or(RecomputeRule::adaptive) == RecomputeRule::adaptive;
  const std::vector<Recompute> recompute = fixed_recompute(job.workload, settings.recompute);
  cost::HeldParameters parameters;
  double kept = 0;
  for (int l = 0; l < job.workload.layer_count(); ++l) {
    const Layer& layer = job.workload.layers[l];
    parameters += cost::own_parameters(job.workload, l);
    if (settings.swap_blocks > 0) parameters.weight_bytes -= cost::swappable_bytes(layer, job.workload.parameter_bytes);
    if (!may_keep_nothing && !cost::offloads(settings.offload, layer))
      kept += cost::kept_bytes(job.workload, l, recompute.empty() ? Recompute{} : recompute[l], !layer.continues);
  }
  const Plan outline = plan_outline(settings, Sharding::weights);
  const double needed = cost::static_bytes(job.workload, parameters, cost::sharding_rules(outline), outline).total() +
                        kept * outline.samples_per_gpu();
  const std::vector<double> usable = usable_memory(job.engine.platform(), settings);
  return (needed * summing_slack - std::accumulate(usable.begin(), usable.end(), 0.0)) / settings.pp;
}

double plan_least_excess(const Plan& plan, const Job& job) {
  cost::PlanCosts costs = cost::plan_costs(plan, job.workload, plan::mesh_of(plan));
  // A backward that takes no time holds nothing more.
  for (cost::StageActivations& stage : costs.activations) stage = {.kept = stage.kept};
  const std::vector<double> usable = usable_memory(job.engine.platform(), job.settings);
  double excess = -HUGE_VAL;
  for (int device = 0; device < plan.pp(); ++device) {
    const double peak =
        costs.devices[device].resident.total() + cost::activation_peak(costs.activations, plan.orders[device]).bytes;
    excess = std::max(excess, peak * summing_slack - usable[device]);
  }
  return excess;
}

}  // namespace bubblesim::model
