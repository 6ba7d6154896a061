#include "planners/pipeline/pipeline.hpp"

#include <fmt/core.h>

#include "planners/model/bounds.hpp"
#include "planners/model/layer_sums.hpp"
#include "planners/model/recompute_rule.hpp"
#include "planners/model/schedule_bounds.hpp"
#include "planners/partition/blockwise.hpp"
#include "planners/partition/chain.hpp"
#include "planners/partition/fold.hpp"
#include "planners/partition/memory_aware.hpp"
#include "planners/recompute/adaptive.hpp"
#include "planners/schedule/fixed_orders.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/cost/unmodelled.hpp"
#include "sim/graph/graph_builder.hpp"

namespace bubblesim::pipeline {
namespace {

Outcome<partition::Cuts> choose_cuts(Draft& draft, const PipelineRecipe& recipe, const std::vector<int>& devices) {
  const Settings& settings = draft.job.settings;
  const int layers = draft.job.workload.layer_count();
  const int stages = static_cast<int>(devices.size());
  if (stages > layers) return partition::too_few_layers(stages, layers);
  if (settings.cuts.empty()) return partition_by_rule(draft, devices, recipe.partition);
  if (std::ssize(settings.cuts) + 1 != stages) {
    return Infeasible{fmt::format("it has {}, and --cuts makes {}; give {}", counted(stages, "stage"),
                                  settings.cuts.size() + 1, counted(stages - 1, "cut"))};
  }
  if (settings.cuts.back() >= layers) {
    return Infeasible{
        fmt::format("--cuts names layer {}, and the last is {}; cut earlier", settings.cuts.back(), layers - 1)};
  }
  return settings.cuts;
}

/// Recomputation changes times and what is worth holding, so searched orders are searched for again with it.
void adapt_draft(Draft& draft, const PipelineRecipe& recipe, const model::ScheduleProblem& first_problem) {
  Plan& plan = draft.planned.plan;
  const model::Trial trial = recompute::adapt_recomputation(plan, draft.job, draft.costs);
  if (plan.recompute.empty() || draft.planned.source < OrderSource::search) return;
  draft.planned.solver_bound.reset();
  Draft second = draft;
  Plan& start = second.planned.plan;
  model::Trial start_trial = trial;
  if (recipe.split) {
    // Weight gradients that are put off hold all that was recomputed, so start from an order that puts off none.
    start.orders = schedule::regular_orders(first_problem).front();
    start_trial = recompute::adapt_recomputation(start, draft.job, draft.costs);
  }
  model::ScheduleProblem problem = model::schedule_problem(start, draft.costs, recipe.split);
  problem.in_flight = first_problem.in_flight;
  recompute::set_room_from(start_trial, start, problem);
  second.planned.plan.orders = recipe.schedule(second, problem);
  if (recompute::adapt_recomputation(second.planned.plan, draft.job, draft.costs).beats(trial))
    draft.planned = std::move(second.planned);
}

Outcome<partition::Cuts> folded_partition(Draft& draft, const std::vector<int>& devices, partition::SkipEnds ends) {
  if (devices.size() % 2 != 0) {
    return Infeasible{fmt::format("{} stages cannot be mirrored in pairs; use an even number, or --partition balanced",
                                  devices.size())};
  }
  const Job& job = draft.job;
  const model::JobCosts& costs = draft.costs;
  partition::FoldCosts fold_costs;
  for (const int device : devices) fold_costs.kind_of.push_back(costs.speed_class(device));
  for (int device = 0; device < costs.devices(); ++device) {
    if (costs.speed_class(device) < std::ssize(fold_costs.sums)) continue;
    std::vector<double>& sums = fold_costs.sums.emplace_back(1);
    for (const LayerTime& time : costs.layers(device)) sums.push_back(sums.back() + time.forward);
  }
  const network::Transfer hop = costs.slowest_neighbour_route();
  for (double bytes : model::crossing_bytes(job.workload, {EdgeKind::residual})) {
    fold_costs.sending.push_back(job.settings.communication_weight * hop.seconds(bytes * costs.samples_per_gpu()));
  }
  const Outcome<partition::Fold> fold = partition::fold_partition(
      job.workload, partition::cut_points(job.workload, job.settings.exportable), fold_costs, ends);
  if (!fold) return fold.why();
  if (!fold->exact)
    draft.planned.notes.emplace_back("The model has too many layers for an exact fold, so only some cuts were tried.");
  return fold->cuts;
}

}  // namespace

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
  return model::mesh_of(settings).data_ranks() > 1 && !settings.exportable && settings.swap_blocks == 0;
}

Draft::Draft(const Job& asked) : job(asked), costs(asked), planned{.settings = asked.settings} {
  Settings& settings = planned.settings;
  planned.plan = model::plan_outline(settings, Sharding::none);
  planned.plan.recompute = model::fixed_recompute(job.workload, settings.recompute);
  take_sharding(planned);
  settings.skips = planned.plan.skips;
  settings.recompute = settings.recompute.value_or(RecomputeRule::none);
}

