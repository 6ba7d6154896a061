#include <gmock/gmock.h>

#include "sim/cost/unmodelled.hpp"
#include "sim/simulate.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/plans.hpp"

namespace bubblesim {
namespace {

constexpr int toy_blocks = 10;
constexpr double block_parameters = 1e8, block_weights = 2e8, block_saved = 5e8;

Workload ten_blocks(double forward_seconds, bool frozen) {
  Workload workload = testing::chain(std::vector(toy_blocks, forward_seconds));
  for (Layer& layer : workload.layers) {
    layer.parameters = block_parameters;
    layer.frozen_parameters = frozen ? block_parameters : 0;
    layer.saved_bytes = block_saved;
  }
  return workload;
}

class SmallGpu : public ::testing::Test {
 protected:
  Metrics run(const Workload& workload) { return simulate(plan, workload, engine).metrics; }

  Engine engine{testing::switched(2)};
  Plan plan = testing::plan_of("0F0,0B0", toy_blocks);
  double pcie_rate = engine.route(0, host_memory).rate;
};

TEST_F(SmallGpu, SwappedBlocksLeaveTwoBuffersAndHideBehindSlowCompute) {
  const Workload workload = ten_blocks(/*forward_seconds=*/1, /*frozen=*/true);
  const Metrics resident = run(workload);
  plan.swap_blocks = 5;
  const Metrics swapped = run(workload);
  EXPECT_EQ(swapped.peak_memory_bytes, resident.peak_memory_bytes - 3 * block_weights);
  EXPECT_EQ(swapped.host_memory_bytes, 5 * block_weights);
  // The last is still there when the backward needs it.
  EXPECT_EQ(swapped.host_copy_bytes, 9 * block_weights);
  EXPECT_NEAR(swapped.seconds, resident.seconds, 1e-6);
}

TEST_F(SmallGpu, SwappingOneMoreBlockNeverTakesMoreMemory) {
  Workload workload = testing::chain(std::vector(10, 0.01), 1e6);
  for (int l = 0; l < 10; ++l) {
    workload.layers[l].block = l;
    workload.layers[l].parameters = workload.layers[l].frozen_parameters = l % 3 == 0 ? 1e9 : 1e7 * l;
  }
  double before = HUGE_VAL;
  for (plan.swap_blocks = 0; plan.swap_blocks <= 10; ++plan.swap_blocks) {
    const double peak = run(workload).peak_memory_bytes;
    EXPECT_LE(peak, before) << plan.swap_blocks;
    before = peak;
  }
}

TEST_F(SmallGpu, SwappedBlocksSetThePaceOfQuickCompute) {
  plan.swap_blocks = toy_blocks;
  EXPECT_NEAR(run(ten_blocks(/*forward_seconds=*/1e-6, /*frozen=*/true)).seconds, 19 * block_weights / pcie_rate, 1e-3);
}

TEST_F(SmallGpu, SwappedWeightsThatAreTrainedGoBackToTheHost) {
  const Workload workload = ten_blocks(/*forward_seconds=*/1, /*frozen=*/false);
  plan.swap_blocks = 5;
  EXPECT_NEAR(run(workload).host_copy_bytes, (9 + 2 * 5) * block_weights, 1);
  plan.step_in_backward = true;
  EXPECT_EQ(run(workload).host_copy_bytes, (9 + 5) * block_weights);
}

TEST_F(SmallGpu, OffloadedActivationsGoThereAndBackAndOnlyTwoLayersStay) {
  plan.offload.activations = true;
  const Metrics hidden = run(ten_blocks(/*forward_seconds=*/1, /*frozen=*/true));
  EXPECT_EQ(hidden.host_copy_bytes, 2 * toy_blocks * block_saved);
  EXPECT_EQ(hidden.host_memory_bytes, toy_blocks * block_saved);
  EXPECT_EQ(hidden.peak_memory_bytes, toy_blocks * block_weights + 2 * block_saved);
  EXPECT_NEAR(hidden.seconds, 3 * toy_blocks + 2 * block_saved / pcie_rate, 1e-3);
  EXPECT_NEAR(run(ten_blocks(/*forward_seconds=*/1e-6, /*frozen=*/true)).seconds,
              2 * toy_blocks * block_saved / pcie_rate, 1e-2);
}

TEST_F(SmallGpu, AnOffloadedOptimizerCrossesTheLinkBothWaysAtOnce) {
  const Workload workload = ten_blocks(/*forward_seconds=*/1, /*frozen=*/false);
  const double state = 12 * toy_blocks * block_parameters;
  const Metrics resident = run(workload);
  plan.offload.optimizer = true;
  const Metrics offloaded = run(workload);
  EXPECT_EQ(offloaded.peak_memory_bytes, resident.peak_memory_bytes - state);
  EXPECT_EQ(offloaded.host_memory_bytes, state);
  EXPECT_NEAR(offloaded.host_copy_bytes, 2 * state, 1);
  EXPECT_NEAR((offloaded.seconds - 3 * toy_blocks) * pcie_rate / state, 1, 0.02);

  // Two GPUs of one node shard it, and so keep it once between them.
  plan.dp = 2;
  EXPECT_EQ(run(workload).host_memory_bytes, 2 * state);
  plan.sharding = Sharding::optimizer;
  EXPECT_EQ(run(workload).host_memory_bytes, state);
}

TEST_F(SmallGpu, TheStepInTheBackwardKeepsOneLayersGradient) {
  const Workload workload = ten_blocks(/*forward_seconds=*/1, /*frozen=*/false);
  const Metrics usual = run(workload);
  plan.step_in_backward = true;
  const Metrics early = run(workload);
  EXPECT_EQ(early.peak_memory_bytes, usual.peak_memory_bytes - (toy_blocks - 1) * 2 * block_parameters);
  EXPECT_EQ(early.seconds, usual.seconds);
}

TEST_F(SmallGpu, AutocastHoldsCastsForThePassesAndTemporariesForTheStep) {
  Workload workload = ten_blocks(/*forward_seconds=*/1, /*frozen=*/false);
  workload.parameter_bytes = {.weight = 4, .gradient = 4, .optimizer = 8, .cast = 2, .bucket = 4, .stepping = 4};
  const double parameters = toy_blocks * block_parameters;
  EXPECT_EQ(run(workload).peak_memory_bytes, 18 * parameters + toy_blocks * block_saved);
  plan.dp = 2;
  EXPECT_EQ(run(workload).peak_memory_bytes, 22 * parameters + toy_blocks * block_saved);
  EXPECT_EQ(run(workload).collective_bytes, 2 * 4 * parameters);
  for (Layer& layer : workload.layers) layer.saved_bytes = 0;
  EXPECT_EQ(run(workload).peak_memory_bytes, 24 * parameters);
}

TEST_F(SmallGpu, EncodersLiveAndRunWithTheFirstStage) {
  Workload workload = ten_blocks(/*forward_seconds=*/1, /*frozen=*/true);
  plan = testing::plan_of("0F0,0B0\n1F0,1B0", toy_blocks);
  const Metrics without = run(workload);
  const GpuProfile& gpu = engine.platform().profile(0);
  const Op one_second{.kind = OpKind::matmul, .flops = gpu.peak_flops * gpu.matmul_efficiency};
  workload.encoders = {{.name = "text", .weight_bytes = 3e9, .ops = {one_second}, .working_bytes = 1e10}};
  const Metrics with = run(workload);
  EXPECT_NEAR(with.seconds, without.seconds + 1, 1e-3);
  EXPECT_EQ(with.gpus[0].peak.total, 5 * block_weights + 3e9 + 1e10);
  EXPECT_EQ(with.gpus[1].peak.total, without.gpus[1].peak.total);
}

TEST_F(SmallGpu, CombinationsThatAreNotModelledAreNamed) {
  using ::testing::HasSubstr;
  const auto fault = [&](const Plan& asked) {
    return cost::unmodelled(asked, {.dp = asked.dp}, ten_blocks(1, /*frozen=*/false), engine.platform()).value_or("");
  };
  EXPECT_THAT(fault({.microbatches = 2, .step_in_backward = true}), HasSubstr("--microbatches 1"));
  EXPECT_THAT(fault({.dp = 2, .step_in_backward = true}), HasSubstr("replicas"));
  EXPECT_THAT(fault({.offload = {.optimizer = true}, .step_in_backward = true}), HasSubstr("--offload optimizer"));
  EXPECT_THAT(fault({.dp = 2, .sharding = Sharding::weights, .swap_blocks = 4}), HasSubstr("sharding"));
  EXPECT_THAT(fault({.swap_blocks = 11}), HasSubstr("10 blocks"));
  EXPECT_EQ(fault({.dp = 2, .offload = {true, true}, .swap_blocks = 4}), "");
}

}  // namespace
}  // namespace bubblesim
