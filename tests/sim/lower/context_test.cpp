#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/cost/unmodelled.hpp"
#include "sim/lower/lower.hpp"
#include "sim/plan/mesh.hpp"
#include "sim/simulate.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/plans.hpp"

namespace bubblesim {
namespace {

constexpr int attention_layers = 4;
constexpr double all_queries = 8e6, all_keys_and_values = 16e6;
constexpr double attention_forward = 0.08;

/// Layers that are nothing but a measured attention of 8 heads, whose backward takes twice its forward.
Workload attention_only() {
  Workload workload = testing::chain(std::vector(attention_layers, attention_forward), /*output_bytes=*/4e6);
  for (Layer& layer : workload.layers) {
    layer.timings.front().weight_grad = 0;
    // So much arithmetic that merging the ring's results counts for nothing beside it.
    layer.ops = {{.kind = OpKind::attention, .flops = 1e20, .input_grad = 2}};
    layer.spatial = {.attentions = 1, .heads = 8, .query_bytes = all_queries, .key_value_bytes = all_keys_and_values};
    layer.saved_bytes = 1e9;
  }
  return workload;
}

Plan sharing_tokens(int cp, int ring, const std::string& order = "0F0,0B0") {
  Plan plan = testing::plan_of(order, attention_layers);
  plan.cp = cp;
  plan.ring = ring;
  return plan;
}

TEST(ContextParallelism, SendsTheBytesOfItsClosedForms) {
  Engine engine(testing::switched(16, {.rate = 1e10}));
  for (const auto& [cp, ring] : {std::pair{2, 1}, {8, 1}, {2, 2}, {8, 8}, {8, 2}, {6, 3}}) {
    Plan plan = sharing_tokens(cp, ring);
    plan.dp = 2;
    plan.microbatch_size = 3;
    const double ulysses = 1.0 * cp / ring;
    const double attentions = attention_layers * plan.dp * plan.microbatch_size;
    const double traded = attentions * (2 * all_queries + all_keys_and_values) * (ulysses - 1) / ulysses;
    const double passed_on = attentions * all_keys_and_values * (ring - 1);
    // The backward trades as much as the forward, and passes on gradients beside the keys and values.
    EXPECT_EQ(simulate(plan, attention_only(), engine).metrics.collective_bytes, 2 * traded + 3 * passed_on)
        << cp << ' ' << ring;
    plan.recompute.assign(attention_layers, {.whole = true});
    EXPECT_EQ(simulate(plan, attention_only(), engine).metrics.collective_bytes, 3 * traded + 4 * passed_on)
        << cp << ' ' << ring;
  }
}

TEST(ContextParallelism, WaitsForUlyssesAndHidesTheRingBehindItsBlocks) {
  const int cp = 4;
  for (const double rate : {1e8, 1e10}) {
    Engine engine(testing::switched(cp, {.rate = rate}));
    const auto layer_seconds = [&](int ring, Shortcuts shortcuts) {
      TaskGraph graph = lower::lower_plan(sharing_tokens(cp, ring), attention_only(), engine, shortcuts);
      return simulate(std::move(graph), engine).metrics.seconds / attention_layers;
    };
    const double trading = (2 * all_queries + all_keys_and_values) / cp * (cp - 1) / cp / rate;
    const double block = attention_forward / cp / cp;
    const double passing = all_keys_and_values / cp / rate;
    const double forward = 3 * std::max(block, passing) + block;
    // Keys and values alone, twice; then gradients beside them; gradients alone; and the last gradients, unhidden.
    const double backward = 3 * std::max(2 * block, passing) + std::max(2 * block, 2 * passing) + passing;
    for (const Shortcuts shortcuts : {Shortcuts::on, Shortcuts::off}) {
      EXPECT_NEAR(layer_seconds(1, shortcuts), 3 * attention_forward / cp + 2 * trading, 1e-6) << rate;
      EXPECT_NEAR(layer_seconds(cp, shortcuts), forward + backward, 1e-6) << rate;
    }
  }
}

TEST(ContextParallelism, KeepsUlyssesInsideANodeAndSendsOnlyTheRingAcross) {
  Engine engine(testing::shared_nic({.nodes = 2, .gpus_per_node = 4, .nic_rate = 1e9}));
  EXPECT_EQ(simulate(sharing_tokens(8, 2), attention_only(), engine).metrics.inter_node_bytes,
            3 * attention_layers * all_keys_and_values);
}

TEST(ContextParallelism, ReducesAndShardsOverReplicasAndContextAlike) {
  Engine engine(testing::switched(8, {.rate = 1e10}));
  Workload workload = attention_only();
  for (Layer& layer : workload.layers) {
    layer.parameters = 8e7;
    layer.spatial.query_bytes = layer.spatial.key_value_bytes = 0;
  }
  for (const auto& [name, sharding] : shardings) {
    for (const int shard_group : {0, 2, 4}) {
      Plan replicated = sharing_tokens(1, 1);
      replicated.dp = 8;
      replicated.sharding = sharding;
      replicated.shard_group = shard_group;
      Plan shared = replicated;
      shared.dp = 2;
      shared.cp = shared.microbatch_size = 4;
      const Metrics expected = simulate(replicated, workload, engine).metrics;
      const Metrics actual = simulate(shared, workload, engine).metrics;
      SCOPED_TRACE(fmt::format("{} in groups of {}", name, shard_group));
      EXPECT_EQ(actual.collective_bytes, expected.collective_bytes);
      EXPECT_EQ(actual.peak_memory_bytes, expected.peak_memory_bytes);
      EXPECT_NEAR(actual.seconds, expected.seconds, 1e-6);
    }
  }
}

TEST(ContextParallelism, DividesAPipelinesMessagesButNotItsConditioning) {
  Engine engine(testing::switched(8));
  Workload workload = attention_only();
  workload.edges = {{EdgeKind::conditioning, "time", 0, {3}, 1e3, false}};
  const Traffic sent = simulate(sharing_tokens(4, 2, "0F0,0B0\n1F0,1B0"), workload, engine).metrics.traffic;
  EXPECT_EQ(sent.main, 2 * 4e6);
  EXPECT_EQ(sent.conditioning, 4 * 1e3);
}

TEST(Mesh, PutsTensorGroupsInsideUlyssesInsideTheRing) {
  const plan::Mesh mesh{.pp = 1, .dp = 2, .tp = 2, .cp = 4, .ring = 2};
  const Worker second = mesh.workers()[1];
  using network::Groups;
  EXPECT_EQ(mesh.groups_along(plan::Axis::tensor, second), (Groups{{8, 9}, {10, 11}, {12, 13}, {14, 15}}));
  EXPECT_EQ(mesh.groups_along(plan::Axis::ulysses, second), (Groups{{8, 10}, {9, 11}, {12, 14}, {13, 15}}));
  EXPECT_EQ(mesh.groups_along(plan::Axis::ring, second), (Groups{{8, 12}, {9, 13}, {10, 14}, {11, 15}}));
  EXPECT_EQ(mesh.shard_groups(0, 4), (Groups{{0, 2, 4, 6}, {1, 3, 5, 7}, {8, 10, 12, 14}, {9, 11, 13, 15}}));
}

TEST(ContextParallelism, NamesWhatItCannotDivide) {
  using ::testing::HasSubstr;
  Workload workload = attention_only();
  const auto fault = [&](int cp, int ring) {
    return cost::context_fault(workload, {.cp = cp, .ring = ring}).value_or("");
  };
  EXPECT_THAT(fault(16, 1), HasSubstr("--ring 2"));
  EXPECT_EQ(fault(16, 2), "");
  workload.layers[1].ops.front().kind = OpKind::matmul;
  EXPECT_THAT(fault(2, 2), HasSubstr("plain attention"));
  workload.layers[1].spatial.convolutions = 1;
  EXPECT_THAT(fault(2, 1), HasSubstr("convolutions"));
}

}  // namespace
}  // namespace bubblesim
