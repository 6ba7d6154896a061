#include "planners/model/memory_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "planners/model/job_costs.hpp"
#include "planners/model/problem.hpp"
#include "planners/model/recompute_rule.hpp"
#include "sim/cost/stage_costs.hpp"

namespace bubblesim::model {
namespace {

struct LeastHeld {
  cost::HeldParameters parameters;
  double kept_bytes = 0;  ///< Per sample.
};

LeastHeld least_held(const Workload& workload, const Settings& settings) {
  const bool open = !settings.recompute || follows_memory(settings.recompute);
  const std::vector<Recompute> recompute = fixed_recompute(workload, settings.recompute);
  LeastHeld held;
  for (int l = 0; l < workload.layer_count(); ++l) {
    const Layer& layer = workload.layers[l];
    held.parameters += cost::own_parameters(workload, l);
    if (settings.swap_blocks > 0)
      held.parameters.weight_bytes -= cost::swappable_bytes(layer, workload.parameter_bytes);
    if (cost::offloads(settings.offload, layer)) continue;
    const auto kept = [&](const Recompute& how) { return cost::kept_bytes(workload, l, how, !layer.continues); };
    double without_units = layer.saved_bytes;
    for (const Unit& unit : layer.units) without_units -= unit.saved_bytes;
    held.kept_bytes += open ? std::clamp(without_units, 0.0, kept({.whole = true}))
                            : kept(recompute.empty() ? Recompute{} : recompute[l]);
  }
  return held;
}

}  // namespace

double job_least_excess(const Job& job) {
  const Settings& settings = job.settings;
  const std::shared_ptr<Memos> memos = memos_of(job);
  const auto [parameters, kept] =
      memos->get(std::tuple(&job.workload, settings.recompute, settings.swap_blocks > 0, settings.offload.activations),
                 [&] { return least_held(job.workload, settings); });
  const Plan outline = plan_outline(settings, Sharding::weights);
  const double needed = cost::static_bytes(job.workload, parameters, cost::sharding_rules(outline), outline).total() +
                        kept * outline.samples_per_gpu();
  const std::vector<double> usable = usable_memory(job.engine.platform(), settings, *memos);
  return (needed * summing_slack - std::accumulate(usable.begin(), usable.end(), 0.0)) / settings.pp;
}

double plan_least_excess(const Plan& plan, const Job& job) {
  cost::PlanCosts costs = cost::plan_costs(plan, job.workload, plan::mesh_of(plan));
  // A backward that takes no time holds nothing more.
  for (cost::StageActivations& stage : costs.activations) stage = {.kept = stage.kept};
  const std::vector<double> usable = usable_memory(job.engine.platform(), job.settings, *memos_of(job));
  double excess = -HUGE_VAL;
  for (int device = 0; device < plan.pp(); ++device) {
    const double peak =
        costs.devices[device].resident.total() + cost::activation_peak(costs.activations, plan.orders[device]).bytes;
    excess = std::max(excess, peak * summing_slack - usable[device]);
  }
  return excess;
}

Trial try_unless_too_large(const Plan& plan, const Job& job, const JobCosts& costs) {
  if (plan_least_excess(plan, job) <= 0) return try_plan(plan, job);
  const ScheduleProblem problem = schedule_problem(plan, costs, splits_backward(plan.orders));
  Trial guess{HUGE_VAL};
  for (int device = 0; device < plan.pp(); ++device) {
    guess.excess.push_back(problem.devices[device].resident_bytes +
                           cost::activation_peak(problem.activations, plan.orders[device]).bytes -
                           costs.usable_bytes(device));
  }
  // One of each message that it sends or receives.
  const std::vector<Pass> passes = passes_of(problem);
  for (const Delivery& sent : problem.deliveries) {
    for (const int pass : {sent.from, sent.to}) guess.excess[passes[pass].device] += sent.bytes;
  }
  return guess;
}

}  // namespace bubblesim::model
