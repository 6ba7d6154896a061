#include "sim/cost/sharding.hpp"

#include <algorithm>

#include "sim/plan/mesh.hpp"

namespace bubblesim::cost {
namespace {

void shard_gradients(ShardingStyle style, ShardingRules& rules) {
  rules.reduces_every_backward = style != ShardingStyle::fsdp_no_sync;
  if (rules.reduces_every_backward) rules.gradient_shards = rules.group;
  if (style == ShardingStyle::deepspeed) {
    rules.reduction = Collective::all_reduce;
    rules.overlaps_reduction = false;
  }
  if (style == ShardingStyle::fsdp) rules.gathering = Gathering::every_forward;
  if (style == ShardingStyle::fsdp_no_sync) rules.gathering = Gathering::first_forward;
}

}  // namespace

bool ShardingRules::gathers(ActionKind kind, bool first) const {
  if (gathering == Gathering::every_pass) return kind != ActionKind::weight_grad;
  if (gathering == Gathering::every_forward) return kind == ActionKind::forward;
  return gathering == Gathering::first_forward && first;
}

int ShardingRules::gathers_per_iteration(int microbatches) const {
  const auto per_microbatch = [&](bool first) {
    return (gathers(ActionKind::forward, first) ? 1 : 0) + (gathers(ActionKind::backward, false) ? 1 : 0);
  };
  return per_microbatch(true) + (microbatches - 1) * per_microbatch(false);
}

double usual_bucket_bytes(const ShardingRules& rules) {
  // Megatron-LM's distributed optimizer takes a million gradients for each rank.
  constexpr double bytes_per_rank = 2e6;
  return std::max(default_bucket_bytes, rules.gathering == Gathering::after_step ? bytes_per_rank * rules.group : 0);
}

ShardingRules sharding_rules(const Plan& plan) {
  const int ranks = plan::mesh_of(plan).data_ranks();
  const int group = plan.shard_group > 0 ? std::min(plan.shard_group, ranks) : ranks;
  if (plan.sharding == Sharding::none || group == 1) return {.group = ranks};
  ShardingRules rules{.group = group,
                      .groups = ranks / group,
                      .optimizer_shards = group,
                      .reduction = Collective::reduce_scatter,
                      .gathering = Gathering::after_step};
  if (plan.sharding == Sharding::gradients) shard_gradients(plan.sharding_style, rules);
  if (plan.sharding == Sharding::weights) {
    rules.weight_shards = rules.gradient_shards = group;
    rules.reduces_every_backward = true;
    rules.gathering = Gathering::every_pass;
  }
  return rules;
}

}  // namespace bubblesim::cost