Outcome<partition::Cuts> balanced_partition(Draft& draft, const std::vector<int>& devices) {
  const model::LayerSums sums(draft.costs, draft.planned.plan);
  return partition::balanced_cuts(partition::cut_points(draft.job.workload, draft.job.settings.exportable),
                                  static_cast<int>(devices.size()), [&](int stage, int first, int end) {
                                    const LayerTime time = sums.time(devices[stage], first, end);
                                    return time.forward + time.backward();
                                  });
}

Outcome<partition::Cuts> memory_aware_partition(Draft& draft, const std::vector<int>& /*devices*/) {
  const Settings& settings = draft.job.settings;
  const std::vector<int> points = partition::cut_points(draft.job.workload, settings.exportable);
  if (std::ssize(points) > partition::most_adaptive_points + 1) {
    draft.planned.notes.emplace_back("The model has too many layers to try every cut, so only some were tried.");
  }
  return partition::memory_aware_cuts(
      points, settings.pp, settings.microbatches,
      partition::stage_fitter(draft.costs, draft.planned.plan, settings.in_flight.value_or(model::unlimited),
                              settings.recompute == RecomputeRule::adaptive));
}

Outcome<partition::Cuts> skip_aware_partition(Draft& draft, const std::vector<int>& devices) {
  return folded_partition(draft, devices, partition::SkipEnds::same_pair);
}

Outcome<partition::Cuts> partition_by_rule(Draft& draft, const std::vector<int>& devices, const Partitioner& own) {
  const int stages = static_cast<int>(devices.size());
  if (stages == 1) return partition::Cuts{};
  switch (draft.job.settings.partition) {
    case PartitionRule::blockwise:
      return partition::blockwise_cuts(draft.job.workload, stages);
    case PartitionRule::unet_blocks:
      return partition::unet_block_cuts(draft.job.workload, stages);
    case PartitionRule::mirrored:
      return folded_partition(draft, devices, partition::SkipEnds::mirrored);
    case PartitionRule::balanced:
      break;
  }
  return own(draft, devices);
}

Infeasible cannot_beat(double bound) {
  return {fmt::format("it would take at least {}, which is slower than a plan already found", format_seconds(bound)),
          true};
}

Outcome<Planned> plan_pipeline(const Job& job, const PipelineRecipe& recipe) {
  const int devices = job.settings.pp;
  const std::int64_t stages = std::int64_t{devices} * recipe.stages_per_device;
  if (stages > job.workload.layer_count()) return partition::too_few_layers(stages, job.workload.layer_count());
  return plan_pipeline(job, recipe,
                       recipe.waves ? partition::wave_placement(devices, recipe.stages_per_device / 2)
                                    : partition::looped_placement(devices, recipe.stages_per_device));
}

Outcome<Planned> plan_pipeline(const Job& job, const PipelineRecipe& recipe, const std::vector<int>& devices) {
  const Settings& asked = job.settings;
  graph::check_task_count((recipe.split ? 3.0 : 2.0) * static_cast<double>(devices.size()) * asked.microbatches);
  Draft draft(job);
  Plan& plan = draft.planned.plan;
  if (auto fault = cost::unmodelled(plan, model::mesh_of(asked), job.workload, job.engine.platform()))
    return Infeasible{std::move(*fault)};
  const Outcome<partition::Cuts> cuts = choose_cuts(draft, recipe, devices);
  if (!cuts) return cuts.why();
  plan.stages = partition::stages_from(*cuts, devices, job.workload.layer_count());

  model::ScheduleProblem problem = model::schedule_problem(plan, draft.costs, recipe.split);
  problem.in_flight = asked.in_flight.value_or(recipe.in_flight);
  if (const int least = model::most_stages_per_device(problem); problem.in_flight < least) {
    return Infeasible{fmt::format(
        "a GPU holds {0} stages, so one microbatch alone has {0} forwards in flight; use --in-flight {0} or more",
        least)};
  }
  if (job.give_up_seconds) {
    const double bound =
        model::less_rounding(model::stages_lower_bound(plan, draft.costs, recipe.split, problem.in_flight), job);
    if (bound > *job.give_up_seconds) return cannot_beat(bound);
  }
  check_duration(model::schedule_bound(problem));
  plan.orders = recipe.schedule(draft, problem);
  if (asked.recompute == RecomputeRule::adaptive) adapt_draft(draft, recipe, problem);
  draft.planned.settings.in_flight =
      problem.in_flight == model::unlimited ? model::peak_in_flight(plan.orders) : problem.in_flight;
  return std::move(draft.planned);
}

}  // namespace bubblesim::pipeline
