#include "planners/pipeline/schedulers.hpp"

#include <cmath>

#include "planners/model/replay.hpp"
#include "planners/model/schedule_bounds.hpp"
#include "planners/schedule/fixed_orders.hpp"
#include "planners/schedule/slot_ilp.hpp"
#include "planners/schedule/timed_ilp.hpp"

namespace bubblesim::pipeline {
namespace {

Orders taken_from(OrderSource source, Draft& draft, Orders orders) {
  draft.planned.source = source;
  return orders;
}

/// A node's time grows with the model, so only a user who asks for more nodes gets a larger one.
int most_binaries(const Settings& settings) {
  constexpr double binaries_at_one_node = 15, beyond_glpk = 3000;
  return static_cast<int>(std::min(beyond_glpk, binaries_at_one_node * std::sqrt(settings.solver_nodes)));
}

/// The pattern, unless the paper's ILP finds an order of fewer slots.
Orders slot_schedule(Draft& draft, const model::ScheduleProblem& problem) {
  model::ScheduleProblem unit{.devices = std::vector<model::DeviceWork>(problem.devices.size()),
                              .microbatches = problem.microbatches,
                              .in_flight = problem.in_flight};
  for (const model::StageWork& stage : problem.stages)
    unit.stages.push_back({.device = stage.device, .time = {.forward = 1, .input_grad = 1}});
  Orders pattern = schedule::no_wait_orders(unit);
  const double slots = model::Replay(unit).run(pattern);
  const double window = slots - unit.chain() - unit.microbatches + 1;
  const Settings& settings = draft.job.settings;
  constexpr int slot_binaries_per_timed = 5;  // Its relaxation is tighter, so it can be larger.
  if (slots <= model::schedule_bound(unit) ||
      static_cast<double>(unit.task_count()) * window > slot_binaries_per_timed * most_binaries(settings)) {
    return taken_from(OrderSource::fixed, draft, std::move(pattern));
  }
  schedule::SlotProblem wave{.stages = unit.stage_count(),
                             .devices = unit.device_count(),
                             .microbatches = unit.microbatches,
                             .horizon = static_cast<int>(slots) - 1,
                             .in_flight = unit.in_flight};
  for (int stage = 0; stage < wave.devices; ++stage) wave.collocated.emplace_back(stage, wave.stages - 1 - stage);
  schedule::SlotSchedule solved = schedule::solve_slots(wave, settings.solver_nodes);
  if (solved.orders.empty()) return taken_from(OrderSource::fixed, draft, std::move(pattern));
  return taken_from(OrderSource::ilp, draft, std::move(solved.orders));
}

}  // namespace

Orders gpipe_schedule(Draft& draft, const model::ScheduleProblem& problem) {
  return taken_from(OrderSource::fixed, draft,
                    schedule::gpipe_orders(problem.device_count(), problem.microbatches, problem.in_flight));
}

Orders one_f_one_b_schedule(Draft& draft, const model::ScheduleProblem& problem) {
  return taken_from(OrderSource::fixed, draft,
                    schedule::one_f_one_b_orders(problem.device_count(), problem.microbatches, problem.in_flight));
}

Orders interleaved_schedule(Draft& draft, const model::ScheduleProblem& problem) {
  const int devices = problem.device_count();
  const int chunks = problem.stage_count() / devices;
  std::optional<Orders> orders = schedule::interleaved_orders(devices, chunks, problem.microbatches);
  if (orders && model::peak_in_flight(*orders) <= problem.in_flight)
    return taken_from(OrderSource::fixed, draft, std::move(*orders));
  draft.planned.notes = {orders
                             ? "PyTorch's interleaved order exceeds --in-flight, so another was searched for."
                             : "PyTorch has no interleaved order for this many microbatches, so one was searched for."};
  model::ScheduleProblem limited = problem;
  if (limited.in_flight == model::unlimited) limited.in_flight = (chunks + 1) * devices - 1;
  return searched_schedule(draft, limited);
}

Orders searched_schedule(Draft& draft, const model::ScheduleProblem& problem) {
  return taken_from(
      OrderSource::search, draft,
      schedule::search_orders(problem, schedule::regular_orders(problem), draft.job.settings.effort).orders);
}

Orders solved_wave_schedule(Draft& draft, const model::ScheduleProblem& problem) {
  const Settings& settings = draft.job.settings;
  if (settings.ordering == Ordering::slots) return slot_schedule(draft, problem);
  schedule::TimedOrders found = schedule::search_orders(problem, schedule::regular_orders(problem), settings.effort);
  // The ILP knows neither waiting senders nor bytes.
  const bool open = found.seconds > std::max(model::schedule_bound(problem), model::link_bound(problem)) * (1 + 1e-6) &&
                    problem.transfers == Transfers::overlap && std::isinf(problem.devices.front().bytes);
  std::optional<schedule::SolvedSchedule> solved =
      open ? schedule::solve_timed(problem, found, settings.solver_nodes, most_binaries(settings)) : std::nullopt;
  if (!solved) return taken_from(OrderSource::search, draft, std::move(found.orders));
  draft.planned.solver_bound = solved->bound;
  return taken_from(OrderSource::ilp, draft, std::move(solved->schedule.orders));
}

}  // namespace bubblesim::pipeline
