#include <gmock/gmock.h>

#include <cmath>

#include "planners/model/assessment.hpp"
#include "planners/model/replay.hpp"
#include "planners/model/schedule_bounds.hpp"
#include "planners/schedule/fixed_orders.hpp"
#include "planners/schedule/slot_ilp.hpp"
#include "planners/schedule/timed_ilp.hpp"
#include "sim/core/text.hpp"
#include "sim/plan/check.hpp"
#include "tests/planners/cases.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim::testing {
namespace {

std::string order_text(const std::string& strategy, int device) {
  const Workload workload = chain(std::vector(8, 0.01));
  Engine engine(switched(4));
  const Outcome<Planned> planned = plan_named(strategy, {workload, engine, {.pp = 4, .microbatches = 8}});
  std::vector<std::string> cells;
  for (const Action& action : planned->plan.orders[device]) cells.push_back(action_text(action));
  return join(cells, " ");
}

// From torch.distributed.pipelining 2.13, for 4 ranks and 8 microbatches.
TEST(Orders, EqualPyTorchs) {
  EXPECT_EQ(order_text("gpipe", 2), "2F0 2F1 2F2 2F3 2F4 2F5 2F6 2F7 2B0 2B1 2B2 2B3 2B4 2B5 2B6 2B7");
  EXPECT_EQ(order_text("1f1b", 0), "0F0 0F1 0F2 0F3 0B0 0F4 0B1 0F5 0B2 0F6 0B3 0F7 0B4 0B5 0B6 0B7");
  EXPECT_EQ(order_text("1f1b", 2), "2F0 2F1 2B0 2F2 2B1 2F3 2B2 2F4 2B3 2F5 2B4 2F6 2B5 2F7 2B6 2B7");
  EXPECT_EQ(order_text("interleaved", 0),
            "0F0 0F1 0F2 0F3 4F0 4F1 4F2 4F3 0F4 0F5 0F6 4B0 0F7 4B1 4F4 4B2 4F5 4B3 4F6 0B0 4F7 0B1 0B2 0B3 "
            "4B4 4B5 4B6 4B7 0B4 0B5 0B6 0B7");
  EXPECT_EQ(order_text("interleaved", 3),
            "3F0 3F1 3F2 3F3 7F0 7B0 7F1 7B1 7F2 7B2 7F3 7B3 3F4 3B0 3F5 3B1 3F6 3B2 3F7 3B3 7F4 7B4 7F5 7B5 "
            "7F6 7B6 7F7 7B7 3B4 3B5 3B6 3B7");
}

// The makespans of sail-sg/zero-bubble-pipeline-parallelism's schedulers for these stages, in milliseconds.
TEST(Orders, ZeroBubbleIsNoSlowerThanItsAuthors) {
  struct Case {
    std::string strategy;
    int microbatches, latency, in_flight, makespan;
  };
  const std::vector<Timing> stages{{.forward = 0.010, .backward = 0.020, .weight_grad = 0.008},
                                   {.forward = 0.014, .backward = 0.028, .weight_grad = 0.013},
                                   {.forward = 0.008, .backward = 0.016, .weight_grad = 0.007},
                                   {.forward = 0.012, .backward = 0.024, .weight_grad = 0.010}};
  const std::vector<Case> peers{
      {.strategy = "zero-bubble", .microbatches = 8, .latency = 3, .in_flight = 5, .makespan = 376},
      {.strategy = "zero-bubble", .microbatches = 8, .latency = 3, .in_flight = 8, .makespan = 358},
      {.strategy = "zero-bubble", .microbatches = 12, .latency = 25, .in_flight = 4, .makespan = 932},
      {.strategy = "zbv", .microbatches = 8, .latency = 3, .in_flight = 8, .makespan = 685},
      {.strategy = "zbv", .microbatches = 8, .latency = 3, .in_flight = 6, .makespan = 736}};
  for (const Case& peer : peers) {
    Workload workload = chain(std::vector(peer.strategy == "zbv" ? 8 : 4, 0.0));
    for (int layer = 0; layer < workload.layer_count(); ++layer)
      workload.layers[layer].timings = {stages[std::min(layer, 7 - layer)]};
    Engine engine(switched(4, {.latency = 1e-3 * peer.latency}));
    const Job job{workload, engine, {.pp = 4, .microbatches = peer.microbatches, .in_flight = peer.in_flight}};
    EXPECT_LE(seconds_of(peer.strategy, job), 1e-3 * peer.makespan + 1e-9) << peer.makespan;
  }
}

/// Tries every order in which the passes can take their microbatches in turn, starting each as early as it can.
class Exhaustive {
 public:
  explicit Exhaustive(const model::ScheduleProblem& problem)
      : problem_(problem),
        passes_(model::passes_of(problem)),
        ends_(passes_.size()),
        free_(problem.devices.size()),
        held_(problem.devices.size()) {
    extend(0, -1, problem.task_count());
  }
  double best() const { return best_; }

