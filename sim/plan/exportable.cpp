#include "sim/plan/exportable.hpp"

#include <fmt/core.h>

#include "sim/core/text.hpp"

namespace bubblesim::plan {
namespace {

std::vector<std::string> unsupported_settings(const Plan& plan) {
  std::vector<std::string> reasons;
  const auto refuse = [&](bool asked, const std::string& reason) {
    if (asked) reasons.push_back(reason);
  };
  refuse(plan.transfers != Transfers::overlap,
         fmt::format("PyTorch's sends overlap with computing, and are not {}; use --transfers overlap",
                     name_of(transfer_rules, plan.transfers)));
  refuse(plan.tp > 1, "the PyTorch stages have no tensor parallelism; use --tp 1");
  refuse(plan.cp > 1, "the PyTorch stages have no context parallelism; use --cp 1");
  refuse(plan.offload != Offload{} || plan.swap_blocks > 0,
         "the PyTorch stages keep nothing in host memory; drop --offload and --swap-blocks");
  refuse(plan.step_in_backward, "the PyTorch stages step after the backward; drop --step-in-backward");
  refuse(plan.sharding > Sharding::optimizer,
         "the PyTorch stages shard only the optimizer; use --sharding optimizer or none");
  refuse(plan.sharding == Sharding::optimizer && plan.shard_group > 1 && plan.shard_group < plan.dp,
         "the PyTorch stages shard among all replicas; drop --shard-group");
  return reasons;
}

/// The runtime finds the second half of a block by these names (scripts/bubblesim_torch/named_cuts.py).
bool starts_at_a_module(const Layer& layer) {
  return !layer.continues || layer.module.empty() || layer.name == layer.module + ".ff" ||
         layer.name == layer.module + ".temporal";
}

std::optional<std::string> partial_recomputation(const Plan& plan, const Workload& workload) {
  for (int layer = 0; layer < workload.layer_count(); ++layer) {
    if (const Recompute recompute = plan.recompute_of(layer); recompute.any() && !recompute.whole) {
      return fmt::format("the PyTorch stages recompute whole layers, not a part of {}; use --recompute full or none",
                         in_quotes(workload.layers[layer].name));
    }
  }
  return std::nullopt;
}

std::optional<std::string> cut_inside_a_module(const Plan& plan, const Workload& workload) {
  for (const Stage& stage : plan.stages) {
    if (const Layer& first = workload.layers[stage.first_layer]; stage.first_layer > 0 && !starts_at_a_module(first)) {
      return fmt::format("a stage begins at {}, in the middle of the module {}; move that cut with --cuts",
                         in_quotes(first.name), in_quotes(first.module));
    }
  }
  return std::nullopt;
}

std::optional<std::string> losses_out_of_order(const Plan& plan) {
  int next = 0;
  for (const Action& action : plan.orders[plan.stages.back().device]) {
    if (action.kind == ActionKind::forward && action.stage == plan.stage_count() - 1 && action.microbatch != next++) {
      return "PyTorch needs the last stage to run its forwards in microbatch order; reorder them";
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> export_obstacles(const Plan& plan, const Workload& workload) {
  std::vector<std::string> reasons = unsupported_settings(plan);
  for (const auto& reason :
       {partial_recomputation(plan, workload), cut_inside_a_module(plan, workload), losses_out_of_order(plan)}) {
    if (reason) reasons.push_back(*reason);
  }
  return reasons;
}

std::optional<std::string> why_not_exportable(const Plan& plan, const Workload& workload) {
  const std::vector<std::string> reasons = export_obstacles(plan, workload);
  return reasons.empty() ? std::nullopt : std::optional(reasons.front());
}

}  // namespace bubblesim::plan
