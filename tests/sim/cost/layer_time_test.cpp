#include "sim/cost/layer_time.hpp"

#include <gmock/gmock.h>

#include "sim/platform/profile_file.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;

/// Does 1e14 FLOP/s in products, half that in attention, and moves 1e12 bytes a second.
GpuProfile round_gpu() {
  return {.peak_flops = 2e14,
          .memory_bandwidth = 2e12,
          .matmul_efficiency = 0.5,
          .convolution_efficiency = 0.5,
          .attention_efficiency = 0.25,
          .memory_efficiency = 0.5,
          .kernel_seconds = 0,
          .launch_seconds = 0};
}

Workload one_layer_of(std::vector<Op> ops) { return {.layers = {{.ops = std::move(ops)}}}; }

Op product_of(double rows, double depth, double columns) {
  return {.kind = OpKind::matmul,
          .flops = 2 * rows * depth * columns,
          .rows = rows,
          .depth = depth,
          .columns = columns,
          .weight_grad = 1};
}

TEST(LayerTime, AnOperationTakesTheLongerOfArithmeticAndTraffic) {
  const Workload workload = one_layer_of({{.kind = OpKind::matmul, .flops = 1e11, .weight_bytes = 4e9}});
  EXPECT_DOUBLE_EQ(layer_time(workload, 0, round_gpu(), 1).forward, 4e-3);
  EXPECT_DOUBLE_EQ(layer_time(workload, 0, round_gpu(), 10).forward, 10e-3);
}

TEST(LayerTime, APassTakesTheLongerOfHostAndGpu) {
  GpuProfile gpu = round_gpu();
  gpu.kernel_seconds = 1e-5;
  gpu.launch_seconds = 1e-3;
  const Workload workload = one_layer_of({{.activation_bytes = 1e9, .kernels = 3}, {.activation_bytes = 1e9}});
  EXPECT_DOUBLE_EQ(layer_time(workload, 0, gpu, 1).forward, 4e-3);
  EXPECT_DOUBLE_EQ(layer_time(workload, 0, gpu, 3).forward, 6e-3 + 4e-5);
}

TEST(LayerTime, IdleTilesCostAsMuchAsComputingThem) {
  GpuProfile gpu = round_gpu();
  gpu.idle_tiles = 64;
  const LayerTime time = layer_time(one_layer_of({product_of(1024, 512, 2048)}), 0, gpu, 1);
  const double busy = 2.0 * 1024 * 512 * 2048 / 1e14;
  // The three results have 128, 32 and 64 tiles.
  EXPECT_DOUBLE_EQ(time.forward, busy * 1.5);
  EXPECT_DOUBLE_EQ(time.input_grad, busy * 3);
  EXPECT_DOUBLE_EQ(time.weight_grad, busy * 2);
}

TEST(LayerTime, AShallowProductPaysForStartingItsTilesAndABriefOneRunsAtABoost) {
  GpuProfile gpu = round_gpu();
  gpu.kernels.start_depth = 256;
  const auto seconds = [&](double depth) {
    return layer_time(one_layer_of({product_of(1e4, depth, 1e4)}), 0, gpu, 1).forward;
  };
  EXPECT_NEAR(seconds(256), 2 * 512e-6, 1e-12);
  gpu.kernels = {.boost = 0.2};
  EXPECT_NEAR(seconds(150), 0.9 * 300e-6, 1e-12);
  EXPECT_NEAR(seconds(1e6), 2, 1e-4);
}

TEST(LayerTime, AttentionPadsItsHeadsAndSkipsTheMask) {
  GpuProfile gpu = round_gpu();
  gpu.backward_factor = 1.2;
  const Op attention{.kind = OpKind::attention,
                     .flops = 5e11,
                     .rows = 1,
                     .depth = 1,
                     .columns = 40,
                     .input_grad = 2.5,
                     .causal = true};
  const LayerTime time = layer_time(one_layer_of({attention}), 0, gpu, 1);
  EXPECT_DOUBLE_EQ(time.forward, 10e-3 * 64 / 40 / 2);
  EXPECT_DOUBLE_EQ(time.backward(), time.forward * 3);
}

/// The FLOP/s that a large operation would reach at an efficiency of 1.
double peak_of(const std::string& profile, const Workload& workload, Op op) {
  GpuProfile gpu = platform::load_profile(profile).profile;
  gpu.matmul_efficiency = gpu.convolution_efficiency = gpu.attention_efficiency = 1;
  gpu.kernels = {};
  gpu.software = {};
  op.flops = 1e18;
  return op.flops / operations_time(workload, {&op, 1}, gpu, 1).forward;
}

