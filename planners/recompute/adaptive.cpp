#include "planners/recompute/adaptive.hpp"

#include <cmath>

#include "planners/model/memory_bounds.hpp"
#include "planners/model/recompute_rule.hpp"
#include "planners/recompute/blocks.hpp"

namespace bubblesim::recompute {
namespace {

/// Per stage, the microbatches whose recomputation lowers the order's peak. A split backward that has begun holds
/// everything again.
std::vector<double> held_at_peak(const model::ScheduleProblem& problem, const std::vector<Action>& order) {
  std::vector<double> held(problem.stages.size());
  const std::size_t peak = cost::activation_peak(problem.activations, order).step;
  for (std::size_t step = 0; step <= peak; ++step) {
    const auto [kind, stage, microbatch] = order[step];
    if (kind == ActionKind::forward) ++held[stage];
    if (kind == ActionKind::input_grad || (kind == ActionKind::backward && step < peak)) --held[stage];
  }
  return held;
}

std::vector<double> activation_peaks(const Plan& plan, const model::JobCosts& costs) {
  const model::ScheduleProblem problem = model::schedule_problem(plan, costs, model::splits_backward(plan.orders));
  return transformed(plan.orders,
                     [&](const auto& order) { return cost::activation_peak(problem.activations, order).bytes; });
}

/// Recomputes the fewest blocks more that lower each device's peak by its excess, or else all. False if all were
/// already.
bool shed_blocks(Plan& plan, const model::JobCosts& costs, const std::vector<double>& excess) {
  const Workload& workload = costs.workload();
  const std::vector<double> before = activation_peaks(plan, costs);
  int too_few = recomputed_blocks(workload, plan.stages, plan.recompute);
  int enough = recomputed_blocks(workload, plan.stages, model::fixed_recompute(workload, RecomputeRule::full));
  if (too_few == enough) return false;
  while (too_few + 1 < enough) {
    const int middle = (too_few + enough) / 2;
    plan.recompute = first_blocks(workload, plan.stages, middle);
    const std::vector<double> peaks = activation_peaks(plan, costs);
    bool low = true;
    for (int device = 0; device < plan.pp(); ++device) low = low && peaks[device] <= before[device] - excess[device];
    (low ? enough : too_few) = middle;
  }
  plan.recompute = first_blocks(workload, plan.stages, enough);
  return true;
}

/// The knapsack of one device. A byte freed in a stage counts once for each microbatch that it holds at the peak.
class DeviceKnapsack {
 public:
  DeviceKnapsack(const Plan& plan, int device, const RecomputeOptions& options) : options_(options) {
    for (int s = 0; s < plan.stage_count(); ++s) {
      if (plan.stages[s].device != device) continue;
      for (int layer = plan.stages[s].first_layer; layer <= plan.stages[s].last_layer; ++layer)
        items_.push_back({layer, s});
    }
  }

  /// Frees `bytes` more than so far. The peak may have moved, so `held` is blended with the counts of earlier ones.
  void free_more(double bytes, const std::vector<double>& held, Plan& plan) {
    std::vector<std::vector<Saving>> groups;
    for (Item& item : items_) {
      item.weight = item.weight < 0 ? held[item.stage] : (item.weight + held[item.stage]) / 2;
      for (Saving& saving : groups.emplace_back(options_.savings(item.layer))) saving.bytes *= item.weight;
      bytes += groups.back()[item.chosen].bytes;
    }
    const std::optional<std::vector<int>> chosen = cheapest_savings(groups, bytes);
    exhausted_ = !chosen;
    for (std::size_t i = 0; i < items_.size(); ++i) {
      items_[i].chosen = chosen ? (*chosen)[i] : static_cast<int>(groups[i].size()) - 1;
      plan.recompute[items_[i].layer] = options_.ways(items_[i].layer)[items_[i].chosen];
    }
  }

  bool exhausted() const { return exhausted_; }

  /// Copies this device's part.
  void take(const std::vector<Recompute>& recompute, Plan& plan) const {
    for (const Item& item : items_) plan.recompute[item.layer] = recompute[item.layer];
  }

 private:
  struct Item {
    int layer = 0, stage = 0;
    double weight = -1;
    int chosen = 0;
  };

  const RecomputeOptions& options_;
  std::vector<Item> items_;
  bool exhausted_ = false;
};

class Adaptation {
 public:
  Adaptation(Plan& plan, const model::JobCosts& costs)
      : plan_(plan), costs_(costs), split_(model::splits_backward(plan.orders)) {
    plan.recompute.resize(costs.workload().layers.size());
    for (int device = 0; device < plan.pp(); ++device)
      knapsacks_.emplace_back(plan, device, recompute_options(costs, device));
  }

