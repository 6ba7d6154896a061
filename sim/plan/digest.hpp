#pragma once

#include "sim/core/digest.hpp"
#include "sim/plan/plan.hpp"

namespace bubblesim::plan {

/// Tells a plan from all others within a run of the program.
inline std::uint64_t digest(const Plan& plan) {
  Digest digest;
  const auto mix = [&](auto... values) { (digest.mix(static_cast<std::uint64_t>(values)), ...); };
  // This stops compiling when a plan gets another field.
  const auto& [stages, orders, dp, tp, size, microbatches, layout, skips, transfers, sharding, bucket_bytes, recompute,
               shard_group, style, cp, ring, offload, swap_blocks, step_in_backward] = plan;
  mix(dp, tp, size, microbatches, layout, skips, transfers, sharding, shard_group, style, cp, ring, offload.optimizer,
      offload.activations, swap_blocks, step_in_backward, stages.size(), orders.size(), recompute.size());
  for (const Stage& stage : stages) mix(stage.last_layer, stage.device);
  for (const std::vector<Action>& order : orders) {
    for (const Action& action : order) mix(action.kind, action.stage, action.microbatch);
  }
  for (const Recompute& layer : recompute) mix(layer.whole, layer.units);
  return digest.mix_real(bucket_bytes).bits();
}

}  // namespace bubblesim::plan
