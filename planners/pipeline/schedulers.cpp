#include "planners/pipeline/schedulers.hpp"

#include <cmath>

#include "planners/model/replay.hpp"
#include "planners/model/schedule_bounds.hpp"
#include "planners/schedule/fixed_orders.hpp"
#include "planners/schedule/slot_ilp.hpp"
#include "planners/schedule/timed_ilp.hpp"

namespace bubblesim::pipeline {
namespace {

bool fix_orders(Planned& planned, Orders orders, OrderSource source = OrderSource::fixed) {
  planned.source = source;
  planned.plan.orders = std::move(orders);
  return true;
}

/// A node's time grows with the model, so only a user who asks for more nodes gets a larger one.
int most_binaries(const Settings& settings) {
  constexpr double binaries_at_one_node = 15, beyond_glpk = 3000;
  return static_cast<int>(std::min(beyond_glpk, binaries_at_one_node * std::sqrt(settings.solver_nodes)));
}

}  // namespace

bool slot_schedule(Planned& planned, const model::ScheduleProblem& problem) {
  const Settings& settings = planned.settings;
  if (settings.ordering != Ordering::slots) return false;
  model::ScheduleProblem unit{.devices = std::vector<model::DeviceWork>(problem.devices.size()),
                              .microbatches = problem.microbatches,
                              .in_flight = problem.in_flight};
  for (const model::StageWork& stage : problem.stages)
    unit.stages.push_back({.device = stage.device, .time = {.forward = 1, .input_grad = 1}});
  Orders pattern = schedule::no_wait_orders(unit);
  const double slots = model::Replay(unit).run(pattern);
  const double window = slots - unit.chain() - unit.microbatches + 1;
  constexpr int slot_binaries_per_timed = 5;  // Its relaxation is tighter, so it can be larger.
  if (slots <= model::schedule_bound(unit) ||
      static_cast<double>(unit.task_count()) * window > slot_binaries_per_timed * most_binaries(settings)) {
    return fix_orders(planned, std::move(pattern));
  }
  schedule::SlotProblem wave{.stages = unit.stage_count(),
                             .devices = unit.device_count(),
                             .microbatches = unit.microbatches,
                             .horizon = static_cast<int>(slots) - 1,
                             .in_flight = unit.in_flight};
  for (int stage = 0; stage < wave.devices; ++stage) wave.collocated.emplace_back(stage, wave.stages - 1 - stage);
  schedule::SlotSchedule solved = schedule::solve_slots(wave, settings.solver_nodes);
  if (solved.orders.empty()) return fix_orders(planned, std::move(pattern));
  return fix_orders(planned, std::move(solved.orders), OrderSource::ilp);
}

bool gpipe_schedule(Planned& planned, const model::ScheduleProblem& problem) {
  return fix_orders(planned, schedule::gpipe_orders(problem.device_count(), problem.microbatches, problem.in_flight));
}

bool one_f_one_b_schedule(Planned& planned, const model::ScheduleProblem& problem) {
  return fix_orders(planned,
                    schedule::one_f_one_b_orders(problem.device_count(), problem.microbatches, problem.in_flight));
}

bool interleaved_schedule(Planned& planned, const model::ScheduleProblem& problem) {
  const int devices = problem.device_count();
  std::optional<Orders> orders =
      schedule::interleaved_orders(devices, problem.stage_count() / devices, problem.microbatches);
  if (orders && model::peak_in_flight(*orders) <= problem.in_flight) return fix_orders(planned, std::move(*orders));
  planned.notes = {orders ? "PyTorch's interleaved order exceeds --in-flight, so another was searched for."
                          : "PyTorch has no interleaved order for this many microbatches, so one was searched for."};
  return false;
}

Orders searched_interleaved_schedule(const model::ScheduleProblem& problem, double effort) {
  model::ScheduleProblem limited = problem;
  if (limited.in_flight == model::unlimited) limited.in_flight = problem.stage_count() + problem.device_count() - 1;
  return searched_schedule(limited, effort);
}

Orders searched_schedule(const model::ScheduleProblem& problem, double effort) {
  return schedule::search_orders(problem, schedule::regular_orders(problem), effort).orders;
}

void solve_orders(Planned& planned, const model::ScheduleProblem& problem) {
  // The ILP does not know waiting senders.
  if (problem.transfers != Transfers::overlap) return;
  const schedule::TimedOrders found{planned.plan.orders, model::Replay(problem).run(planned.plan.orders)};
  if (found.seconds <= std::max(model::schedule_bound(problem), model::link_bound(problem)) * (1 + 1e-6)) return;
  std::optional<schedule::SolvedSchedule> solved =
      schedule::solve_timed(problem, found, planned.settings.solver_nodes, most_binaries(planned.settings));
  if (!solved) return;
  planned.solver_bound = solved->bound;
  fix_orders(planned, std::move(solved->schedule.orders), OrderSource::ilp);
}

}  // namespace bubblesim::pipeline
