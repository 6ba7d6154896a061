#include "planners/pipeline/pipeline.hpp"

#include <fmt/core.h>

#include <cmath>
#include <span>

#include "planners/model/bounds.hpp"
#include "planners/model/memory_bounds.hpp"
#include "planners/model/recompute_rule.hpp"
#include "planners/model/schedule_bounds.hpp"
#include "planners/pipeline/fitting.hpp"
#include "planners/recompute/fitting_bounds.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/cost/unmodelled.hpp"
#include "sim/graph/graph_builder.hpp"

namespace bubblesim::pipeline {
namespace {

Outcome<std::vector<int>> placement_of(const Job& job, const PipelineRecipe& recipe) {
  const int devices = job.settings.pp;
  const std::int64_t stages = std::int64_t{devices} * recipe.stages_per_device;
  if (stages > job.workload.layer_count()) return partition::too_few_layers(stages, job.workload.layer_count());
  return recipe.waves ? partition::wave_placement(devices, recipe.stages_per_device / 2)
                      : partition::looped_placement(devices, recipe.stages_per_device);
}

Partitions choose_partitions(const Draft& draft, const PipelineRecipe& recipe, const std::vector<int>& devices) {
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
  return std::vector{Partition{settings.cuts}};
}

/// A plan that has its stages, and its orders if they are fixed.
struct Start {
  Planned planned;
  model::ScheduleProblem problem;
  bool searched = false, fallback = false;
  double bound = 0;
};

Start start_from(const Partition& cut, Draft& draft, const PipelineRecipe& recipe, const std::vector<int>& devices,
                 bool bounded) {
  Start start{draft.planned};
  Plan& plan = start.planned.plan;
  plan.stages = partition::stages_from(cut.cuts, devices, draft.job.workload.layer_count());
  if (!cut.note.empty()) start.planned.notes.push_back(cut.note);
  start.fallback = cut.fallback;
  start.problem = model::schedule_problem(plan, draft.costs, recipe.split);
  start.problem.in_flight = draft.job.settings.in_flight.value_or(recipe.in_flight);
  start.searched = !recipe.fixed || !recipe.fixed(start.planned, start.problem);
  if (bounded)
    start.bound = model::less_rounding(recompute::fitting_lower_bound(plan, draft.costs, start.problem), draft.job);
  return start;
}

struct Finished {
  Planned planned;
  std::optional<model::Trial> trial;
};

/// Gives `start` its orders. The plan is simulated only if that could change it, or if it is `compared`.
Finished finish(Start& start, Draft& draft, const PipelineRecipe& recipe, bool compared) {
  const Settings& settings = draft.job.settings;
  check_duration(model::schedule_bound(start.problem));
  if (start.searched) {
    start.planned.plan.orders = recipe.search(start.problem, settings.effort);
    start.planned.source = OrderSource::search;
  }
  if (!compared && !start.searched && !model::follows_memory(settings.recompute)) return {start.planned};
  draft.planned = start.planned;
  model::Trial trial = fit_in_memory(draft, start.problem, start.searched ? recipe.search : nullptr);
  return {std::move(draft.planned), std::move(trial)};
}

/// The solver knows nothing of memory, nor all of the simulation, so its orders are taken only if they are no worse.
void solve(Planned& planned, const model::ScheduleProblem& problem, const Job& job) {
  Planned solved = planned;
  solve_orders(solved, problem);
  planned.solver_bound = solved.solver_bound;
  if (!model::try_plan(planned.plan, job).beats(model::try_plan(solved.plan, job))) planned = std::move(solved);
}

Planned best_finished(std::vector<Start> starts, Draft& draft, const PipelineRecipe& recipe) {
  std::ranges::stable_sort(starts, {}, [](const Start& start) { return std::pair(start.fallback, start.bound); });
  const Start* chosen = &starts.front();
  Finished best = finish(starts.front(), draft, recipe, starts.size() > 1);
  for (Start& start : std::span(starts).subspan(1)) {
    const model::Trial& leading = best.trial.value();
    if (leading.fits() && (start.fallback || start.bound >= leading.seconds)) break;
    Finished next = finish(start, draft, recipe, true);
    if (!next.trial.value().beats(leading) || (start.fallback && !next.trial.value().fits())) continue;
    best = std::move(next);
    chosen = &start;
  }
  Planned& planned = best.planned;
  if (recipe.solved && chosen->searched && planned.plan == chosen->planned.plan)
    solve(planned, chosen->problem, draft.job);
  const int limit = chosen->problem.in_flight;
  planned.settings.in_flight = limit == model::unlimited ? model::peak_in_flight(planned.plan.orders) : limit;
  return std::move(planned);
}

}  // namespace

Infeasible cannot_beat(double bound) {
  if (std::isinf(bound)) return {"it would not fit in memory", true, bound};
  return {fmt::format("it would take at least {}, which is slower than a plan already found", format_seconds(bound)),
          true, bound};
}

Outcome<Planned> plan_pipeline(const Job& job, const PipelineRecipe& recipe) {
  const Outcome<std::vector<int>> devices = placement_of(job, recipe);
  return devices ? plan_pipeline(job, recipe, *devices) : devices.why();
}

std::vector<std::vector<Stage>> possible_stages(const Draft& draft, const PipelineRecipe& recipe) {
  const Outcome<std::vector<int>> devices = placement_of(draft.job, recipe);
  const Partitions partitions = devices ? choose_partitions(draft, recipe, *devices) : devices.why();
  if (!partitions) return {};
  return transformed(*partitions, [&](const Partition& cut) {
    return partition::stages_from(cut.cuts, *devices, draft.job.workload.layer_count());
  });
}

Outcome<Planned> plan_pipeline(const Job& job, const PipelineRecipe& recipe, const std::vector<int>& devices) {
  const Settings& asked = job.settings;
  graph::check_task_count((recipe.split ? 3.0 : 2.0) * static_cast<double>(devices.size()) * asked.microbatches);
  Draft draft(job);
  if (auto fault = cost::unmodelled(draft.planned.plan, model::mesh_of(asked), job.workload, job.engine.platform()))
    return Infeasible{std::move(*fault)};
  if (job.give_up_seconds && model::job_least_excess(job) > 0) return cannot_beat(HUGE_VAL);
  if (job.give_up_seconds && recipe.uncut_bound) {
    const double bound = model::less_rounding(recipe.uncut_bound(draft.planned.plan, draft.costs), job);
    if (bound > *job.give_up_seconds) return cannot_beat(bound);
  }
  const Partitions partitions = choose_partitions(draft, recipe, devices);
  if (!partitions) return partitions.why();
  int least = 0;
  for (int device = 0; device < asked.pp; ++device)
    least = std::max(least, static_cast<int>(std::ranges::count(devices, device)));
  if (asked.in_flight.value_or(recipe.in_flight) < least) {
    return Infeasible{fmt::format(
        "a GPU holds {0} stages, so one microbatch alone has {0} forwards in flight; use --in-flight {0} or more",
        least)};
  }
  const bool bounded = job.give_up_seconds || partitions->size() > 1;
  std::vector<Start> starts =
      transformed(*partitions, [&](const Partition& cut) { return start_from(cut, draft, recipe, devices, bounded); });
  const double bound = std::ranges::min_element(starts, {}, &Start::bound)->bound;
  if (bound > job.give_up_seconds.value_or(HUGE_VAL)) return cannot_beat(bound);
  return best_finished(std::move(starts), draft, recipe);
}

}  // namespace bubblesim::pipeline
