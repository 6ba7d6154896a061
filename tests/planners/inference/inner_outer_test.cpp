#include <gmock/gmock.h>

#include "planners/inference/strategies.hpp"
#include "sim/models/load.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim {
namespace {

using namespace inference;
using namespace inference::planning;

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// What forward hooks count on the modules that Hybridiff's code wraps, in diffusers 0.35.2's SDXL at 1024 px.
constexpr double sdxl_module_bytes = 128'581'632;
constexpr double sdxl_latent_bytes = 4 * 128 * 128 * 2;

TEST(InnerOuter, IsTheAuthorsCutOfSdxlOnAnyGpu) {
  const Workload sdxl = *load_workload({.source = "sdxl"});
  for (const char* platform : {"rtx3090-2", "v100-2x8", "h100-4x8"}) {
    Engine engine(load_platform(platform));
    for (const char* strategy : {"hybrid-cfg", "asyncdiff"}) {
      const auto run = simulate_inference(strategy, {sdxl, engine, {.gpus = 2, .split = Split::inner_outer}});
      std::vector<std::string> firsts;
      for (const ModelPart& part : run->planned.parts) firsts.push_back(sdxl.layers[part.layers.first].name);
      EXPECT_THAT(firsts, ElementsAre("conv_in", "down_blocks.2.resnets.0", "up_blocks.0.resnets.2")) << platform;
    }
  }
}

TEST(InnerOuter, BroadcastsEveryModulesOutput) {
  const Workload sdxl = *load_workload({.source = "sdxl"});
  Engine engine(load_platform("rtx3090-2"));
  const auto sent = [&](const std::string& strategy, InferenceSettings settings) {
    settings.gpus = 2;
    settings.split = Split::inner_outer;
    return simulate_inference(strategy, {sdxl, engine, settings})->simulation.metrics.traffic.total();
  };
  EXPECT_DOUBLE_EQ(sent("asyncdiff", {.warmup = 9}), 41 * 2 * sdxl_module_bytes);
  EXPECT_DOUBLE_EQ(sent("hybrid-cfg", {}), 5 * sdxl_module_bytes + (45 * 3 + 5) * sdxl_latent_bytes);
  EXPECT_DOUBLE_EQ(sent("hybrid-cfg", {.discrepancy = std::vector(50, 0.1)}),
                   4 * sdxl_module_bytes + (46 * 3 + 4) * sdxl_latent_bytes);
}

TEST(InnerOuter, TheOuterGpuRunsBothEndsAndThenSends) {
  constexpr double layer_seconds = 0.01, output_bytes = 1e6, rate = 1e9;
  const Workload model = testing::unet({.layers = 8, .forward_seconds = layer_seconds, .output_bytes = output_bytes});
  Engine engine(testing::switched(2, {.rate = rate}));
  const auto run = simulate_inference(
      "asyncdiff",
      {model, engine, {.gpus = 2, .steps = 11, .guidance = false, .warmup = 1, .split = Split::inner_outer}});
  EXPECT_THAT(run->planned.settings.cuts, ElementsAre(2, 6));
  EXPECT_EQ(approximate_steps(run->planned.plan), 10);
  // Each GPU has two down blocks, which return an output and a skip, and two up blocks.
  const double step = 4 * layer_seconds + 6 * output_bytes / rate;
  EXPECT_NEAR(run->simulation.metrics.seconds, 8 * layer_seconds + 10 * step, 1e-6);
}

TEST(InnerOuter, MakesValidPlansOnAnyNumberOfGpus) {
  const Workload sd15 = *load_workload({.source = "sd15"});
  Engine engine(testing::switched(8));
  for (int gpus = 2; gpus <= 8; ++gpus) {
    const InferenceSettings settings{
        .gpus = gpus, .steps = 6, .warmup = 1, .stride = 1 + gpus % 2, .split = Split::inner_outer, .tau_cap = 1};
    EXPECT_EQ(std::ssize(simulate_inference("hybrid-cfg", {sd15, engine, settings})->planned.parts), gpus + 1);
    EXPECT_EQ(approximate_steps(simulate_inference("asyncdiff", {sd15, engine, settings})->planned.plan), 5);
  }
}

TEST(InnerOuter, SaysWhyAModelOrItsCutsDoNotSuit) {
  Engine engine(testing::switched(8));
  const auto reason = [&](const Workload& model, int gpus, const std::vector<int>& cuts) {
    return simulate_inference("asyncdiff", {model, engine, {.gpus = gpus, .split = Split::inner_outer, .cuts = cuts}})
        .why()
        .reason;
  };
  const Workload sd15 = *load_workload({.source = "sd15"});
  EXPECT_THAT(reason(*load_workload({.source = "sd3"}), /*gpus=*/2, /*cuts=*/{}), HasSubstr("no UNet"));
  EXPECT_THAT(reason(sd15, /*gpus=*/2, /*cuts=*/{4}), HasSubstr("takes 2 cuts"));
  EXPECT_THAT(reason(sd15, /*gpus=*/2, /*cuts=*/{3, 30}), HasSubstr("starts none; cut at 2"));
}

}  // namespace
}  // namespace bubblesim