 private:
  /// Actions are added by ascending start and device, so that each schedule comes up once.
  void extend(double last_start, int last_device, std::int64_t left) {
    const double end = *std::max_element(free_.begin(), free_.end());
    if (left == 0) best_ = std::min(best_, end);
    for (int p = 0; p < std::ssize(passes_) && end < best_; ++p) {
      const model::Pass& pass = passes_[p];
      const std::size_t microbatch = ends_[p].size();
      const int change = pass.kind == ActionKind::forward ? 1 : -static_cast<int>(pass.releases());
      if (std::ssize(ends_[p]) == problem_.microbatches || held_[pass.device] + change > problem_.in_flight) continue;
      if (pass.before >= 0 && ends_[pass.before].size() <= microbatch) continue;
      double start = std::max(free_[pass.device], pass.before < 0 ? 0 : ends_[pass.before][microbatch]);
      for (const model::Delivery& sent : problem_.deliveries) {
        if (sent.to == p) start = std::max(start, ends_[sent.from][microbatch] + sent.latency);
      }
      if (std::pair(start, pass.device) <= std::pair(last_start, last_device)) continue;
      const double was_free = std::exchange(free_[pass.device], start + pass.seconds);
      ends_[p].push_back(start + pass.seconds);
      held_[pass.device] += change;
      extend(start, pass.device, left - 1);
      held_[pass.device] -= change;
      ends_[p].pop_back();
      free_[pass.device] = was_free;
    }
  }