  /// Lowers each device's peak by `factor` times its excess. False if no device can do more.
  bool shed(const std::vector<double>& excess, double factor) {
    const std::vector<Recompute> before = plan_.recompute;
    std::vector<double> budgets = peaks();
    for (int device = 0; device < plan_.pp(); ++device)
      budgets[device] -= excess[device] > 0 ? factor * excess[device] + 1 : 0;
    // What is brought back for a backward raises the peak again, so a first solution may fall short.
    // After a few exact tries, each round frees twice as much too much.
    for (double overshoot : {1, 1, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512}) {
      if (!lower_peaks(budgets, overshoot)) break;
    }
    prefer_full_where_lower();
    return plan_.recompute != before;
  }

 private:
  std::vector<double> peaks() const { return activation_peaks(plan_, costs_); }

  bool lower_peaks(const std::vector<double>& budgets, double factor) {
    const model::ScheduleProblem problem = model::schedule_problem(plan_, costs_, split_);
    bool tried = false;
    for (int device = 0; device < plan_.pp(); ++device) {
      const double over = cost::activation_peak(problem.activations, plan_.orders[device]).bytes - budgets[device];
      if (over <= 0 || knapsacks_[device].exhausted()) continue;
      knapsacks_[device].free_more(factor * over, held_at_peak(problem, plan_.orders[device]), plan_);
      tried = true;
    }
    return tried;
  }

  /// The knapsack keeps every layer's input, where full recomputation keeps one per module.
  void prefer_full_where_lower() {
    const std::vector<Recompute> own = plan_.recompute;
    const std::vector<double> own_peaks = peaks();
    const std::vector<Recompute> full = model::fixed_recompute(costs_.workload(), RecomputeRule::full);
    plan_.recompute = full;
    const std::vector<double> full_peaks = peaks();
    for (int device = 0; device < plan_.pp(); ++device) {
      if (!knapsacks_[device].exhausted() || own_peaks[device] <= full_peaks[device])
        knapsacks_[device].take(own, plan_);
    }
  }

  Plan& plan_;
  const model::JobCosts& costs_;
  bool split_;
  std::vector<DeviceKnapsack> knapsacks_;
};

}  // namespace

model::Trial adapt_recomputation(Plan& plan, const Job& job, const model::JobCosts& costs) {
  plan.recompute.clear();
  // With headroom there is no need to be exact, and aiming a little beyond it saves simulations.
  constexpr double beyond_headroom = 1.03;
  const double headroom = job.settings.headroom;
  model::Trial trial = headroom > 0 ? model::try_unless_too_large(plan, job, costs) : model::try_plan(plan, job);
  if (trial.fits()) return trial;
  if (plan.offload.activations) {
    // What a block keeps is off the GPU already. Only checkpoints make the copies on their way smaller.
    plan.recompute = model::fixed_recompute(job.workload, RecomputeRule::full);
    return model::try_plan(plan, job);
  }
  const auto with_headroom = [&](model::Trial of, double factor = 1) {
    for (int device = 0; device < plan.pp(); ++device)
      of.excess[device] += factor * headroom * costs.usable_bytes(device);
    return of;
  };
  if (costs.settings().recompute == RecomputeRule::blocks) {
    while (!with_headroom(trial).fits() && shed_blocks(plan, costs, with_headroom(trial).excess))
      trial = model::try_plan(plan, job);
  } else {
    Adaptation adaptation(plan, costs);
    // Each simulation shows how far messages have moved the peaks. The last try recomputes all that it can.
    for (double factor : {1.0, 1.0, 1.5, 3.0, 10.0, 1e9}) {
      if (with_headroom(trial).fits() || !adaptation.shed(with_headroom(trial, beyond_headroom).excess, factor)) break;
      trial = model::try_plan(plan, job);
    }
  }
  if (std::isinf(trial.seconds)) trial = model::try_plan(plan, job);
  return with_headroom(trial).fits() ? with_headroom(trial) : trial;
}

void set_room_from(const model::Trial& trial, const Plan& plan, model::ScheduleProblem& problem) {
  for (int device = 0; device < plan.pp(); ++device) {
    problem.devices[device].bytes =
        cost::activation_peak(problem.activations, plan.orders[device]).bytes - trial.excess[device];
  }
}

}  // namespace bubblesim::recompute
