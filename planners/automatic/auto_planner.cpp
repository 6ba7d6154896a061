#include "planners/automatic/auto_planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "planners/automatic/arrangement_search.hpp"
#include "planners/model/bounds.hpp"
#include "planners/model/recompute_rule.hpp"
#include "planners/model/replay.hpp"
#include "planners/pipeline/pipeline.hpp"
#include "planners/recompute/adaptive.hpp"
#include "planners/schedule/fixed_orders.hpp"
#include "planners/schedule/order_search.hpp"
#include "sim/core/units.hpp"
#include "sim/cost/unmodelled.hpp"
#include "sim/graph/graph_builder.hpp"
#include "sim/plan/exportable.hpp"

namespace bubblesim::automatic {
namespace {

/// Keeps the best of the plans that it is shown.
class Incumbent {
 public:
  explicit Incumbent(const Job& job) : job_(job) {}

  void enter(Planned planned, const model::Trial& trial) {
    if (best_ && !trial.beats(trial_)) return;
    if (job_.settings.exportable) {
      if (auto reason = plan::why_not_exportable(planned.plan, job_.workload)) return refuse({std::move(*reason)});
    }
    best_ = std::move(planned);
    trial_ = trial;
  }

  /// From now on the leader counts as slower than it is, by this share.
  void handicap(double share) { trial_.seconds *= 1 + share; }

  void refuse(const Infeasible& why) {
    if (why_.reason.empty()) why_ = why;
  }

  /// Infinity until a plan fits.
  double leading_seconds() const { return best_ && trial_.fits() ? trial_.seconds : HUGE_VAL; }

  Outcome<Planned> winner() && {
    if (!best_) return why_;
    return std::move(*best_);
  }

 private:
  const Job& job_;
  std::optional<Planned> best_;
  model::Trial trial_;
  Infeasible why_;
};

/// The job, with what `auto` searches under where the user left the choice.
Job with_own_choices(const Job& job) {
  Job own = job;
  Settings& settings = own.settings;
  if (!settings.skips) settings.skips = SkipRouting::direct;
  if (!settings.sharding)
    settings.sharding = pipeline::may_shard_unasked(settings) ? Sharding::optimizer : Sharding::none;
  if (!settings.recompute) settings.recompute = RecomputeRule::adaptive;
  return own;
}

/// Keeps a stage's backwards whole where splitting them costs more than it gains.
Orders without_costly_splits(const model::ScheduleProblem& problem, Orders orders) {
  const auto costs_time = [](const model::StageWork& stage) { return stage.time.splitting > 0; };
  if (!problem.split || std::ranges::none_of(problem.stages, costs_time)) return orders;
  model::Replay replay(problem);
  double best = replay.run(orders);
  for (int stage = 0; stage < problem.stage_count(); ++stage) {
    Orders joined = orders;
    std::vector<Action>& order = joined[problem.stages[stage].device];
    std::erase_if(order, [&](const Action& a) { return a.stage == stage && a.kind == ActionKind::weight_grad; });
    for (Action& action : order) {
      if (action.stage == stage && action.kind == ActionKind::input_grad) action.kind = ActionKind::backward;
    }
    if (const double seconds = replay.run(joined); seconds <= best) {
      best = seconds;
      orders = std::move(joined);
    }
  }
  return orders;
}

/// Orders the arrangement for all microbatches and simulates it. If the estimate of memory proves too hopeful, it
/// tries again with less room.
void enter_arrangement(const Arrangement& arrangement, const Job& job, const pipeline::Draft& draft,
                       Estimator& estimator, Incumbent& incumbent) {
  model::ScheduleProblem problem = estimator.problem_for(arrangement);
  Planned planned = draft.planned;
  Plan& plan = planned.plan;
  plan.stages = arrangement.stages;
  planned.source = OrderSource::search;
  check_duration(model::schedule_bound(problem));
  // First a little less than would just fit, since another order moves the messages; then one microbatch at a time.
  constexpr double overshoot = 1.5;
  constexpr int attempts = 3;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    std::vector<Orders> seeds = schedule::regular_orders(problem);
    seeds.push_back(schedule::list_schedule(problem, arrangement.policy).orders);
    plan.orders =
        without_costly_splits(problem, schedule::search_orders(problem, std::move(seeds), job.settings.effort).orders);
    planned.settings.in_flight = job.settings.in_flight.value_or(model::peak_in_flight(plan.orders));
    const model::Trial trial = model::follows_memory(planned.settings.recompute)
                                   ? recompute::adapt_recomputation(plan, job, draft.costs)
                                   : model::try_plan(plan, job);
    incumbent.enter(planned, trial);
    if (trial.fits()) break;
    for (int device = 0; device < plan.pp(); ++device) {
      const double peak = cost::activation_peak(problem.activations, plan.orders[device]).bytes;
      if (trial.excess[device] > 0)
        problem.devices[device].bytes = attempt == 0 ? peak - overshoot * trial.excess[device] : 0;
    }
    if (attempt == 1) problem.in_flight = model::most_stages_per_device(problem);
  }
  if (job.settings.sharding || plan.sharding == Sharding::none) return;
  // An all-reduce hides behind the backward, where the all-gather after a sharded step cannot.
  planned.settings.sharding = Sharding::none;
  pipeline::take_sharding(planned);
  incumbent.enter(planned, model::try_plan(plan, job));
}

void enter_rival(const Strategy& rival, Job job, bool chose_recompute, Incumbent& incumbent) {
  job.give_up_seconds.reset();
  if (std::isfinite(incumbent.leading_seconds())) job.give_up_seconds = incumbent.leading_seconds();
  const Settings& s = job.settings;
  constexpr double least_share_of_sketch = 0.9;
  const bool large = model::is_large_pipeline(s.pp, s.cp * s.tp, s.microbatches);
  if (large && rival.sketch && least_share_of_sketch * rival.sketch(job) > incumbent.leading_seconds()) return;
  Outcome<Planned> planned = make_plan(rival, job);
  if (!planned) return incumbent.refuse(planned.why());
  if (!job.settings.uses(Idea::split_backward) && model::splits_backward(planned->plan.orders)) return;
  if (chose_recompute && planned->plan.recompute.empty()) planned->settings.recompute = RecomputeRule::none;
  planned->paper_estimates = false;
  planned->notes.push_back(fmt::format("The best plan found is that of {}.", rival.name));
  const model::Trial trial = model::try_plan(planned->plan, job);
  incumbent.enter(std::move(*planned), trial);
}

/// As the user would run it, and where the user left the choice, with direct skips and with recomputation.
void enter_rival_variants(const Strategy& rival, const Job& job, Incumbent& incumbent) {
  const Settings& settings = job.settings;
  std::vector routings{settings.skips};
  if (pipeline::may_send_skips_directly(job.workload, settings))
    routings.emplace(routings.begin(), SkipRouting::direct);
  // Adaptive recomputation is none wherever that is better.
  const auto rules =
      settings.recompute ? std::vector{*settings.recompute} : std::vector{RecomputeRule::adaptive, RecomputeRule::full};
  Job variant = job;
  for (const std::optional<SkipRouting>& routing : routings) {
    for (const RecomputeRule rule : rules) {
      variant.settings.skips = routing;
      variant.settings.recompute = rule;
      enter_rival(rival, variant, !settings.recompute, incumbent);
    }
  }
}

/// A profiled trace describes a machine on which the plan is about to run. There a search gains less than it promises,
/// since it takes away the slack that hides a slow step (results/slow-link).
double min_lead(const Job& job) {
  constexpr double on_a_profiled_machine = 0.15;
  return job.settings.min_lead.value_or(job.workload.runtime ? on_a_profiled_machine : 0);
}

}  // namespace

