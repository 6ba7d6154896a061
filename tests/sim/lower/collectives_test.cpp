#include <gtest/gtest.h>

#include "sim/cost/layer_time.hpp"
#include "sim/lower/lower.hpp"
#include "sim/simulate.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/plans.hpp"

namespace bubblesim {
namespace {

/// Four layers of 10 ms and 100 MB of gradients each.
Workload weighty_chain() {
  Workload workload = testing::chain(std::vector(4, 0.01));
  for (Layer& layer : workload.layers) layer.parameters = 5e7;
  return workload;
}

TEST(GradientReduction, StartsAsBucketsBecomeReady) {
  const Workload workload = weighty_chain();
  Plan plan = testing::plan_of("0F0,0B0,0F1,0B1", /*layers=*/4);
  plan.dp = 2;
  const auto exposed = [&](double rate) {
    Engine engine(testing::switched(2, {.rate = rate}));
    const Metrics metrics = simulate(plan, workload, engine).metrics;
    EXPECT_NEAR(metrics.compute_seconds, 0.24 + optimizer_time(workload, 2e8, engine.platform().profile(0)), 1e-8);
    EXPECT_EQ(metrics.collective_bytes, 2 * 4e8);
    return metrics.exposed_seconds;
  };
  EXPECT_NEAR(exposed(1e10), 0.01, 1e-8);       // Only the last bucket shows.
  EXPECT_NEAR(exposed(1e9), 0.4 - 0.06, 1e-8);  // All but what the last three layers hide.
  plan.bucket_bytes = 1e9;
  EXPECT_NEAR(exposed(1e10), 0.04, 1e-8);
}

TEST(GradientReduction, CompetesWithPipelineMessages) {
  Workload workload = testing::chain({0.01, 0.01}, /*output_bytes=*/1e8);
  Plan plan = testing::plan_of("0F0,0B0\n1F0,1B0", /*layers=*/2);
  plan.dp = 2;
  Engine engine(testing::switched(4, {.rate = 1e9}));
  const double alone = simulate(plan, workload, engine).metrics.seconds;
  workload.layers[1].parameters = 5e7;
  EXPECT_NEAR(simulate(plan, workload, engine).metrics.seconds, alone + 0.1, 1e-6);
}

TEST(Sharding, MovesAndHoldsWhatZeroSays) {
  Engine engine(testing::switched(4, {.rate = 1e9}));
  Plan plan = testing::plan_of("0F0,0B0,0F1,0B1,0F2,0B2", /*layers=*/4);
  plan.dp = 4;
  const double pass = 3 * 4e8;  // One reduce-scatter or all-gather of everything, sent by all.
  const double parameters = 2e8;
  const double bucket = 1e8;
  struct Expected {
    Sharding sharding;
    double passes, least_bytes, most_bytes;
  };
  for (const Expected& expected : std::vector<Expected>{
           {.sharding = Sharding::none, .passes = 2, .least_bytes = 16 * parameters, .most_bytes = 16 * parameters},
           {.sharding = Sharding::optimizer, .passes = 2, .least_bytes = 7 * parameters, .most_bytes = 7 * parameters},
           {.sharding = Sharding::gradients,
           .passes = 3 + 1,
           .least_bytes = 5.5 * parameters + bucket,
           .most_bytes = 5.5 * parameters + 2 * bucket},
           {.sharding = Sharding::weights,
           .passes = 3 * 3,
           .least_bytes = 4 * parameters + 2 * bucket,
           .most_bytes = 4 * parameters + 4 * bucket}}) {
    SCOPED_TRACE(name_of(shardings, expected.sharding));
    plan.sharding = expected.sharding;
    const Metrics metrics = simulate(plan, weighty_chain(), engine).metrics;
    EXPECT_EQ(metrics.collective_bytes, expected.passes * pass);
    EXPECT_GE(metrics.peak_memory_bytes, expected.least_bytes);
    EXPECT_LE(metrics.peak_memory_bytes, expected.most_bytes);
  }
}

TEST(TiedWeights, AreCopiedAndSummedOnlyAcrossDevices) {
  Workload workload = testing::chain({0.01, 0.01});
  workload.layers[0].parameters = workload.layers[1].tied_parameters = 1e6;
  workload.layers[1].tied_to = 0;
  Engine engine(testing::switched(2, {.rate = 1e9}));
  const Metrics apart = simulate(testing::plan_of("0F0,0B0\n1F0,1B0", /*layers=*/2), workload, engine).metrics;
  EXPECT_EQ(apart.gpus[1].peak.total, 16e6);
  EXPECT_EQ(apart.collective_bytes, 2 * 2e6);
  EXPECT_EQ(simulate(testing::plan_of("0F0,0B0", /*layers=*/2), workload, engine).metrics.peak_memory_bytes, 16e6);
}

Workload split_in(int ways, Workload workload) {
  workload.tensor_parallel = ways;
  for (Layer& layer : workload.layers)
    layer.collectives = {{.kind = Collective::all_reduce, .bytes = 4e6},
                         {.kind = Collective::all_gather, .bytes = 8e6, .backward = true}};
  return workload;
}

TEST(TensorParallelism, WaitsForEachLayersCollectives) {
  Plan plan = testing::plan_of("0F0,0B0", /*layers=*/2);
  plan.tp = 2;
  Engine engine(testing::switched(2, {.rate = 1e9}));
  const Workload workload = split_in(2, testing::chain({0.01, 0.01}));
  EXPECT_NEAR(simulate(plan, workload, engine).metrics.exposed_seconds, 4 * 0.004, 1e-9);
  plan.recompute.assign(2, {.whole = true});
  EXPECT_NEAR(simulate(plan, workload, engine).metrics.exposed_seconds, 6 * 0.004, 1e-9);
}

TEST(TensorParallelism, ScatterGatherSendsPartsAndGathersThem) {
  Plan plan = testing::plan_of("0F0,0B0\n1F0,1B0", /*layers=*/2);
  plan.tp = 4;
  Engine engine(testing::shared_nic({.nodes = 2, .gpus_per_node = 4, .nic_rate = 1e9, .inner_rate = 1e10}));
  Workload workload = testing::chain({0.01, 0.01}, /*output_bytes=*/8e6);
  workload.tensor_parallel = 4;
  const Metrics whole = simulate(plan, workload, engine).metrics;
  workload.scatter_gather = true;
  const Metrics parts = simulate(plan, workload, engine).metrics;
  EXPECT_NEAR(whole.seconds, 0.06 + 2 * 4 * 8e6 / 1e9, 1e-8);
  EXPECT_NEAR(parts.seconds, 0.06 + 2 * (8e6 / 1e9 + 0.75 * 8e6 / 1e10), 1e-8);
  EXPECT_EQ(parts.inter_node_bytes, 2 * 8e6);
  EXPECT_EQ(parts.peak_memory_bytes, whole.peak_memory_bytes);
}

TEST(Shortcuts, GiveTheSameResultAsTheFullSimulation) {
  Engine engine(load_platform("a100-8x8"));
  int folded = 0;
  testing::for_all({.cases = 40}, [&] {
    const int tp = testing::draw_from(std::array{2, 4, 8, 16});
    Workload workload = split_in(tp, testing::draw_workload(/*layers=*/8));
    workload.scatter_gather = testing::one_in(3);
    Plan plan = testing::draw_plan(workload, /*devices=*/2);
    plan.tp = tp;
    plan.dp = 2;
    plan.sharding = testing::draw_from(shardings).value;
    const Simulation quick = simulate(plan, workload, engine);
    const TaskGraph graph = lower::lower_plan(plan, workload, engine, Shortcuts::off);
    const Metrics full = measure(graph, engine.run(graph, Shortcuts::off), engine);
    folded += quick.graph.task_count() < graph.task_count() ? 1 : 0;
    EXPECT_NEAR(quick.metrics.seconds, full.seconds, 1e-6);
    EXPECT_NEAR(quick.metrics.bubble_seconds, full.bubble_seconds, 1e-6);
    EXPECT_EQ(quick.metrics.collective_bytes, full.collective_bytes);
    ASSERT_EQ(quick.metrics.links.size(), full.links.size());
    for (std::size_t l = 0; l < full.links.size(); ++l)
      EXPECT_NEAR(quick.metrics.links[l].busy_seconds, full.links[l].busy_seconds, 1e-6);
  });
  EXPECT_GT(folded, 6);
}

}  // namespace
}  // namespace bubblesim
