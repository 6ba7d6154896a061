#include "planners/strategies.hpp"

#include <fmt/core.h>

#include "planners/automatic/auto_planner.hpp"
#include "planners/model/trial.hpp"
#include "planners/pipeline/schedulers.hpp"
#include "sim/plan/exportable.hpp"

namespace bubblesim {
namespace {

Outcome<Planned> gpipe(const Job& job) { return pipeline::plan_pipeline(job, {.schedule = pipeline::gpipe_schedule}); }

Outcome<Planned> one_f_one_b(const Job& job) {
  return pipeline::plan_pipeline(job, {.schedule = pipeline::one_f_one_b_schedule, .in_flight = job.settings.pp});
}

Outcome<Planned> interleaved(const Job& job) {
  return pipeline::plan_pipeline(
      job, {.stages_per_device = job.settings.chunks, .schedule = pipeline::interleaved_schedule});
}

/// As much as 1F1B's first device holds: pp microbatches of all its stages.
int like_1f1b(const Job& job, int stages_per_device) { return stages_per_device * job.settings.pp; }

Outcome<Planned> hanayo(const Job& job) {
  const int stages = 2 * job.settings.waves;
  return pipeline::plan_pipeline(job, {.stages_per_device = stages,
                                       .waves = true,
                                       .schedule = pipeline::searched_schedule,
                                       .in_flight = like_1f1b(job, stages)});
}

Outcome<Planned> zero_bubble(const Job& job) {
  return pipeline::plan_pipeline(
      job, {.schedule = pipeline::searched_schedule, .split = true, .in_flight = like_1f1b(job, 1)});
}

Outcome<Planned> zbv(const Job& job) {
  return pipeline::plan_pipeline(job, {.stages_per_device = 2,
                                       .waves = true,
                                       .schedule = pipeline::searched_schedule,
                                       .split = true,
                                       .in_flight = like_1f1b(job, 2)});
}

Outcome<Planned> adapipe(Job job) {
  Settings& settings = job.settings;
  if (!settings.recompute) settings.recompute = RecomputeRule::adaptive;
  if (!settings.sharding && pipeline::may_shard_unasked(settings)) settings.sharding = Sharding::optimizer;
  const auto cut_by = [&](const pipeline::Partitioner& partition) {
    return pipeline::plan_pipeline(
        job, {.partition = partition, .schedule = pipeline::one_f_one_b_schedule, .in_flight = settings.pp});
  };
  Outcome<Planned> planned = cut_by(pipeline::memory_aware_partition);
  const bool too_slow = !planned && job.give_up_seconds;
  if (too_slow && !cut_by(pipeline::balanced_partition)) return planned;
  job.give_up_seconds.reset();
  if (too_slow) planned = cut_by(pipeline::memory_aware_partition);
  if (!planned) return planned;

  // The partition program does not see messages, so its cuts can fail to fit where plain ones do.
  const model::Trial trial = model::try_plan(planned->plan, job);
  if (trial.fits()) return planned;
  Outcome<Planned> plain = cut_by(pipeline::balanced_partition);
  if (!plain || !model::try_plan(plain->plan, job).fits()) return planned;
  plain->notes.emplace_back("AdaPipe's cuts did not fit with their messages, so balanced ones were taken.");
  return plain;
}

Outcome<Planned> pulse(const Job& job) {
  Outcome<Planned> planned = pipeline::plan_pipeline(job, {.stages_per_device = 2,
                                                           .waves = true,
                                                           .partition = pipeline::skip_aware_partition,
                                                           .schedule = pipeline::solved_wave_schedule,
                                                           .in_flight = like_1f1b(job, 2)});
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
      {"gpipe", "All forwards, then all backwards", true, gpipe},
      {"1f1b", "One forward, one backward", true, one_f_one_b},
      {"interleaved", "1F1B with several stages per GPU (--chunks)", true, interleaved},
      {"hanayo", "Stages run down and up the GPUs in waves (--waves)", true, hanayo},
      {"zero-bubble", "Weight gradients are put off to fill idle time", true, zero_bubble},
      {"zbv", "Zero Bubble on stages folded into a V", true, zbv},
      {"ddp", "Every GPU holds the whole model", false, data_parallel<Sharding::none>},
      {"zero1", "Data parallelism that shards the optimizer state", false, data_parallel<Sharding::optimizer>},
      {"zero2", "Data parallelism that also shards the gradients", false, data_parallel<Sharding::gradients>},
      {"zero3", "Data parallelism that also shards the weights, and prefetches them", false,
       data_parallel<Sharding::weights>},
      {.name = "fsdp",
       .summary = "Another name for zero3",
       .pipelined = false,
       .recipe = data_parallel<Sharding::weights>,
       .alias = true},
      {.name = "hsdp",
       .summary = "Weights sharded inside each node (--shard-group), and replicated across nodes",
       .pipelined = false,
       .recipe = hsdp,
       .shards_in_nodes = true},
      {.name = "adapipe",
       .summary = "1F1B with cuts and recomputation adapted to each GPU's memory",
       .recipe = adapipe,
       .chooses_sharding = true},
      {.name = "pulse",
       .summary = "A fold that keeps both ends of every skip on one GPU",
       .recipe = pulse,
       .paper_tuner = true},
      {.name = "auto",
       .summary = "Searches cuts, placement, order and recomputation, and chooses by simulating",
       .recipe = automatic,
       .chooses_sharding = true,
       .chooses_recompute = true,
       .expensive = true},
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
  const auto given = [&](pipeline::Draft&, const model::ScheduleProblem&) { return std::move(orders); };
  return if_allowed(pipeline::plan_pipeline(job, {.schedule = given, .split = model::splits_backward(orders)}, devices),
                    job);
}

}  // namespace bubblesim
