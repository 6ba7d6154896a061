#include "planners/pipeline/fitting.hpp"

#include <cmath>

#include "planners/model/bounds.hpp"
#include "planners/model/memory_bounds.hpp"
#include "planners/model/recompute_rule.hpp"
#include "planners/model/schedule_bounds.hpp"
#include "planners/recompute/adaptive.hpp"
#include "planners/recompute/fitting_bounds.hpp"
#include "planners/schedule/fixed_orders.hpp"

namespace bubblesim::pipeline {
namespace {

struct Attempt {
  Planned planned;
  model::Trial trial;
};

class Fitting {
 public:
  Fitting(const Draft& draft, const model::ScheduleProblem& problem, const Scheduler& search)
      : draft_(draft),
        problem_(problem),
        search_(search),
        first_{draft.planned, model::try_unless_too_large(draft.planned.plan, draft.job, draft.costs)},
        best_(first_) {}

  Attempt best() && {
    if (first_.trial.fits()) return std::move(best_);
    const std::optional<RecomputeRule> rule = draft_.job.settings.recompute;
    if (model::follows_memory(rule)) {
      best_.trial = recompute::adapt_recomputation(best_.planned.plan, draft_.job, draft_.costs);
      if (!search_) return std::move(best_);
      search_again();
      if (!best_.trial.fits()) hold_less(Attempt(best_), /*adapting=*/true);
    }
    // `blocks` keeps its headroom.
    const bool may_hold_less = search_ && rule != RecomputeRule::blocks && !draft_.job.settings.as_published;
    if (may_hold_less && could_gain_by_holding_less()) hold_less(first_, /*adapting=*/false);
    return std::move(best_);
  }

 private:
  model::ScheduleProblem problem_of(const Plan& plan) const {
    model::ScheduleProblem problem = model::schedule_problem(plan, draft_.costs, problem_.split);
    problem.in_flight = problem_.in_flight;
    return problem;
  }

  Attempt ordered_for(const model::ScheduleProblem& problem, bool adapting) const {
    Attempt attempt{draft_.planned};
    Plan& plan = attempt.planned.plan;
    plan.orders = search_(problem, draft_.job.settings.effort);
    attempt.trial = adapting ? recompute::adapt_recomputation(plan, draft_.job, draft_.costs)
                             : model::try_unless_too_large(plan, draft_.job, draft_.costs);
    return attempt;
  }

  /// Recomputation changes times and what is worth holding.
  void search_again() {
    Attempt start = best_;
    Plan& plan = start.planned.plan;
    if (problem_.split) {
      // Weight gradients that are put off hold all that was recomputed, so start from an order that puts off none.
      plan.orders = schedule::regular_orders(problem_).front();
      start.trial = recompute::adapt_recomputation(plan, draft_.job, draft_.costs);
    }
    model::ScheduleProblem problem = problem_of(plan);
    recompute::set_room_from(start.trial, plan, problem);
    if (Attempt second = ordered_for(problem, /*adapting=*/true); second.trial.beats(best_.trial))
      best_ = std::move(second);
  }

  bool could_gain_by_holding_less() const {
    Job plain = draft_.job;
    if (model::follows_memory(plain.settings.recompute)) plain.settings.recompute = RecomputeRule::none;
    Plan stages = first_.planned.plan;
    stages.orders.clear();
    const double bound =
        model::less_rounding(recompute::fitting_lower_bound(stages, model::JobCosts(plain), problem_), plain);
    return bound < (best_.trial.fits() ? best_.trial.seconds : HUGE_VAL);
  }

  /// True if it fits.
  bool enter(const Attempt& attempt) {
    if (!attempt.trial.fits() || !attempt.trial.beats(best_.trial)) return attempt.trial.fits();
    best_ = attempt;
    best_.planned.notes.emplace_back("The fastest order found does not fit, so this one holds fewer activations.");
    return true;
  }

  /// Finds the most forwards in flight that fit, and then tries one more on the devices that have room for it.
  void hold_less(const Attempt& start, bool adapting) {
    model::ScheduleProblem problem = problem_of(start.planned.plan);
    Attempt miss = start;
    const auto fits_with = [&](int in_flight) {
      problem.in_flight = in_flight;
      Attempt attempt = ordered_for(problem, adapting);
      if (enter(attempt)) return true;
      miss = std::move(attempt);
      return false;
    };
    const auto too_slow = [&](int in_flight) {
      problem.in_flight = in_flight;
      return best_.trial.fits() && model::schedule_bound(problem) >= best_.trial.seconds;
    };
    const int least = model::most_stages_per_device(problem);
    int fitting = least, too_many = model::peak_in_flight(start.planned.plan.orders);
    while (fitting < too_many && too_slow(fitting)) ++fitting;
    if (fitting == too_many && fitting > least) return;
    if (!fits_with(fitting)) {
      if (fitting == least) return;
      too_many = fitting;
    }
    while (fitting + 1 < too_many) {
      const int middle = (fitting + too_many) / 2;
      (fits_with(middle) ? fitting : too_many) = middle;
    }
    problem.in_flight = problem_.in_flight;
    limit_bytes(problem, miss, adapting);
  }

  /// Takes from each device's room a multiple of the excess that `miss` has there, and closes in on the least that
  /// fits.
  void limit_bytes(model::ScheduleProblem problem, const Attempt& miss, bool adapting) {
    constexpr int small_problem_tasks = 600;
    const int tries = problem.task_count() <= small_problem_tasks ? 5 : 2;
    double too_little = 0, enough = HUGE_VAL;
    for (int attempt = 0; attempt < tries; ++attempt) {
      const double multiple = std::isinf(enough) ? std::max(1.0, 2 * too_little) : (too_little + enough) / 2;
      model::Trial stricter = miss.trial;
      for (double& excess : stricter.excess) excess *= excess > 0 ? multiple : 1;
      recompute::set_room_from(stricter, miss.planned.plan, problem);
      (enter(ordered_for(problem, adapting)) ? enough : too_little) = multiple;
    }
  }

  const Draft& draft_;
  const model::ScheduleProblem& problem_;
  const Scheduler& search_;
  Attempt first_, best_;
};

}  // namespace

model::Trial fit_in_memory(Draft& draft, const model::ScheduleProblem& problem, const Scheduler& search) {
  Attempt best = Fitting(draft, problem, search).best();
  draft.planned = std::move(best.planned);
  return std::move(best.trial);
}

}  // namespace bubblesim::pipeline
