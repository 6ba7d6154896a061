#include "planners/strategies.hpp"

#include <fmt/core.h>

#include "planners/automatic/auto_planner.hpp"
#include "planners/pipeline/pipeline.hpp"
#include "planners/recompute/fitting_bounds.hpp"
#include "sim/plan/exportable.hpp"

namespace bubblesim {
namespace {

Outcome<Planned> gpipe(const Job& job) { return pipeline::plan_pipeline(job, {.fixed = pipeline::gpipe_schedule}); }

Outcome<Planned> one_f_one_b(const Job& job) {
  return pipeline::plan_pipeline(job, {.fixed = pipeline::one_f_one_b_schedule, .in_flight = job.settings.pp});
}

Outcome<Planned> interleaved(const Job& job) {
  return pipeline::plan_pipeline(job, {.stages_per_device = job.settings.chunks,
                                       .fixed = pipeline::interleaved_schedule,
                                       .search = pipeline::searched_interleaved_schedule});
}

/// As much as 1F1B's first device holds: pp microbatches of all its stages.
int like_1f1b(const Job& job, int stages_per_device) { return stages_per_device * job.settings.pp; }

pipeline::PipelineRecipe hanayo(const Job& job) {
  const int stages = 2 * job.settings.waves;
  return {.stages_per_device = stages,
          .waves = true,
          .search = pipeline::searched_schedule,
          .in_flight = like_1f1b(job, stages)};
}

pipeline::PipelineRecipe zero_bubble(const Job& job) {
  return {.search = pipeline::searched_schedule, .split = true, .in_flight = like_1f1b(job, 1)};
}

pipeline::PipelineRecipe zbv(const Job& job) {
  return {.stages_per_device = 2,
          .waves = true,
          .search = pipeline::searched_schedule,
          .split = true,
          .in_flight = like_1f1b(job, 2)};
}

pipeline::PipelineRecipe skip_aware_wave(const Job& job) {
  return {.stages_per_device = 2,
          .waves = true,
          .partition = pipeline::skip_aware_partition,
          .fixed = pipeline::slot_schedule,
          .search = pipeline::searched_schedule,
          .solved = true,
          .in_flight = like_1f1b(job, 2)};
}

template <auto recipe_for>
double sketch(const Job& job) {
  return automatic::recipe_sketch_seconds(job, recipe_for(job));
}

template <auto recipe_for>
Strategy searched_row(const char* name, const char* summary) {
  return {.name = name,
          .summary = summary,
          .recipe = [](const Job& job) { return pipeline::plan_pipeline(job, recipe_for(job)); },
          .sketch = sketch<recipe_for>};
}

Outcome<Planned> adapipe(Job job) {
  Settings& settings = job.settings;
  if (!settings.recompute) settings.recompute = RecomputeRule::adaptive;
  if (!settings.sharding && pipeline::may_shard_unasked(settings)) settings.sharding = Sharding::optimizer;
  return pipeline::plan_pipeline(job, {.partition = pipeline::memory_aware_partition,
                                       .fixed = pipeline::one_f_one_b_schedule,
                                       .in_flight = settings.pp,
                                       .uncut_bound = recompute::one_f_one_b_lower_bound});
}

Outcome<Planned> pulse(const Job& job) {
  Outcome<Planned> planned = pipeline::plan_pipeline(job, skip_aware_wave(job));
  if (planned) planned->paper_estimates = true;
  return planned;
}

Outcome<Planned> automatic(const Job& job) {
  std::vector<Strategy> rivals = strategies();
  std::erase_if(rivals, [](const Strategy& row) { return !row.pipelined || row.expensive; });
  return automatic::plan_automatically(job, rivals);
}

template <Sharding sharding>
Outcome<Planned> data_parallel(Job job) {
  job.settings.sharding = sharding;
  return one_f_one_b(job);
}

template <Sharding sharding>
Strategy data_parallel_row(const char* name, const char* summary) {
  return {.name = name,
          .summary = summary,
          .pipelined = false,
          .recipe = data_parallel<sharding>,
          .complexity = sharding == Sharding::none ? 0 : 1};
}

Outcome<Planned> hsdp(Job job) {
  Settings& settings = job.settings;
  const bool given = settings.shard_group.has_value();
  if (!given) settings.shard_group = model::mesh_of(settings).shard_group_in_node(job.engine.platform());
  Outcome<Planned> planned = data_parallel<Sharding::weights>(job);
  if (planned && !given && settings.shard_group == 1 && model::mesh_of(settings).data_ranks() > 1)
    planned->notes.emplace_back("No larger group stays inside a node, so each replica is whole; give --shard-group.");
  return planned;
}

std::vector<Strategy>& strategy_table() {
  static std::vector<Strategy> table{
      {.name = "gpipe", .summary = "All forwards, then all backwards", .recipe = gpipe, .complexity = 2},
      {.name = "1f1b", .summary = "One forward, one backward", .recipe = one_f_one_b, .complexity = 2},
      {.name = "interleaved",
       .summary = "1F1B with several stages per GPU (--chunks)",
       .recipe = interleaved,
       .complexity = 3},
      searched_row<hanayo>("hanayo", "Stages run down and up the GPUs in waves (--waves)"),
      searched_row<zero_bubble>("zero-bubble", "Weight gradients are put off to fill idle time"),
      searched_row<zbv>("zbv", "Zero Bubble on stages folded into a V"),
      data_parallel_row<Sharding::none>("ddp", "Every GPU holds the whole model"),
      data_parallel_row<Sharding::optimizer>("zero1", "Data parallelism that shards the optimizer state"),
      data_parallel_row<Sharding::gradients>("zero2", "Data parallelism that also shards the gradients"),
      data_parallel_row<Sharding::weights>("zero3",
                                           "Data parallelism that also shards the weights, and prefetches them"),
      {.name = "fsdp",
       .summary = "Another name for zero3",
       .pipelined = false,
       .recipe = data_parallel<Sharding::weights>,
       .alias = true,
       .complexity = 1},
      {.name = "hsdp",
       .summary = "Weights sharded inside each node (--shard-group), and replicated across nodes",
       .pipelined = false,
       .recipe = hsdp,
       .shards_in_nodes = true,
       .complexity = 1},
      {.name = "adapipe",
       .summary = "1F1B with cuts and recomputation adapted to each GPU's memory",
       .recipe = adapipe,
       .chooses_sharding = true,
       .complexity = 3},
      {.name = "pulse",
       .summary = "A fold that keeps both ends of every skip on one GPU",
       .recipe = pulse,
       .paper_tuner = true,
       .sketch = sketch<skip_aware_wave>},
      {.name = "auto",
       .summary = "Searches cuts, placement, order and recomputation, and chooses by simulating",
       .recipe = automatic,
       .chooses_sharding = true,
       .chooses_recompute = true,
       .expensive = true,
       .complexity = 5,
       .sketch = automatic::sketch_seconds},
  };
  return table;
}

/// A strategy from outside may not know of these settings.
bool follows_later_settings(const Plan& plan, const Settings& settings) {
  return plan.cp == settings.cp && plan.ring == settings.ring && plan.offload == settings.offload &&
         plan.swap_blocks == settings.swap_blocks && plan.step_in_backward == settings.step_in_backward;
}

Outcome<Planned> if_allowed(Outcome<Planned> planned, const Job& job) {
  if (planned && !follows_later_settings(planned->plan, job.settings))
    return Infeasible{"it does not take --cp, --ring, --offload, --swap-blocks or --step-in-backward; drop them"};
  if (!planned || !job.settings.exportable) return planned;
  if (auto reason = plan::why_not_exportable(planned->plan, job.workload)) return Infeasible{std::move(*reason)};
  return planned;
}

}  // namespace

const std::vector<Strategy>& strategies() { return strategy_table(); }

void add_strategy(Strategy strategy) {
  for (const Strategy& known : strategies()) invariant(known.name != strategy.name, "two strategies have one name");
  strategy_table().push_back(std::move(strategy));
}

Outcome<Settings> settings_for(const Strategy& strategy, Settings settings) {
  if (strategy.pipelined) return settings;
  if (settings.microbatches % settings.pp != 0) {
    return Infeasible{fmt::format(
        "a global batch of {} does not divide among {} replicas in microbatches of {}; use a multiple of {}",
        std::int64_t{settings.dp} * settings.microbatches * settings.microbatch_size, settings.pp * settings.dp,
        settings.microbatch_size, std::int64_t{settings.pp} * settings.dp * settings.microbatch_size)};
  }
  settings.microbatches /= settings.pp;
  settings.dp *= settings.pp;
  settings.pp = 1;
  settings.cuts.clear();
  return settings;
}

Outcome<Planned> make_plan(const Strategy& strategy, const Job& job) {
  const Outcome<Settings> settings = settings_for(strategy, job.settings);
  if (!settings) return settings.why();
  return if_allowed(strategy.recipe({job.workload, job.engine, *settings, job.give_up_seconds, model::memos_of(job)}),
                    job);
}

Outcome<Planned> plan_for_orders(const Job& job, const std::vector<int>& devices, Orders orders) {
  if (const int peak = model::peak_in_flight(orders); peak > job.settings.in_flight.value_or(model::unlimited)) {
    return Infeasible{fmt::format("the schedule has {0} forwards in flight; use --in-flight {0} or more", peak)};
  }
  const auto given = [&](Planned& planned, const model::ScheduleProblem&) {
    planned.plan.orders = orders;
    return true;
  };
  return if_allowed(pipeline::plan_pipeline(job, {.fixed = given, .split = model::splits_backward(orders)}, devices),
                    job);
}

}  // namespace bubblesim
