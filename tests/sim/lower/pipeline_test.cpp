#include <gtest/gtest.h>

#include <numeric>

#include "sim/metrics/critical_path.hpp"
#include "sim/simulate.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/plans.hpp"

namespace bubblesim {
namespace {

using testing::all_forwards_first;
using testing::chain;
using testing::plan_of;
using testing::switched;

std::string one_forward_one_backward(int stages, int microbatches) {
  std::string csv;
  for (int s = 0; s < stages; ++s) {
    for (int next = 0; next < microbatches + stages - 1 - s; ++next) {
      if (next < microbatches) csv += action_text({ActionKind::forward, s, next}) + ",";
      if (next >= stages - 1 - s) csv += action_text({ActionKind::backward, s, next - (stages - 1 - s)}) + ",";
    }
    csv += '\n';
  }
  return csv;
}

Metrics metrics_on(const Platform& platform, const Plan& plan, const Workload& workload) {
  Engine engine(platform);
  return simulate(plan, workload, engine).metrics;
}

TEST(Pipeline, EqualStagesTakeMPlusPMinusOneRounds) {
  Engine engine(switched(8));
  for (int p : {1, 2, 5, 8}) {
    for (int m : {1, 3, 16}) {
      std::vector<int> devices(p);
      std::iota(devices.begin(), devices.end(), 0);
      for (const std::string& csv : {all_forwards_first(devices, m), one_forward_one_backward(p, m)}) {
        const Metrics metrics = simulate(plan_of(csv, p), chain(std::vector(p, 0.01)), engine).metrics;
        EXPECT_DOUBLE_EQ(metrics.seconds, (m + p - 1) * 0.03);
        EXPECT_DOUBLE_EQ(metrics.bubble_seconds, (p - 1) * 0.03);
        EXPECT_EQ(metrics.exposed_seconds, 0);
      }
    }
  }
}

// Makespans from sail-sg/zero-bubble-pipeline-parallelism's evaluator.
TEST(Pipeline, UnequalStagesMatchAPeer) {
  const Workload workload = chain({0.010, 0.014, 0.008, 0.012});
  const Plan plan = plan_of(one_forward_one_backward(/*stages=*/4, /*microbatches=*/8), /*layers=*/4);
  const auto with_latency = [](double seconds) { return switched(4, {.rate = 1e9, .latency = seconds}); };
  EXPECT_EQ(metrics_on(with_latency(0), plan, workload).seconds, 0.402);
  EXPECT_EQ(metrics_on(with_latency(0.003), plan, workload).seconds, 0.432);
  const Metrics slow = metrics_on(with_latency(0.025), plan, workload);
  EXPECT_EQ(slow.seconds, 0.766);
  EXPECT_DOUBLE_EQ(slow.exposed_seconds, 0.766 - 0.402);
  EXPECT_EQ(metrics_on(with_latency(0.025), plan_of(all_forwards_first({0, 1, 2, 3}, /*microbatches=*/8), /*layers=*/4),
                       workload)
                .seconds,
            0.576);

  Plan blocking = plan;
  blocking.transfers = Transfers::blocking;
  EXPECT_EQ(metrics_on(with_latency(0.025), blocking, workload).seconds, 0.877);
}

TEST(Pipeline, RendezvousHoldsBothEnds) {
  // With 5 ms a message: F0 10, sent 15, F1 and the next stage's F0 25, its B0 45, both messages swapped 50, its F1 and
  // B1 80, sent 85, B1 105.
  Plan plan = plan_of(one_forward_one_backward(/*stages=*/2, /*microbatches=*/2), /*layers=*/2);
  plan.transfers = Transfers::rendezvous;
  EXPECT_EQ(metrics_on(switched(2, {.rate = 1e9, .latency = 0.005}), plan, chain({0.01, 0.01})).seconds, 0.105);
}

TEST(Pipeline, RendezvousPostsAReceiveEarlyRatherThanDeadlock) {
  // Device 1 wants microbatch 1 first, so it takes microbatch 0 as well: 10, 15, 25, 30, then 60 of work there.
  Plan plan = plan_of("0F0,0F1,0B1,0B0\n1F1,1F0,1B1,1B0", /*layers=*/2);
  plan.transfers = Transfers::rendezvous;
  EXPECT_EQ(metrics_on(switched(2, {.rate = 1e9, .latency = 0.005}), plan, chain({0.01, 0.01})).seconds, 0.120);
}

TEST(Pipeline, RendezvousKeepsALoopedPipelineBusy) {
  // The last device's results for the second lap are wanted much later than they are made.
  Plan plan = plan_of(all_forwards_first({0, 1, 2, 3, 0, 1, 2, 3}, /*microbatches=*/16), /*layers=*/8);
  const Workload workload = chain(std::vector(8, 0.01));
  const double overlapped = metrics_on(switched(4), plan, workload).seconds;
  plan.transfers = Transfers::rendezvous;
  EXPECT_EQ(metrics_on(switched(4), plan, workload).seconds, overlapped);
}

// PULSE (arXiv 2606.19163): one forward pass over K blocks on P devices.
TEST(Traffic, OfAFoldAndOfARelayingChainMatchTheirClosedForms) {
  Engine engine(switched(8));
  const double a = 1e6;
  for (const auto& [blocks, p] : {std::pair(8, 4), {16, 2}, {32, 8}}) {
    std::vector<int> line(p);
    std::iota(line.begin(), line.end(), 0);
    std::vector<int> fold = line;
    fold.insert(fold.end(), line.rbegin(), line.rend());
    const Workload workload = testing::unet({.layers = blocks, .forward_seconds = 0.01, .output_bytes = a});
    const auto forward_bytes = [&, layers = blocks](const std::vector<int>& devices, SkipRouting skips) {
      Plan plan = plan_of(all_forwards_first(devices, /*microbatches=*/1), layers);
      plan.skips = skips;
      return simulate(plan, workload, engine).metrics.traffic.total() / 2;
    };
    EXPECT_EQ(forward_bytes(fold, SkipRouting::relay), 2 * (p - 1) * a);
    EXPECT_EQ(forward_bytes(line, SkipRouting::relay), ((blocks + 4) * p / 4.0 - 1) * a);
    EXPECT_EQ(forward_bytes(line, SkipRouting::direct), (p - 1 + blocks / 2.0) * a);
    EXPECT_EQ(forward_bytes(fold, SkipRouting::stack), (2 * (p - 1) + blocks * (p - 1) / 2.0) * a);
  }
}

TEST(Traffic, OfConditioningAndResiduals) {
  Workload workload = chain(std::vector(6, 0.01));
  workload.edges = {
      {.kind = EdgeKind::conditioning, .name = "text", .from = 0, .to = {2, 3, 4, 5}, .bytes = 100, .gradient = false},
      {.kind = EdgeKind::conditioning, .name = "time", .from = 0, .to = {2}, .bytes = 10},
      {.kind = EdgeKind::residual, .from = 3, .to = {5}, .bytes = 1}};
  Plan plan = plan_of(all_forwards_first({0, 1, 2, 2, 1, 0}, /*microbatches=*/1), /*layers=*/6);
  const Traffic relayed = metrics_on(switched(3), plan, workload).traffic;
  EXPECT_EQ(relayed.conditioning, 4 * 100 + 2 * 2 * 10);
  EXPECT_EQ(relayed.main, 2 * 2);
  plan.skips = SkipRouting::direct;
  EXPECT_EQ(metrics_on(switched(3), plan, workload).traffic.conditioning, 2 * 100 + 2 * 10);
}

TEST(Layout, DecidesWhatCrossesNodes) {
  Workload workload = chain({0.01, 0.01}, /*output_bytes=*/1e6);
  for (Layer& layer : workload.layers) layer.parameters = 5e6;
  Plan plan = plan_of(all_forwards_first({0, 1}, /*microbatches=*/3), /*layers=*/2);
  plan.dp = 2;
  EXPECT_EQ(metrics_on(testing::shared_nic({.nodes = 2, .gpus_per_node = 2, .nic_rate = 1e9}), plan, workload)
                .inter_node_bytes,
            2 * 3 * 2 * 1e6);
  plan.layout = Layout::pp_inside;
  EXPECT_EQ(metrics_on(testing::shared_nic({.nodes = 2, .gpus_per_node = 2, .nic_rate = 1e9}), plan, workload)
                .inter_node_bytes,
            2 * 2 * 1e7);
}

TEST(Memory, FollowsTheMicrobatchesInFlight) {
  Workload workload = chain(std::vector(4, 0.01));
  for (Layer& layer : workload.layers) {
    layer.saved_bytes = 1e6;
    layer.parameters = 1000;
  }
  Plan plan = plan_of(one_forward_one_backward(/*stages=*/4, /*microbatches=*/8), /*layers=*/4);
  plan.microbatch_size = 2;
  const Metrics metrics = metrics_on(switched(4), plan, workload);
  for (int gpu = 0; gpu < 4; ++gpu) EXPECT_EQ(metrics.gpus[gpu].peak.total, (4 - gpu) * 2e6 + 16 * 1000);
  const Platform just_enough = switched(4, {.memory_bytes = 8.016e6});
  EXPECT_TRUE(tightest_fit(metrics, just_enough, {.fraction = 0}).fits());
  EXPECT_FALSE(tightest_fit(metrics, just_enough, {}).fits());
}

TEST(Memory, OfAMessageIsHeldByItsSenderUntilItArrives) {
  const Metrics metrics =
      metrics_on(switched(2, {.rate = 1e6}), plan_of(all_forwards_first({0, 1}, /*microbatches=*/4), /*layers=*/2),
                 chain({0.01, 0.01}, /*output_bytes=*/1e6));
  EXPECT_EQ(metrics.gpus[0].peak.of(MemoryUse::messages), 4e6);
}

TEST(Memory, OfASkipIsHeldOnceWhereTheNextLayerSavesIt) {
  Workload workload = chain(std::vector(5, 0.01));
  workload.layers[0].output_bytes = 1e6;
  workload.layers[1].saved_bytes = 3e6;
  workload.edges = {{.from = 0, .to = {4}, .bytes = 1e6, .gradient = false}};
  Plan plan = plan_of(all_forwards_first({0, 1, 0}, /*microbatches=*/2), /*layers=*/5);
  plan.stages = {{.first_layer = 0, .last_layer = 1, .device = 0},
                 {.first_layer = 2, .last_layer = 3, .device = 1},
                 {.first_layer = 4, .last_layer = 4, .device = 0}};
  EXPECT_EQ(metrics_on(switched(2), plan, workload).peak_memory_bytes, 2 * 4e6);
  workload.layers[1].saves_input = true;
  EXPECT_EQ(metrics_on(switched(2), plan, workload).peak_memory_bytes, 2 * 3e6);
}

TEST(Recomputation, TradesAForwardForAllButTheInputs) {
  Workload workload = chain(std::vector(4, 0.01), /*output_bytes=*/1e6);
  workload.input_bytes = 1e6;
  for (Layer& layer : workload.layers) {
    layer.saved_bytes = 10e6;
    layer.saves_input = true;
  }
  Plan plan = plan_of("0F0,0F1,0B0,0B1", /*layers=*/4);
  EXPECT_EQ(metrics_on(switched(1), plan, workload).peak_memory_bytes, 80e6);
  plan.recompute.assign(4, {.whole = true});
  const Metrics metrics = metrics_on(switched(1), plan, workload);
  EXPECT_EQ(metrics.seconds, 2 * 4 * 0.04);
  EXPECT_EQ(metrics.peak_memory_bytes, 8e6 + 9e6);
}

TEST(Bottleneck, NamesTheLinkTheStageOrTheWarmUp) {
  const auto bottleneck = [](const Workload& workload, int microbatches) {
    Engine engine(testing::shared_nic({.nodes = 2, .gpus_per_node = 2, .nic_rate = 1e9}));
    const auto [graph, timeline, metrics] =
        simulate(plan_of(one_forward_one_backward(/*stages=*/4, microbatches), /*layers=*/4), workload, engine);
    return metrics::find_bottleneck(graph, timeline, metrics, engine, "iteration").sentence;
  };
  EXPECT_EQ(bottleneck(chain({0.01, 0.01, 0.1, 0.01}), /*microbatches=*/100),
            "The bottleneck is compute of stage 2 on n1g0, at 100% of the iteration.");
  EXPECT_TRUE(bottleneck(chain({0.01, 0.01, 0.01, 0.01}), /*microbatches=*/1)
                  .starts_with("The bottleneck is warm-up, drain and waiting for other GPUs' work, at 75%"));
  EXPECT_TRUE(bottleneck(chain({0.01, 0.01, 0.01, 0.01}, /*output_bytes=*/1e9), /*microbatches=*/4)
                  .starts_with("The bottleneck is sending tensors over link nic"));
}

}  // namespace
}  // namespace bubblesim