TEST(Arithmetic, RunsAtTheDataSheetsPeakForItsOperands) {
  const Workload plain{.precision_bits = 32};
  const Workload tf32{.precision_bits = 32, .tf32 = true};
  const auto near = [](double teraflops) { return ::testing::DoubleNear(teraflops * 1e12, teraflops * 1e10); };
  EXPECT_THAT(peak_of("a100", plain, {.kind = OpKind::matmul}), near(19.5));
  EXPECT_THAT(peak_of("h100", plain, {.kind = OpKind::attention}), near(67));
  EXPECT_THAT(peak_of("l40s", plain, {.kind = OpKind::matmul}), near(91.6));
  EXPECT_THAT(peak_of("a100", plain, {.kind = OpKind::convolution}), near(156));
  EXPECT_THAT(peak_of("v100", plain, {.kind = OpKind::convolution}), near(15.7));
  EXPECT_THAT(peak_of("a100", tf32, {.kind = OpKind::matmul}), near(156));
  EXPECT_THAT(peak_of("h100", {}, {.kind = OpKind::matmul}), near(989));
  EXPECT_THAT(peak_of("h100", {}, {.kind = OpKind::matmul, .fp8 = true}), near(1979));
}

TEST(Arithmetic, AProfileThatGivesOneShareFor32BitsKeepsIt) {
  const testing::Scratch scratch;
  for (const char* rest : {"base: a100", "speed: 312 TFLOP/s\nmemory_bandwidth: 2 TB/s"}) {
    const std::string file = scratch.write("gpu.yaml", std::string("fp32_share: 0.01\n") + rest);
    EXPECT_NEAR(peak_of(file, {.precision_bits = 32}, {.kind = OpKind::matmul}), 3.12e12, 1e6);
  }
}

TEST(Arithmetic, ThatAGpuLacksIsNamed) {
  const auto fault = [](const Workload& workload, const char* gpu) {
    return arithmetic_fault(workload, platform::load_profile(gpu).profile).value_or("");
  };
  const Workload fp8 = one_layer_of({{.kind = OpKind::matmul, .fp8 = true}});
  const Workload tf32{.precision_bits = 32, .tf32 = true};
  EXPECT_THAT(fault(fp8, "a100"), HasSubstr("'a100' has no fp8"));
  EXPECT_THAT(fault(tf32, "v100"), HasSubstr("'v100' has no tf32"));
  EXPECT_EQ(fault(fp8, "rtx4090") + fault(tf32, "rtx4090") + fault({.precision_bits = 32}, "v100"), "");
}

TEST(LayerTime, MeasuredTimesAreUsedAsWrittenUnderEveryStack) {
  Workload workload = one_layer_of({product_of(1024, 512, 2048)});
  workload.layers[0].timings = {{.forward = 0.01, .backward = 0.02, .weight_grad = 0.008}};
  for (const std::string& stack : platform::stack_names()) {
    GpuProfile gpu = platform::load_profile("a100").profile;
    platform::apply_stack(stack, {}, gpu);
    const LayerTime time = layer_time(workload, 0, gpu, 2);
    EXPECT_DOUBLE_EQ(time.forward, 0.02) << stack;
    EXPECT_DOUBLE_EQ(time.backward(), 0.04) << stack;
    EXPECT_DOUBLE_EQ(time.weight_grad, 0.016) << stack;
  }
}

TEST(LayerTime, TheOptimizerReadsAndWritesItsState) {
  GpuProfile gpu = round_gpu();
  gpu.optimizer_passes = 2;
  EXPECT_DOUBLE_EQ(optimizer_time({}, 1e9, gpu), 2 * 28e-3);
}

TEST(Stacks, AGpuTakesTheFirstEntryThatItIsMeasuredAs) {
  const testing::Scratch scratch;
  const std::string stack =
      scratch.write("s.yaml", "gpus: {other: {idle_tiles: 1}, h100: {idle_tiles: 2}, b200: {idle_tiles: 3}}");
  for (const auto& [name, tiles] : {std::pair{"a100", 1}, {"generic", 1}, {"h200", 2}, {"b200", 3}}) {
    const GpuProfile before = platform::load_profile(name).profile;
    GpuProfile gpu = before;
    platform::apply_stack(stack, {}, gpu);
    EXPECT_EQ(gpu.idle_tiles, tiles) << name;
    EXPECT_EQ(std::pair(gpu.software, gpu.launch_seconds), std::pair(before.software, before.launch_seconds)) << name;
  }
}

TEST(Stacks, AProfilesOwnKeysComeBeforeItsStacks) {
  const GpuProfile gpu = platform::parse_profile("base: a100\nstack: cuda-graphs\nidle_tiles: 7", "g.yaml").profile;
  EXPECT_EQ(gpu.launch_seconds, 0);
  EXPECT_EQ(gpu.idle_tiles, 7);
}

TEST(Stacks, FaultsAreNamed) {
  const testing::Scratch scratch;
  GpuProfile gpu = platform::load_profile("a100").profile;
  const auto fault = [&](const std::string& stack) {
    return testing::input_error([&] { platform::apply_stack(stack, {}, gpu); });
  };
  EXPECT_THAT(fault("megatrn"), HasSubstr("did you mean 'megatron'"));
  EXPECT_THAT(fault(scratch.write("a.yaml", "gpus:\n  v100: {idle_tiles: 1}")),
              HasSubstr("add an entry named a100 or other"));
  EXPECT_THAT(fault(scratch.write("b.yaml", "gpus:\n  v100: {matmul_efficiency: 70}")),
              HasSubstr("b.yaml:2: matmul_efficiency"));
}

}  // namespace
}  // namespace bubblesim
