#include "sim/plan/exportable.hpp"

#include <fmt/core.h>

#include "sim/core/text.hpp"

namespace bubblesim::plan {
namespace {

std::optional<std::string> unsupported_setting(const Plan& plan) {
  if (plan.skips == SkipRouting::direct) {
    return "PyTorch sends only between neighbouring stages, so it cannot run direct skips; use --skips relay";
  }
  if (plan.transfers != Transfers::overlap) {
    return fmt::format("PyTorch's sends overlap with computing, and are not {}; use --transfers overlap",
                       name_of(transfer_rules, plan.transfers));
  }
  if (plan.tp > 1) return "the PyTorch stages have no tensor parallelism; use --tp 1";
  if (plan.cp > 1) return "the PyTorch stages have no context parallelism; use --cp 1";
  if (plan.offload != Offload{} || plan.swap_blocks > 0)
    return "the PyTorch stages keep nothing in host memory; drop --offload and --swap-blocks";
  if (plan.step_in_backward) return "the PyTorch stages step after the backward; drop --step-in-backward";
  if (plan.sharding != Sharding::none) return "the PyTorch stages shard nothing; choose a strategy without sharding";
  return std::nullopt;
}

/// The runtime finds the second half of a block by these names (scripts/bubblesim_torch/named_cuts.py).
bool starts_at_a_module(const Layer& layer) {
  return !layer.continues || layer.module.empty() || layer.name == layer.module + ".ff" ||
         layer.name == layer.module + ".temporal";
}

}  // namespace

std::optional<std::string> why_not_exportable(const Plan& plan, const Workload& workload) {
  if (std::optional<std::string> reason = unsupported_setting(plan)) return reason;
  for (int layer = 0; layer < workload.layer_count(); ++layer) {
    if (const Recompute recompute = plan.recompute_of(layer); recompute.any() && !recompute.whole) {
      return fmt::format("the PyTorch stages recompute whole layers, not a part of {}; use --recompute full or none",
                         in_quotes(workload.layers[layer].name));
    }
  }
  for (const Stage& stage : plan.stages) {
    if (const Layer& first = workload.layers[stage.first_layer]; stage.first_layer > 0 && !starts_at_a_module(first)) {
      return fmt::format("a stage begins at {}, in the middle of the module {}; move that cut with --cuts",
                         in_quotes(first.name), in_quotes(first.module));
    }
  }
  int next = 0;
  for (const Action& action : plan.orders[plan.stages.back().device]) {
    if (action.kind == ActionKind::forward && action.stage == plan.stage_count() - 1 && action.microbatch != next++) {
      return "PyTorch needs the last stage to run its forwards in microbatch order; reorder them";
    }
  }
  return std::nullopt;
}

}  // namespace bubblesim::plan