double sketch_seconds(const Job& job) {
  if (job.settings.pp > job.workload.layer_count()) return HUGE_VAL;
  const Job own = with_own_choices(job);
  return best_start_seconds(pipeline::Draft(own), {}, job.give_up_seconds.value_or(HUGE_VAL));
}

double recipe_sketch_seconds(Job job, const pipeline::PipelineRecipe& recipe) {
  job.settings.in_flight = job.settings.in_flight.value_or(recipe.in_flight);
  job.settings.without = recipe.split ? std::vector<Idea>{} : std::vector{Idea::split_backward};
  const pipeline::Draft draft(job);
  std::vector<std::vector<Stage>> starts = pipeline::possible_stages(draft, recipe);
  return starts.empty() ? HUGE_VAL : best_start_seconds(draft, std::move(starts), HUGE_VAL);
}

Outcome<Planned> plan_automatically(const Job& job, const std::vector<Strategy>& rivals) {
  const Settings& settings = job.settings;
  if (settings.pp > job.workload.layer_count())
    return partition::too_few_layers(settings.pp, job.workload.layer_count());
  graph::check_task_count(2.0 * settings.pp * settings.microbatches);
  const double bound = model::job_lower_bound(job);
  if (bound > job.give_up_seconds.value_or(HUGE_VAL)) return pipeline::cannot_beat(bound);

  Incumbent incumbent(job);
  const Job own = with_own_choices(job);
  const pipeline::Draft draft(own);
  if (auto fault = cost::unmodelled(draft.planned.plan, model::mesh_of(settings), job.workload, job.engine.platform()))
    return Infeasible{std::move(*fault)};
  Estimator estimator(draft);
  for (const Arrangement& arrangement : search_arrangements(draft, estimator, bound)) {
    enter_arrangement(arrangement, job, draft, estimator, incumbent);
  }
  const double own_seconds = incumbent.leading_seconds();
  incumbent.handicap(min_lead(job));
  const double seconds_to_beat = incumbent.leading_seconds();
  for (const Strategy& rival : rivals) {
    try {
      enter_rival_variants(rival, job, incumbent);
    } catch (const InputError& error) {
      incumbent.refuse({error.what()});  // It needs a route that the platform lacks, or too many tasks.
    }
  }
  const double seconds = incumbent.leading_seconds();
  Outcome<Planned> winner = std::move(incumbent).winner();
  if (own_seconds < seconds && seconds < seconds_to_beat) {
    winner->notes.push_back(
        fmt::format("A plan of auto's own is {} faster in simulation, but a lead below {} is often lost in a real run. "
                    "--min-lead 0 takes it.",
                    format_percent(seconds / own_seconds - 1), format_percent(min_lead(job))));
  }
  return winner;
}

}  // namespace bubblesim::automatic
