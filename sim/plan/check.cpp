#include "sim/plan/check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/limits.hpp"
#include "sim/core/text.hpp"
#include "sim/plan/action_index.hpp"
#include "sim/plan/mesh.hpp"

namespace bubblesim {
namespace {

PlanFault fault_at(const Plan& plan, int device, int step, std::string_view what) {
  return {fmt::format("device {}, step {} ({}): {}", device, step + 1, action_text(plan.orders[device][step]), what),
          device};
}

std::optional<PlanFault> check_ranges(const Plan& plan) {
  for (int device = 0; device < plan.pp(); ++device) {
    if (plan.orders[device].empty())
      return PlanFault{fmt::format("device {} has no actions; remove it", device), device};
    for (int step = 0; step < std::ssize(plan.orders[device]); ++step) {
      const Action& action = plan.orders[device][step];
      if (action.stage < 0 || action.stage >= plan.stage_count()) {
        return fault_at(plan, device, step, fmt::format("no such stage; use 0 to {}", plan.stage_count() - 1));
      }
      if (action.microbatch < 0 || action.microbatch >= plan.microbatches) {
        return fault_at(plan, device, step, fmt::format("no such microbatch; use 0 to {}", plan.microbatches - 1));
      }
      if (const int home = plan.stages[action.stage].device; home != device) {
        return fault_at(plan, device, step,
                        fmt::format("stage {} lives on device {}; keep a stage on one device", action.stage, home));
      }
    }
  }
  if (std::int64_t{plan.stage_count()} * plan.microbatches > limits::tasks) {
    return PlanFault{fmt::format("{} stages and {} microbatches are over the limit of {} tasks; use fewer",
                                 plan.stage_count(), plan.microbatches, limits::tasks)};
  }
  return std::nullopt;
}

std::optional<PlanFault> check_each_once(const Plan& plan, const plan::ActionIndex& index) {
  for (int device = 0; device < plan.pp(); ++device) {
    for (int step = 0; step < std::ssize(plan.orders[device]); ++step) {
      const auto [kind, stage, microbatch] = plan.orders[device][step];
      const plan::ActionIndex::Steps& steps = index.steps(stage, microbatch);
      const int last = kind == ActionKind::forward       ? steps.forward
                       : kind == ActionKind::input_grad  ? steps.input_grad
                       : kind == ActionKind::weight_grad ? steps.weight_grad
                                                         : std::max(steps.input_grad, steps.weight_grad);
      if (last != step)
        return fault_at(plan, device, last, fmt::format("repeats the work of step {}; remove one", step + 1));
    }
  }
  for (int stage = 0; stage < plan.stage_count(); ++stage) {
    for (int microbatch = 0; microbatch < plan.microbatches; ++microbatch) {
      const auto [forward, input_grad, weight_grad] = index.steps(stage, microbatch);
      if (forward >= 0 && input_grad >= 0 && weight_grad >= 0) continue;
      const ActionKind kind = forward < 0        ? ActionKind::forward
                              : input_grad >= 0  ? ActionKind::weight_grad
                              : weight_grad >= 0 ? ActionKind::input_grad
                                                 : ActionKind::backward;
      const int device = plan.stages[stage].device;
      return PlanFault{
          fmt::format("{} never runs; add it to device {}", action_text({kind, stage, microbatch}), device), device};
    }
  }
  return std::nullopt;
}

struct Position {
  int device, step;
};

/// Runs the orders without times, as far as they go.
class DryRun {
 public:
  DryRun(const Plan& plan, const plan::ActionIndex& index) : plan_(plan), index_(index), next_(plan.pp()) {
    for (bool moved = true; moved;) {
      moved = false;
      for (int device = 0; device < plan.pp(); ++device) {
        for (; !finished(device) && !awaited(device); ++next_[device]) moved = true;
      }
    }
  }

