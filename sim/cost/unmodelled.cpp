#include "sim/cost/unmodelled.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/text.hpp"
#include "sim/cost/layer_costs.hpp"
#include "sim/cost/layer_time.hpp"
#include "sim/cost/sharding.hpp"

namespace bubblesim::cost {
namespace {

std::optional<std::string> step_in_backward_fault(const Plan& plan, const plan::Mesh& mesh) {
  if (mesh.pp * mesh.data_ranks() > 1)
    return "--step-in-backward is not modelled with replicas, pipelines or --cp; use one GPU, or drop it";
  if (plan.microbatches > 1) {
    return fmt::format(
        "--step-in-backward keeps no gradient, so it cannot add up {} microbatches; use --microbatches 1",
        plan.microbatches);
  }
  if (plan.offload.optimizer) return "--step-in-backward is not modelled with --offload optimizer; drop one of the two";
  return std::nullopt;
}

std::optional<std::string> swap_fault(const Plan& plan, const Workload& workload) {
  if (sharding_rules(plan).optimizer_shards > 1)
    return "--swap-blocks is not modelled with sharding; drop it, or choose a strategy that shards nothing";
  const int blocks = block_count(workload);
  if (plan.swap_blocks <= blocks) return std::nullopt;
  return fmt::format("the model has {}; give --swap-blocks at most that", counted(blocks, "block"));
}

}  // namespace

std::optional<std::string> context_fault(const Workload& workload, const plan::Mesh& mesh) {
  if (mesh.cp == 1) return std::nullopt;
  for (const Layer& layer : workload.layers) {
    if (layer.block < 0 || layer.spatial.convolutions == 0) continue;
    return fmt::format(
        "context parallelism is not modelled in training for convolutions that read neighbouring tokens, as in {}; "
        "drop --cp",
        in_quotes(layer.name));
  }
  return attention_split_fault(workload, context_split(mesh));
}

std::optional<std::string> arithmetic_fault(const Workload& workload, const Platform& platform) {
  for (const GpuProfile& type : platform.types) {
    if (auto fault = arithmetic_fault(workload, type)) return fault;
  }
  return std::nullopt;
}

std::optional<std::string> unmodelled(const Plan& plan, const plan::Mesh& mesh, const Workload& workload,
                                      const Platform& platform) {
  if (auto fault = arithmetic_fault(workload, platform)) return fault;
  if (auto fault = plan::shard_group_fault(plan.shard_group, mesh.data_ranks())) return fault;
  if (auto fault = context_fault(workload, mesh)) return fault;
  if (auto fault = plan.step_in_backward ? step_in_backward_fault(plan, mesh) : std::nullopt) return fault;
  return plan.swap_blocks > 0 ? swap_fault(plan, workload) : std::nullopt;
}

}  // namespace bubblesim::cost