  const model::ScheduleProblem& problem_;
  std::vector<model::Pass> passes_;
  std::vector<std::vector<double>> ends_;
  std::vector<double> free_;
  std::vector<int> held_;
  double best_ = HUGE_VAL;
};

constexpr int ample_nodes = 100'000, ample_binaries = 1000;

struct UnitPipeline {
  std::vector<int> placement;
  int devices = 2;
  int microbatches = 0;
};

/// Every pass takes one second.
model::ScheduleProblem unit_problem(const UnitPipeline& pipeline) {
  const auto& [placement, devices, microbatches] = pipeline;
  model::ScheduleProblem problem{.activations = std::vector<cost::StageActivations>(placement.size()),
                                 .devices = std::vector<model::DeviceWork>(devices),
                                 .microbatches = microbatches};
  for (int device : placement) problem.stages.push_back({device, {.forward = 1, .input_grad = 1}});
  return problem;
}

// The optima are those of PULSE (Sun et al., arXiv 2606.19163). The solver gets a loose horizon and no incumbent.
TEST(Ilp, FindsThePapersSlotOptimaUnaided) {
  const schedule::SlotSchedule straight =
      schedule::solve_slots({.stages = 4, .devices = 4, .microbatches = 4, .horizon = 16}, ample_nodes);
  EXPECT_EQ(straight.status, schedule::SolverStatus::optimal);
  EXPECT_EQ(straight.slots, 14);
  const schedule::SlotSchedule wave = schedule::solve_slots(
      {.stages = 8, .devices = 4, .microbatches = 4, .collocated = {{0, 7}, {1, 6}, {2, 5}, {3, 4}}, .horizon = 23},
      ample_nodes);
  EXPECT_EQ(wave.status, schedule::SolverStatus::optimal);
  ASSERT_EQ(wave.slots, 22);
  EXPECT_THAT(wave.placement, ::testing::ElementsAre(0, 1, 2, 3, 3, 2, 1, 0));
  const model::ScheduleProblem problem = unit_problem({.placement = wave.placement, .devices = 4, .microbatches = 4});
  EXPECT_EQ(model::Replay(problem).run(wave.orders), 22);
  EXPECT_EQ(model::Replay(problem).run(schedule::no_wait_orders(problem)), 22);
  EXPECT_EQ(schedule::solve_slots({.stages = 4, .devices = 4, .microbatches = 4, .horizon = 13}, ample_nodes).status,
            schedule::SolverStatus::infeasible);
}

TEST(Ilp, SlotsEqualBruteForceOverPlacementsAndOrders) {
  for_all({.cases = 10}, [&] {
    schedule::SlotProblem slots{.stages = draw(3, 4), .devices = 2, .microbatches = 2, .in_flight = draw(2, 4)};
    slots.collocated = {{draw(0, slots.stages - 1), draw(0, slots.stages - 1)}};
    slots.horizon = 4 * slots.stages;
    double best = HUGE_VAL;
    for (int mask = 0; mask < 1 << slots.stages; mask += 2) {
      std::vector<int> placement(slots.stages);
      for (int stage = 0; stage < slots.stages; ++stage) placement[stage] = mask >> stage & 1;
      model::ScheduleProblem problem = unit_problem({.placement = placement, .microbatches = slots.microbatches});
      problem.in_flight = slots.in_flight;
      if (placement[slots.collocated[0].first] == placement[slots.collocated[0].second])
        best = std::min(best, Exhaustive(problem).best());
    }
    const schedule::SlotSchedule solved = schedule::solve_slots(slots, ample_nodes);
    ASSERT_EQ(solved.status, schedule::SolverStatus::optimal);
    EXPECT_EQ(solved.slots, best);
    EXPECT_LE(model::peak_in_flight(solved.orders), slots.in_flight);
  });
}

TEST(Ilp, RealDurationsEqualBruteForce) {
  int improved = 0, unproved = 0;
  for_all({.cases = 30}, [&] {
    const bool split = one_in(3);
    model::ScheduleProblem problem = split ? unit_problem({.placement = {0, 1}, .microbatches = 3})
                                           : unit_problem({.placement = {0, 1, 1, 0}, .microbatches = draw(2, 3)});
    problem.split = split;
    problem.in_flight = draw(2, 4);
    for (model::StageWork& stage : problem.stages)
      stage.time = {.forward = 1.0 * draw(1, 9), .input_grad = 1.0 * draw(1, 9), .weight_grad = 1.0 * draw(1, 9)};
    const std::vector<model::Pass> passes = model::passes_of(problem);
    for (int pass = 0; pass + 1 < problem.chain(); ++pass) {
      if (passes[pass].device != passes[pass + 1].device)
        problem.deliveries.push_back({.from = pass, .to = pass + 1, .latency = 1.0 * draw(0, 3)});
    }
    const double best = Exhaustive(problem).best();
    schedule::TimedOrders poor{schedule::list_schedule(problem, {.spacing = 100, .patience = 1}).orders};
    poor.seconds = model::Replay(problem).run(poor.orders);
    const schedule::SolvedSchedule solved =
        schedule::solve_timed(problem, poor, ample_nodes, ample_binaries).value_or(schedule::SolvedSchedule{});
    EXPECT_EQ(solved.schedule.seconds, best);
    EXPECT_NEAR(solved.bound, best, 1e-4);
    EXPECT_LE(schedule_bound(problem), best);
    EXPECT_LE(schedule::search_orders(problem, /*seeds=*/{}, /*effort=*/1).seconds, 1.02 * best);
    if (const std::optional<schedule::SolvedSchedule> early =
            schedule::solve_timed(problem, poor, /*nodes=*/1, ample_binaries)) {
      EXPECT_LE(early->bound, best + 1e-4);
      unproved += early->bound < early->schedule.seconds - 1e-4 ? 1 : 0;
    }
    improved += poor.seconds > best ? 1 : 0;
  });
  EXPECT_GT(improved, 5);
  EXPECT_GT(unproved, 5);
}

TEST(Pulse, TheWaveTakesThePapersTime) {
  const Workload workload = unet({.layers = 8, .forward_seconds = 1});
  Engine engine(switched(4));
  Job job{workload, engine, {.pp = 4, .microbatches = 4, .ordering = Ordering::slots}};
  const model::JobCosts costs(workload, engine, job.settings);
  EXPECT_DOUBLE_EQ(seconds_of("pulse", job), 10 * 4 - 4);
  EXPECT_DOUBLE_EQ(paper_estimates(plan_named("pulse", job)->plan, costs).seconds, 10 * 4 - 4);

  // The innermost device cannot start its 16 of backward before 14, and 6 more follow them.
  job.settings.ordering = Ordering::timed;
  EXPECT_DOUBLE_EQ(seconds_of("pulse", job), 36);
  EXPECT_EQ(schedule_quality(*plan_named("pulse", job), costs, 36).grade, model::Grade::optimal);
  job.settings.transfers = Transfers::rendezvous;
  EXPECT_LE(seconds_of("pulse", job), 36);
}

TEST(Pulse, NoGradeOrGapClaimsTooMuch) {
  Engine engine(switched(2));
  std::map<model::Grade, int> seen;
  for_all({.cases = 40}, [&] {
    std::vector<double> seconds(4);
    for (double& each : seconds) each = draw(1, 9);
    const Workload workload = chain(seconds);
    const Ordering ordering = draw_from(orderings).value;
    const Job job{workload,
                  engine,
                  {.pp = 2,
                   .microbatches = 3,
                   .in_flight = 3,
                   .ordering = ordering,
                   .solver_nodes = ordering == Ordering::slots ? 0 : 100}};
    const model::JobCosts costs(workload, engine, job.settings);
    const Planned planned = *plan_named("pulse", job);
    model::ScheduleProblem problem = model::schedule_problem(planned.plan, costs, false);
    problem.in_flight = 3;
    const model::ScheduleQuality quality = model::schedule_quality(planned, costs, seconds_of("pulse", job));
    EXPECT_LE(seconds_of("pulse", job) * (1 - quality.gap), Exhaustive(problem).best() + 1e-4);
    ++seen[quality.grade];
  });
  EXPECT_GT(seen[model::Grade::optimal], 10);
  EXPECT_GT(seen[model::Grade::heuristic], 10);
}

}  // namespace
}  // namespace bubblesim::testing