  std::optional<PlanFault> deadlock() const {
    int device = 0;
    while (device < plan_.pp() && finished(device)) ++device;
    if (device == plan_.pp()) return std::nullopt;
    for (int hop = 0; hop < plan_.pp(); ++hop) device = awaited(device)->device;  // Now on the cycle.
    const int start = device;
    std::string cycle = fmt::format("{} on device {}", text_at({start, next_[start]}), start);
    do {
      const Position needed = *awaited(device);
      cycle += fmt::format("{} needs {}", device == start ? "" : ", which", text_at(needed));
      device = needed.device;
      if (needed.step != next_[device])
        cycle += fmt::format(", which device {} runs after {}", device, text_at({device, next_[device]}));
    } while (device != start);
    return PlanFault{"deadlock, in the cycle: " + cycle + "; reorder one of these", start};
  }

 private:
  bool finished(int device) const { return next_[device] == std::ssize(plan_.orders[device]); }
  std::string text_at(Position at) const { return action_text(plan_.orders[at.device][at.step]); }

  /// The action, not yet run, that the device's next action needs.
  std::optional<Position> awaited(int device) const {
    const Action& action = plan_.orders[device][next_[device]];
    const auto pending = [&](int stage, bool backward) -> std::optional<Position> {
      if (stage < 0 || stage >= plan_.stage_count()) return std::nullopt;
      const Position at{plan_.stages[stage].device, index_.step(stage, action.microbatch, backward)};
      return at.step >= next_[at.device] ? std::optional(at) : std::nullopt;
    };
    if (action.kind == ActionKind::forward) return pending(action.stage - 1, false);
    if (action.kind == ActionKind::weight_grad) return pending(action.stage, true);
    const std::optional<Position> own_forward = pending(action.stage, false);
    return own_forward ? own_forward : pending(action.stage + 1, true);
  }

  const Plan& plan_;
  const plan::ActionIndex& index_;
  std::vector<int> next_;
};

std::optional<PlanFault> check_stages(const Plan& plan, const Workload& workload) {
  int next = 0;
  for (int s = 0; s < plan.stage_count(); ++s) {
    const Stage& stage = plan.stages[s];
    if (stage.first_layer != next || stage.last_layer < next) {
      return PlanFault{fmt::format("stage {} has layers {} to {}; it must start at layer {} and hold at least one", s,
                                   stage.first_layer, stage.last_layer, next)};
    }
    if (stage.device < 0 || stage.device >= plan.pp()) {
      return PlanFault{fmt::format("stage {} is on device {}; use 0 to {}", s, stage.device, plan.pp() - 1)};
    }
    next = stage.last_layer + 1;
  }
  if (next == workload.layer_count()) return std::nullopt;
  return PlanFault{fmt::format("the stages hold {}, and the workload has {}; cover each once", counted(next, "layer"),
                               workload.layer_count())};
}

}  // namespace

std::optional<PlanFault> check_orders(const Plan& plan) {
  if (auto fault = check_ranges(plan)) return fault;
  const plan::ActionIndex index(plan);
  if (auto fault = check_each_once(plan, index)) return fault;
  return DryRun(plan, index).deadlock();
}

std::optional<PlanFault> check_plan(const Plan& plan, const Workload& workload, const Platform& platform) {
  if (std::min({plan.pp(), plan.dp, plan.tp, plan.cp, plan.ring, plan.microbatches, plan.microbatch_size}) < 1) {
    return PlanFault{"devices, replicas, microbatches and their size must each be at least 1"};
  }
  const plan::Mesh mesh = plan::mesh_of(plan);
  if (mesh.gpus() > platform.gpu_count()) {
    return PlanFault{fmt::format("the plan needs {} GPUs ({}), and {} has {}; use a larger platform", mesh.gpus(),
                                 mesh.text(), platform.name, platform.gpu_count())};
  }
  if (plan.cp % plan.ring != 0) return PlanFault{fmt::format("ring {} must divide cp {}", plan.ring, plan.cp)};
  if (plan.tp != workload.tensor_parallel) {
    return PlanFault{fmt::format("the plan has tp {}, and the workload is split {} ways; make them equal", plan.tp,
                                 workload.tensor_parallel)};
  }
  if (auto fault = plan::shard_group_fault(plan.shard_group, mesh.data_ranks())) return PlanFault{std::move(*fault)};
  if (!plan.recompute.empty() && plan.recompute.size() != workload.layers.size()) {
    return PlanFault{"recomputation must be given for every layer or for none"};
  }
  if (auto fault = check_stages(plan, workload)) return fault;
  return check_orders(plan);
}

}  // namespace bubblesim
