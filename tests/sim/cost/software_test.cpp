#include <gmock/gmock.h>

#include "sim/cost/layer_time.hpp"
#include "sim/cost/sharding.hpp"
#include "sim/models/load.hpp"
#include "sim/platform/profile_file.hpp"
#include "tests/support/errors.hpp"

namespace bubblesim {
namespace {

/// Launches a kernel in a millisecond, and multiplies at 1e12 FLOP/s.
GpuProfile slow_host() {
  return {.peak_flops = 1e12,
          .memory_bandwidth = 1e30,
          .matmul_efficiency = 1,
          .kernel_seconds = 0,
          .launch_seconds = 1e-3,
          .software = {.adapter_launches = 10, .collective_launches = 4, .split_launches = 15}};
}

Op linear_taking(double seconds, bool trained = true) {
  return {.kind = OpKind::matmul, .flops = seconds * 1e12, .weight_bytes = 1, .weight_grad = trained ? 1.0 : 0.0};
}

LayerTime time_of(std::vector<Op> ops) { return layer_time({.layers = {{.ops = std::move(ops)}}}, 0, slow_host(), 1); }

TEST(Software, AWholeBackwardHidesLaunchesThatASplitOneWaitsFor) {
  const LayerTime time = time_of({linear_taking(5e-3), {.kernels = 7}});
  EXPECT_DOUBLE_EQ(time.backward(), 10e-3);
  // Eight launches, and as many for the walk over the graph.
  EXPECT_DOUBLE_EQ(time.input_grad + time.splitting, 16e-3);
  EXPECT_DOUBLE_EQ(time.weight_grad + time.deferring, 16e-3);
}

TEST(Software, ALayerWithoutWeightGradientsHasNothingToSplit) {
  const LayerTime time = time_of({linear_taking(5e-3, false)});
  EXPECT_EQ(time.splitting + time.deferring, 0);
}

TEST(Software, EveryBuiltInModelPaysForASplitBackward) {
  const GpuProfile gpu = platform::load_profile("a100").profile;
  for (const char* name : {"sd15", "dit-xl", "gpt2-large"}) {
    const Workload workload = *load_workload({.source = name});
    EXPECT_GT(layer_time(workload, workload.layer_count() / 2, gpu, 64).splitting, 0) << name;
  }
}

TEST(Software, AdaptersAndCollectivesTakeTheHostsTime) {
  EXPECT_DOUBLE_EQ(time_of({linear_taking(0), linear_taking(0), linear_taking(0)}).forward, 3e-3);
  EXPECT_DOUBLE_EQ(time_of({linear_taking(0, false), linear_taking(0), linear_taking(0)}).forward, 13e-3);
  const Workload split{.layers = {{.ops = {linear_taking(0)}, .collectives = {{.bytes = 1}}}}, .tensor_parallel = 2};
  EXPECT_DOUBLE_EQ(layer_time(split, 0, slow_host(), 1).forward, 5e-3);
}

TEST(Software, NeverBeatsThePeak) {
  GpuProfile gpu = slow_host();
  gpu.software.kernel_factor = 0.5;
  EXPECT_DOUBLE_EQ(layer_time({.layers = {{.ops = {linear_taking(1)}}}}, 0, gpu, 1).forward, 1);
}

TEST(Software, TheAttentionKernelDecidesAVideoModelOnHopper) {
  const auto seconds = [](const char* gpu, AttentionKernel kernel) {
    const Workload wan = *load_workload({.source = "wan-14b", .attention = kernel});
    return layer_time(wan, 1, platform::load_profile(gpu).profile, 1).forward;
  };
  EXPECT_NEAR(seconds("h100", AttentionKernel::fused) / seconds("h100", AttentionKernel::flash2), 1, 0.15);
  EXPECT_LT(seconds("h100", AttentionKernel::flash3), 0.75 * seconds("h100", AttentionKernel::flash2));
  EXPECT_THAT(
      testing::input_error([] {
        static_cast<void>(load_workload({.source = "sd15", .precision = 32, .attention = AttentionKernel::flash2}));
      }),
      ::testing::HasSubstr("no 32-bit kernel"));
}

TEST(Software, AnAdaptersDropoutKeepsACopyAndAMask) {
  const Workload plain = *load_workload({.source = "dit-xl", .lora_rank = 4});
  const Workload dropping = *load_workload({.source = "dit-xl", .lora_rank = 4, .lora_dropout = 0.1});
  // Four adapters keep three bytes an element each, in place of the one input that three of them shared.
  EXPECT_DOUBLE_EQ(dropping.layers[3].saved_bytes - plain.layers[3].saved_bytes, (4 * 3 - 2) * 256 * 1152);
}

TEST(Software, PerOpRecomputationKeepsAttentionAndEveryOtherProduct) {
  const Workload llama = *load_workload({.source = "llama3-8b"});
  std::vector<std::string> kept;
  for (const Layer& layer : {llama.layers[1], llama.layers[2]}) {
    for (int unit = 0; unit < std::ssize(layer.units); ++unit) {
      if (!per_op_recompute(layer).has(unit)) kept.push_back(layer.units[unit].name);
    }
  }
  EXPECT_THAT(kept, ::testing::Contains("attention"));
  EXPECT_THAT(kept, ::testing::Contains("first projection"));
  EXPECT_THAT(kept, ::testing::Not(::testing::Contains(::testing::AnyOf("gate projection", "activation", "norm"))));
}

TEST(Software, OnlyAShardedOptimizersBucketsGrowWithItsGroup) {
  const auto bytes = [](int dp, Sharding sharding) {
    return cost::usual_bucket_bytes(cost::sharding_rules({.dp = dp, .sharding = sharding}));
  };
  EXPECT_EQ(bytes(512, Sharding::optimizer), 1.024e9);
  for (const double usual : {bytes(8, Sharding::optimizer), bytes(512, Sharding::none), bytes(512, Sharding::weights)})
    EXPECT_EQ(usual, default_bucket_bytes);
}

TEST(BuiltInStacks, HoldAtMostEightConstantsOfSoftwareInTheirRanges) {
  for (const std::string& name : platform::stack_names()) {
    for (const auto& [gpu, values] : platform::load_stack(name).gpus) {
      EXPECT_LE(values.size(), 8) << name << ' ' << gpu;
      for (const auto& [constant, value] : values) {
        EXPECT_EQ(constant->fitted_to, platform::FittedTo::runs) << constant->name;
        EXPECT_TRUE(value == 0 || (value >= constant->prior.least && value <= constant->prior.most))
            << name << ' ' << constant->name;
      }
    }
  }
}

TEST(BuiltInStacks, AnEfficiencyThatAFileGivesIsNotScaledByThem) {
  const GpuProfile gpu = platform::parse_profile("base: h100\nattention_efficiency: 0.5", "g.yaml").profile;
  const Op attention{.kind = OpKind::attention, .flops = 989e12, .kernels = 0};
  EXPECT_NEAR(operations_time({}, {&attention, 1}, gpu, 1).forward, 2, 1e-9);
}

}  // namespace
}  // namespace bubblesim
