#include <gtest/gtest.h>

#include "sim/graph/graph_builder.hpp"
#include "sim/plan/check.hpp"
#include "sim/plan/mesh.hpp"
#include "sim/simulate.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/plans.hpp"

namespace bubblesim {
namespace {

constexpr double all_gradients = 4e8;

/// Four layers of 10 ms that share `all_gradients`.
Workload four_heavy_layers() {
  Workload workload = testing::chain(std::vector(4, 0.01));
  for (Layer& layer : workload.layers) layer.parameters = all_gradients / 2 / 4;
  return workload;
}

Plan three_microbatches(int dp, Sharding sharding, int shard_group = 0) {
  Plan plan = testing::plan_of("0F0,0B0,0F1,0B1,0F2,0B2", /*layers=*/4);
  plan.dp = dp;
  plan.sharding = sharding;
  plan.shard_group = shard_group;
  return plan;
}

TEST(ShardGroups, SendEachNodesGradientsOnceBetweenTwoNodesAsDdpDoes) {
  Platform platform = testing::shared_nic({.nodes = 2, .gpus_per_node = 4, .nic_rate = 1e9});
  platform.collectives = CollectiveModel::nccl;
  Engine engine(platform);
  for (const auto& [name, sharding] : shardings) {
    const Plan plan = three_microbatches(8, sharding, /*shard_group=*/4);
    EXPECT_EQ(simulate(plan, four_heavy_layers(), engine).metrics.inter_node_bytes, 2 * all_gradients) << name;
  }
}

TEST(ShardGroups, MatchTheirClosedForms) {
  const double nic_rate = 1e9;
  const int group = 4;
  for (int nodes : {2, 3}) {
    Engine engine(testing::shared_nic({.nodes = nodes, .gpus_per_node = group, .nic_rate = nic_rate}));
    const Metrics hybrid =
        simulate(three_microbatches(nodes * group, Sharding::weights, group), four_heavy_layers(), engine).metrics;
    const Metrics one_node =
        simulate(three_microbatches(group, Sharding::weights), four_heavy_layers(), engine).metrics;
    const double across = 2 * (nodes - 1) * all_gradients;
    EXPECT_EQ(hybrid.inter_node_bytes, across);
    EXPECT_EQ(hybrid.collective_bytes, nodes * 3 * 3 * (group - 1) * all_gradients + across);
    EXPECT_EQ(hybrid.peak_memory_bytes, one_node.peak_memory_bytes);
    // It starts once the last backward has passed one layer, and the other three hide 60 ms of it.
    EXPECT_NEAR(hybrid.seconds - one_node.seconds, across / nodes / nic_rate - 0.06, 1e-5);
  }
}

TEST(ShardGroups, OfOneAreDdpAndOfAllAreZero) {
  Engine engine(testing::switched(4, {.rate = 1e9}));
  const auto seconds = [&](Sharding sharding, int group) {
    return simulate(three_microbatches(4, sharding, group), four_heavy_layers(), engine).metrics.seconds;
  };
  EXPECT_EQ(seconds(Sharding::weights, 1), seconds(Sharding::none, 0));
  for (int group : {4, 8}) EXPECT_EQ(seconds(Sharding::weights, group), seconds(Sharding::weights, 0));
  EXPECT_TRUE(check_plan(three_microbatches(4, Sharding::weights, 3), four_heavy_layers(), engine.platform()));
}

TEST(ShardGroups, DefaultToTheReplicasInANode) {
  const Platform platform = testing::shared_nic({.nodes = 4, .gpus_per_node = 8, .nic_rate = 1e9});
  const auto in_node = [&](const plan::Mesh& mesh) { return mesh.shard_group_in_node(platform); };
  EXPECT_EQ(in_node({.dp = 32}), 8);
  EXPECT_EQ(in_node({.dp = 6}), 6);
  EXPECT_EQ(in_node({.dp = 12}), 4);
  EXPECT_EQ(in_node({.dp = 16, .tp = 2}), 4);
  EXPECT_EQ(in_node({.pp = 4, .dp = 8, .layout = Layout::pp_inside}), 2);
}

// The second stage lies on nodes 2 and 3. When its backward ends, its gradients for the first stage compete with the
// reduction, first on the GPUs' ports and then on the NICs.
TEST(ShardGroups, UnderAPipelineEqualAMessageByMessageReplay) {
  const double weights = 4e8;
  for (double sent_back : {0.0, 1e8, 2e9}) {
    Engine engine(testing::shared_nic({.nodes = 4, .gpus_per_node = 2, .nic_rate = 1e9, .inner_rate = 4e9}));
    Workload workload = testing::chain({0.01, 0.01}, sent_back);
    workload.layers[1].parameters = weights / 2;
    Plan plan = testing::plan_of("0F0,0B0\n1F0,1B0", /*layers=*/2);
    plan.dp = 4;
    plan.sharding = Sharding::weights;
    plan.shard_group = 2;
    const Simulation simulation = simulate(plan, workload, engine);
    std::vector<Timeline::Span> reductions;
    for (TaskId task = 0; task < simulation.graph.task_count(); ++task) {
      if (simulation.graph.tasks[task].label.role == Role::gradient_reduction)
        reductions.push_back(simulation.timeline.spans[task]);
    }
    ASSERT_EQ(reductions.size(), 2);

    graph::GraphBuilder builder(engine, simulation.graph.workers);
    std::vector<TaskId> received(8, no_task);
    // Inside each node, and then the two steps of an all-reduce between the holders of a shard.
    for (const auto& [partner_bit, bytes] : {std::pair{1, weights / 2}, {2, weights / 4}, {2, weights / 4}}) {
      const std::vector<TaskId> before = received;
      for (int gpu = 4; gpu < 8; ++gpu) {
        received[gpu ^ partner_bit] = builder.message(gpu, gpu ^ partner_bit, {}, {bytes});
        builder.after(before[gpu], received[gpu ^ partner_bit]);
      }
    }
    for (int gpu = 4; gpu < 8; ++gpu) builder.message(gpu, gpu - 4, {}, {sent_back});
    const Timeline replay = engine.run(std::move(builder).finish());
    EXPECT_NEAR(to_seconds(reductions.back().end - reductions.front().start), to_seconds(replay.spans[received[7]].end),
                1e-6)
        << sent_back;
  }
}

TEST(ShardingStyles, MoveAndHoldWhatTheirSoftwareDoes) {
  Engine engine(testing::switched(4, {.rate = 1e11}));
  const auto run = [&](ShardingStyle style) {
    Plan plan = three_microbatches(4, Sharding::gradients);
    plan.sharding_style = style;
    return simulate(plan, four_heavy_layers(), engine).metrics;
  };
  const double all_gather = 3 * all_gradients;
  const double all_gather_seconds = all_gather / 4 / 1e11;
  const int m = 3;
  EXPECT_EQ(run(ShardingStyle::ideal).collective_bytes, (m + 1) * all_gather);
  EXPECT_EQ(run(ShardingStyle::deepspeed).collective_bytes, (2 * m + 1) * all_gather);
  EXPECT_EQ(run(ShardingStyle::fsdp).collective_bytes, 2 * m * all_gather);
  EXPECT_EQ(run(ShardingStyle::fsdp_no_sync).collective_bytes, 2 * all_gather);

  // DeepSpeed overlaps nothing, and FSDP all but its first gather and its last reduction.
  EXPECT_NEAR(run(ShardingStyle::deepspeed).exposed_seconds, (2 * m + 1) * all_gather_seconds, 1e-7);
  EXPECT_NEAR(run(ShardingStyle::fsdp).exposed_seconds, 2 * all_gather_seconds / 4, 1e-7);
  EXPECT_EQ(run(ShardingStyle::fsdp_no_sync).peak_memory_bytes, (2 + 2 + 12.0 / 4) * all_gradients / 2);
}

}  // namespace
}  // namespace bubblesim
