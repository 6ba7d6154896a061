#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "planners/model/assessment.hpp"
#include "planners/model/bounds.hpp"
#include "planners/model/memory_bounds.hpp"
#include "planners/model/problem.hpp"
#include "planners/model/trial.hpp"
#include "planners/partition/cuts.hpp"
#include "sim/plan/check.hpp"
#include "sim/plan/exportable.hpp"
#include "sim/simulate.hpp"
#include "tests/planners/cases.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim::testing {
namespace {

Settings draw_settings() {
  Settings settings{.pp = draw(1, 4),
                    .dp = draw(1, 2),
                    .microbatch_size = draw(1, 2),
                    .layout = draw_from(layouts).value,
                    .transfers = draw_from(transfer_rules).value,
                    .chunks = draw(1, 3),
                    .waves = draw(1, 2),
                    .solver_nodes = 3,
                    .effort = 0.01};
  settings.microbatches = one_in(2) ? settings.pp * draw(1, 3) : draw(1, 9);
  if (!one_in(4)) settings.skips = draw_from(skip_routings).value;
  if (one_in(3)) settings.sharding = draw_from(shardings).value;
  if (one_in(2)) settings.recompute = draw_from(recompute_rules).value;
  if (one_in(3)) settings.partition = draw_from(partition_rules).value;
  if (one_in(3)) settings.in_flight = draw(1, 8);
  if (one_in(4)) settings.ordering = Ordering::slots;
  if (settings.pp <= 2 && one_in(3)) settings.dp = 4;
  if (one_in(3)) settings.shard_group = draw(1, 2);
  if (one_in(3)) settings.sharding_style = draw_from(sharding_styles).value;
  return settings;
}

/// The bytes per sample that cross between devices, from the rules alone.
double expected_bytes(const Workload& workload, const Plan& plan) {
  const auto hops = [&](int from, int to) {
    int count = 0;
    for (int layer = from; layer < to; ++layer) count += plan.device_of(layer) != plan.device_of(layer + 1) ? 1 : 0;
    return count;
  };
  double bytes = 0;
  for (int layer = 0; layer + 1 < workload.layer_count(); ++layer)
    bytes += 2 * workload.layers[layer].output_bytes * hops(layer, layer + 1);
  for (const Edge& edge : workload.edges) {
    std::set<int> devices{plan.device_of(edge.from)};
    for (int user : edge.to) devices.insert(plan.device_of(user));
    const bool stays = edge.kind == EdgeKind::skip && devices.size() == 1 && plan.skips != SkipRouting::stack;
    const int trips = plan.skips == SkipRouting::direct ? static_cast<int>(devices.size()) - 1
                      : stays                           ? 0
                                                        : hops(edge.from, edge.to.back());
    bytes += trips * edge.bytes * (edge.gradient ? 2 : 1) * (edge.kind == EdgeKind::conditioning ? plan.cp : 1);
  }
  return bytes;
}

/// Every pass ran on every replica, and no earlier than the one that it follows ended.
void expect_actions_in_order(const Plan& plan, const Simulation& simulation) {
  const int count = plan.stage_count();
  std::map<std::tuple<int, int, int>, std::pair<Nanoseconds, Nanoseconds>> spans;  // By replica, microbatch and pass.
  for (TaskId id = 0; id < simulation.graph.task_count(); ++id) {
    const Task& task = simulation.graph.tasks[id];
    const auto [role, stage, microbatch] = task.label;
    if (task.kind != TaskKind::compute || role > Role::weight_grad) continue;
    const int pass = role == Role::forward       ? stage
                     : role == Role::weight_grad ? 2 * count + stage
                                                 : 2 * count - 1 - stage;
    const Timeline::Span& span = simulation.timeline.spans[id];
    spans.try_emplace({simulation.graph.workers[task.owner].replica, microbatch, pass}, span.start, 0)
        .first->second.second = span.end;
  }
  std::ptrdiff_t split = 0;
  for (const std::vector<Action>& order : plan.orders)
    split += std::ranges::count(order, ActionKind::input_grad, &Action::kind);
  ASSERT_EQ(std::ssize(spans), plan.dp * (2 * plan.microbatches * count + split));
  for (const auto& [key, span] : spans) {
    const auto [replica, microbatch, pass] = key;
    if (pass == 0) continue;
    ASSERT_GE(span.first, spans.at({replica, microbatch, pass < 2 * count ? pass - 1 : 4 * count - 1 - pass}).second);
  }
}

/// Returns the iteration's seconds if the plan fits, and infinity if not.
double check_planned(const Planned& planned, const Job& job) {
  const Plan& plan = planned.plan;
  const auto fault = check_plan(plan, job.workload, job.engine.platform());
  EXPECT_FALSE(fault) << fault.value_or(PlanFault{}).message;
  EXPECT_EQ(plan.global_batch(), job.settings.dp * job.settings.microbatches * job.settings.microbatch_size);
  EXPECT_EQ(plan.pp() * plan.dp, job.settings.pp * job.settings.dp);
  EXPECT_LE(model::peak_in_flight(plan.orders), job.settings.in_flight.value_or(model::unlimited));
  EXPECT_EQ(plan.skips, job.settings.skips.value_or(plan.skips));

  const Simulation simulation = simulate(plan, job.workload, job.engine);
  const Metrics& metrics = simulation.metrics;
  expect_actions_in_order(plan, simulation);
  EXPECT_EQ(metrics.traffic.total(), expected_bytes(job.workload, plan) * static_cast<double>(plan.global_batch()));
  const Job resolved{job.workload, job.engine, planned.settings};
  EXPECT_GE(metrics.seconds, model::job_lower_bound(resolved));
  const model::JobCosts costs(job.workload, job.engine, planned.settings);
  EXPECT_GE(metrics.seconds, model::less_rounding(stages_lower_bound(plan, costs, model::splits_backward(plan.orders),
                                                                     model::peak_in_flight(plan.orders)),
                                                  resolved));

  bool fits = true;
  for (const std::vector<MemoryLevel>& curve : memory_curves(simulation.graph, simulation.timeline)) {
    for (const MemoryLevel& level : curve)
      fits = fits && level.total <= 0.98 * job.engine.platform().profile(0).memory_bytes;
  }
  const model::Trial trial = model::try_plan(plan, job);
  EXPECT_EQ(trial.fits(), fits);
  EXPECT_LE(model::job_least_excess(resolved), trial.worst_excess());
  EXPECT_LE(model::plan_least_excess(plan, resolved), trial.worst_excess());
  return fits ? metrics.seconds : HUGE_VAL;
}

/// Counts, in `fitting`, the strategies whose plan fits.
void check_every_strategy(const Job& job, std::map<std::string, int>& fitting) {
  const bool with_give_up = one_in(3);
  double best_named = HUGE_VAL;
  double automatic = HUGE_VAL;
  for (const Strategy& strategy : strategies()) {
    SCOPED_TRACE(strategy.name);
    const Outcome<Planned> planned = make_plan(strategy, job);
    EXPECT_EQ(planned.why().reason.empty(), static_cast<bool>(planned));
    const double seconds = planned ? check_planned(*planned, job) : HUGE_VAL;
    fitting[strategy.name] += seconds < HUGE_VAL ? 1 : 0;
    if (strategy.name == "auto") automatic = seconds;
    if (strategy.name != "auto" && strategy.pipelined) best_named = std::min(best_named, seconds);
    if (seconds == HUGE_VAL || !with_give_up) continue;
    EXPECT_TRUE(make_plan(strategy, {job.workload, job.engine, job.settings, seconds})->plan == planned->plan);
  }
  EXPECT_LE(automatic, best_named);
}

TEST(Strategies, EveryPlanIsSoundAndAutoIsNeverSlower) {
  std::map<std::string, int> fitting;
  for_all({.cases = 48}, [&] {
    const Workload workload = draw_uneven_workload(draw(10, 21));
    Engine engine(two_nodes(4, 2e8 * (draw(1, 8)), one_in(2) ? 1 : 0.6));
    check_every_strategy({workload, engine, draw_settings()}, fitting);
  });
  for (const auto& [name, count] : fitting) EXPECT_GE(count, 8) << name;
}

TEST(Strategies, StaySoundWithContextParallelismAndOffloading) {
  std::map<std::string, int> fitting;
  for_all({.cases = 14}, [&] {
    Workload workload = draw_uneven_workload(draw(8, 12));
    for (Layer& layer : workload.layers) {
      layer.ops.push_back({.kind = OpKind::attention, .flops = 1e10 * draw(1, 9), .unit = 1});
      layer.spatial = {.attentions = 1, .heads = 4, .query_bytes = 1e5, .key_value_bytes = 2e5};
    }
    Engine engine(two_nodes(4, 2e8 * draw(1, 8), one_in(2) ? 1 : 0.6));
    Settings settings = draw_settings();
    settings.cp = 1 << draw(0, 2);
    settings.ring = std::min(settings.cp, 1 << draw(0, 2));
    settings.pp = std::min(settings.pp, 8 / settings.cp);
    settings.dp = std::min(settings.dp, 8 / settings.cp / settings.pp);
    settings.microbatches = settings.pp * draw(1, 2);
    settings.partition = PartitionRule::balanced;
    settings.offload = {.optimizer = one_in(2), .activations = one_in(2)};
    settings.swap_blocks = one_in(3) ? draw(1, 8) : 0;
    check_every_strategy({workload, engine, settings}, fitting);
  });
  for (const auto& [name, count] : fitting) EXPECT_GE(count, 2) << name;
}

TEST(Strategies, AdaptiveRecomputationFitsWhereFullDoesAndIsFaster) {
  Engine engine(switched(4, {.rate = 1e11, .memory_bytes = 3e8}));
  int tight = 0;
  for_all({.cases = 6}, [&] {
    const Workload workload = draw_uneven_workload(20);
    for (const char* name : {"gpipe", "1f1b", "interleaved", "hanayo", "zero-bubble", "zbv"}) {
      Job job{workload, engine, {.pp = 4, .microbatches = 8, .recompute = RecomputeRule::full, .effort = 0.05}};
      const model::Trial full = model::try_plan(plan_named(name, job)->plan, job);
      job.settings.recompute = RecomputeRule::adaptive;
      const Plan plan = plan_named(name, job)->plan;
      if (!full.fits() || plan.recompute.empty()) continue;
      ++tight;
      const model::Trial adaptive = model::try_plan(plan, job);
      EXPECT_TRUE(adaptive.fits()) << name;
      EXPECT_LT(adaptive.seconds, full.seconds * 1.05) << name;
    }
  });
  EXPECT_GT(tight, 15);
}

TEST(Strategies, AdaPipeFitsWhereverBalancedCutsDo) {
  const auto fits = [](const char* name, const Job& job) {
    return model::try_plan(make_plan(row_named(strategies(), name, "strategy", {}), job)->plan, job).fits();
  };
  int fitting = 0;
  Engine engine(switched(3, {.rate = 1e9, .memory_bytes = 1e8}));
  for_all({.cases = 60}, [&] {
    Workload workload = chain(std::vector(9, 0.01));
    for (Layer& layer : workload.layers) {
      layer.output_bytes = one_in(3) ? 12e6 : 1e6;
      layer.saved_bytes = 1e6 * (draw(5, 34));
    }
    const Job job{workload, engine, {.pp = 3, .microbatches = 5, .recompute = RecomputeRule::adaptive}};
    if (!fits("1f1b", job)) return;
    ++fitting;
    EXPECT_TRUE(fits("adapipe", job));
  });
  EXPECT_GT(fitting, 10);
}

TEST(Strategies, TheBoundSeesReductionsQueueOnASharedLink) {
  Workload workload = chain(std::vector(8, 0.01));
  for (Layer& layer : workload.layers) layer.parameters = 1e8;
  Engine engine(two_nodes(4, 1e12));
  for (const auto& sharding : shardings) {
    const Job job{workload,
                  engine,
                  {.pp = 4, .dp = 2, .microbatches = 32, .layout = Layout::pp_inside, .sharding = sharding.value}};
    const double bound =
        model::less_rounding(model::stages_lower_bound(plan_named("1f1b", job)->plan, {workload, engine, job.settings},
                                                       /*split=*/false, /*in_flight=*/4),
                             job);
    const double seconds = seconds_of("1f1b", job);
    EXPECT_LE(bound, seconds) << sharding.name;
    EXPECT_GT(bound, 0.85 * seconds) << sharding.name;
  }
}

TEST(Strategies, SayWhyTheyCannotServe) {
  Workload workload = unet({.layers = 8, .forward_seconds = 0.01, .output_bytes = 1e6});
  Engine engine(switched(8));
  const auto reason = [&](const char* name, const Settings& settings) {
    return plan_named(name, {workload, engine, settings}).why().reason;
  };
  using ::testing::HasSubstr;
  EXPECT_THAT(reason("hanayo", {.pp = 4}), HasSubstr("16 stages"));
  EXPECT_THAT(reason("1f1b", {.pp = 4, .cuts = {3}}), HasSubstr("give 3 cuts"));
  EXPECT_THAT(reason("zbv", {.pp = 2, .in_flight = 1}), HasSubstr("--in-flight 2"));
  EXPECT_THAT(reason("ddp", {.pp = 4, .microbatches = 6}), HasSubstr("does not divide"));
  EXPECT_THAT(reason("zero2", {.pp = 4, .exportable = true}), HasSubstr("PyTorch"));
  EXPECT_FALSE(plan_named("auto", {workload, engine, {.pp = 4}, 0.2}));  // Its work alone takes 0.24 s.
  workload.edges = {{.from = 0, .to = {2}}, {.from = 1, .to = {4}}, {.from = 3, .to = {6}}, {.from = 5, .to = {7}}};
  EXPECT_THAT(reason("pulse", {.pp = 4}), HasSubstr("skips cross"));
  EXPECT_EQ(reason("auto", {.pp = 4}), "");
}

TEST(Auto, KeepsWhatTheUserFixes) {
  Workload workload = unet({.layers = 20, .forward_seconds = 5e-3, .output_bytes = 1e6});
  for (Layer& layer : workload.layers) layer.saved_bytes = 3e7;
  Engine engine(two_nodes(2, 2.5e8));
  const auto plan = [&](Settings settings) {
    settings.pp = settings.dp = 2;
    settings.effort = 0.05;
    return plan_named("auto", {workload, engine, settings})->plan;
  };
  EXPECT_EQ(cuts_of(plan({.cuts = {3, 9, 11, 17}}).stages), (partition::Cuts{3, 9, 11, 17}));
  EXPECT_FALSE(model::splits_backward(plan({.without = {Idea::split_backward}}).orders));
  EXPECT_TRUE(plan({.recompute = RecomputeRule::none}).recompute.empty());
  const Plan exportable = plan({.exportable = true});
  EXPECT_FALSE(exportable.recompute.empty());
  EXPECT_EQ(plan::why_not_exportable(exportable, workload), std::nullopt);
}

TEST(Auto, SplitsBackwardsOnlyWhereThatPays) {
  Workload workload = chain(std::vector(4, 0.01));
  Engine engine(switched(4));
  const Job job{workload, engine, {.pp = 4, .microbatches = 8}};
  EXPECT_TRUE(model::splits_backward(plan_named("auto", job)->plan.orders));
  for (Layer& layer : workload.layers) layer.timings[0].splitting = 0.02;
  EXPECT_FALSE(model::splits_backward(plan_named("auto", job)->plan.orders));
  EXPECT_NEAR(seconds_of("1f1b", job), (8 + 3) * 0.03, 1e-6);
  const double split = seconds_of("zero-bubble", job);
  EXPECT_GT(split, 8 * 0.05);
  const model::ScheduleQuality quality =
      model::schedule_quality(*plan_named("zero-bubble", job), {workload, engine, job.settings}, split);
  EXPECT_LE(split * (1 - quality.gap), seconds_of("1f1b", job));
}

TEST(Auto, KeepsTheBackwardsOfSomeStagesWhole) {
  // The first stage sends no gradient, so nothing waits for the first half of its backward.
  Workload workload = chain({0.01, 0.01});
  for (Layer& layer : workload.layers) layer.timings[0].splitting = 1e-3;
  Engine engine(switched(2));
  const Job job{workload, engine, {.pp = 2, .microbatches = 2}};
  const Orders orders = plan_named("auto", job)->plan.orders;
  EXPECT_FALSE(model::splits_backward({orders[0]}));
  EXPECT_TRUE(model::splits_backward({orders[1]}));
  EXPECT_NEAR(seconds_of("auto", job), 0.07 + 2e-3, 1e-6);
}

TEST(Auto, BalancesDevicesWhereStagesCannotBe) {
  // No run of neighbours makes half the work, but the first and the last layer do.
  const Workload workload = chain({0.01, 0.05, 0.04});
  Engine engine(switched(2));
  const Job job{workload, engine, {.pp = 2, .microbatches = 64}};
  EXPECT_LT(seconds_of("auto", job), 1.02 * 64 * 0.15);
  EXPECT_GT(seconds_of("zero-bubble", job), 64 * 0.18);
}

}  // namespace
}  // namespace bubblesim::testing
