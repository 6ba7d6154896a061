#include "study/answer/training.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "planners/model/bounds.hpp"
#include "planners/model/trial.hpp"
#include "planners/recompute/blocks.hpp"
#include "sim/cost/footprint.hpp"
#include "study/launch/launch.hpp"
#include "study/request/groups.hpp"
#include "study/request/warnings.hpp"

namespace bubblesim::answer {
namespace {

/// The request as it was answered.
Request with_settings(Request request, const Settings& s) {
  request.training = s;
  request.degrees = {
      s.pp, s.dp,  s.tp, s.microbatch_size, s.microbatches, std::int64_t{s.dp} * s.microbatches * s.microbatch_size,
      s.cp, s.ring};
  return request;
}

void count_unit(UnitCounts& counts, const std::string& name) {
  const auto known = std::ranges::find(counts, name, &UnitCounts::value_type::first);
  ++(known == counts.end() ? counts.emplace_back(name, 0) : *known).second;
}

std::vector<StageRecomputation> recomputation_by_stage(const Plan& plan, const Workload& workload,
                                                       const model::JobCosts& costs) {
  std::vector<StageRecomputation> stages;
  if (plan.recompute.empty()) return stages;
  const std::vector<cost::StageActivations> activations = cost::stage_activations(workload, plan);
  for (int s = 0; s < plan.stage_count(); ++s) {
    StageRecomputation stage{activations[s].kept, activations[s].restored};
    for (int l = plan.stages[s].first_layer; l <= plan.stages[s].last_layer; ++l) {
      const Recompute& again = plan.recompute[l];
      const std::vector<Unit>& units = workload.layers[l].units;
      stage.seconds += costs.recompute_seconds(plan.stages[s].device, l, again);
      if (units.empty()) count_unit(again.whole ? stage.recomputed : stage.kept, "layer");
      for (int u = 0; u < std::ssize(units); ++u)
        count_unit(again.has(u) ? stage.recomputed : stage.kept, units[u].name);
    }
    stages.push_back(std::move(stage));
  }
  return stages;
}

TrainingFigures training_figures(const Planned& planned, const Workload& workload, Engine& engine,
                                 const Metrics& metrics) {
  // The bound is for any plan, so it takes no choice of this one for granted.
  Job any_plan{workload, engine, model::settings_of(planned)};
  any_plan.settings.recompute.reset();
  any_plan.settings.sharding.reset();
  // The ideal ring keeps the released figures, whose bound knows no shard groups.
  if (engine.platform().collectives == CollectiveModel::ring && !any_plan.settings.shard_group)
    any_plan.settings.shard_group = any_plan.settings.dp;
  const model::JobCosts costs(workload, engine, any_plan.settings);
  const auto samples = static_cast<double>(planned.plan.global_batch());
  const Traffic& sent = metrics.traffic;
  return {.samples_per_second = samples / metrics.seconds,
          .bytes_per_sample = {.main = sent.main / samples,
                               .skip = sent.skip / samples,
                               .conditioning = sent.conditioning / samples},
          .total_bytes_per_sample = sent.total() / samples,
          .lower_bound_seconds = model::job_lower_bound(any_plan),
          .source = planned.source,
          .quality = model::schedule_quality(planned, costs, metrics.seconds),
          .recomputed_blocks = recompute::count_of_first_blocks(workload, planned.plan),
          .recomputation = recomputation_by_stage(planned.plan, workload, costs),
          .paper = planned.paper_estimates ? std::optional(model::paper_estimates(planned.plan, costs)) : std::nullopt};
}

Result answer_strategy(const Request& request, Resources& resources, bool pipelined) {
  Engine& engine = resources.engine(request);
  const Settings settings = training_settings(request, engine.platform(), pipelined);
  const Outcome<Workload>& workload = resources.workload(request, settings.tp);
  if (!workload) return infeasible_result(request, settings, workload.why());
  const Strategy& strategy = strategy_of(request);
  if (strategy.pipelined) check_cuts(settings, *workload, request);
  Outcome<Planned> planned = make_plan(strategy, {*workload, engine, settings});
  if (!planned) return infeasible_result(request, settings, planned.why());
  // Beside pipelines, a plain --sharding is meant for them.
  if (settings.sharding.value_or(planned->plan.sharding) != planned->plan.sharding &&
      (!pipelined || request.variant.overrides.has("sharding"))) {
    throw InputError(request.place("sharding"),
                     fmt::format("contradicts {}, which has its own; leave it out", strategy.name));
  }
  return training_result(request, std::move(*planned), *workload, engine);
}

/// These options are for the strategies that shard, so it is a mistake only if there is none.
void warn_of_unused_sharding(const std::vector<Result>& results) {
  const auto unused = [&](const char* option, const auto& used) {
    const auto asks = [&](const Result& result) {
      const Request& request = result.request;
      return request.has(option) && !(request.plan && request.place(option).file == *request.plan);
    };
    return std::ranges::any_of(results, asks) && std::ranges::all_of(results, [&](const Result& result) {
             return result.detail && !used(result.request.training);
           });
  };
  if (unused("shard-group", [](const Settings& settings) { return settings.shard_group.has_value(); }))
    warn_once(
        "--shard-group has no effect, since nothing is sharded; add --sharding, or choose a strategy such as hsdp");
  if (unused("sharding-style", [](const Settings& settings) { return settings.sharding == Sharding::gradients; }))
    warn_once("--sharding-style has no effect; it is for zero2 and for --sharding gradients");
}

}  // namespace

const Strategy& strategy_of(const Request& request) {
  return row_named(strategies(), request.variant.strategy, "strategy", {});
}

Result training_result(Request request, Planned planned, const Workload& workload, Engine& engine) {
  Simulation simulation = simulate(model::distinct_tasks(planned.plan, {workload, engine}), engine);
  if (simulation.metrics.seconds == 0)
    throw InputError({workload.name}, "an iteration takes no time; give the layers times or FLOPs");
  TrainingFigures figures = training_figures(planned, workload, engine, simulation.metrics);
  Result result = simulated_result(with_settings(std::move(request), planned.settings),
                                   {&workload, &engine, std::move(simulation), planned.plan.stages,
                                    planned.settings.reserve, std::move(planned.plan)});
  result.training = std::move(figures);
  result.notes = std::move(planned.notes);
  result.runs_in = launch::runs_in(result);
  return result;
}

Result infeasible_result(Request request, const Settings& settings, const Infeasible& why) {
  return {.request = with_settings(std::move(request), settings), .reason = why.reason};
}

std::vector<Result> answer_training(Request request, Resources& resources, const std::string& fallback) {
  static const std::vector<OptionGroup> overridable{workload_options(), platform_options(), degree_options(),
                                                    strategy_options()};
  // Strategies beside a user's own order do the same work on the same GPUs.
  std::vector<Result> results;
  if (std::optional<Result> own = answer_own_order(request, resources)) results.push_back(*std::move(own));

  const std::vector<Request> requests = per_strategy(request, fallback, names_in(strategies()), overridable);
  const bool pipelined = std::ranges::any_of(requests, &Strategy::pipelined, strategy_of);
  for (const Request& one : requests) results.push_back(answer_strategy(one, resources, pipelined));
  warn_of_unused_sharding(results);
  return results;
}

std::vector<Result> answer_run(const Request& request, Resources& resources) {
  return answer_training(request, resources, request.plan || request.schedule ? "" : "1f1b");
}

}  // namespace bubblesim::answer
