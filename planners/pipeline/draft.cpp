#include "planners/pipeline/draft.hpp"

#include "planners/model/recompute_rule.hpp"

namespace bubblesim::pipeline {

void take_sharding(Planned& planned) {
  Settings& settings = planned.settings;
  settings.sharding = settings.sharding.value_or(Sharding::none);
  if (settings.sharding == Sharding::none) settings.shard_group.reset();
  if (settings.sharding != Sharding::gradients) settings.sharding_style = ShardingStyle::ideal;
  planned.plan.sharding = *settings.sharding;
  planned.plan.shard_group = settings.shard_group.value_or(0);
  planned.plan.sharding_style = settings.sharding_style;
  if (settings.grow_buckets)
    settings.bucket_bytes = planned.plan.bucket_bytes = cost::usual_bucket_bytes(cost::sharding_rules(planned.plan));
}

bool may_shard_unasked(const Settings& settings) {
  return model::mesh_of(settings).data_ranks() > 1 && settings.swap_blocks == 0 &&
         !(settings.exportable && settings.shard_group);
}

bool may_send_skips_directly(const Workload& workload, const Settings& settings) {
  return !settings.skips && !workload.edges.empty();
}

Draft::Draft(const Job& asked) : job(asked), costs(asked), planned{.settings = asked.settings} {
  Settings& settings = planned.settings;
  planned.plan = model::plan_outline(settings, Sharding::none);
  planned.plan.recompute = model::fixed_recompute(job.workload, settings.recompute);
  take_sharding(planned);
  settings.skips = planned.plan.skips;
  settings.recompute = settings.recompute.value_or(RecomputeRule::none);
}

}  // namespace bubblesim::pipeline
