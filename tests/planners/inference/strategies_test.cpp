#include "planners/inference/strategies.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/inference/footprint.hpp"
#include "sim/models/load.hpp"
#include "tests/planners/inference/even_model.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/property.hpp"

namespace bubblesim {
namespace {

using namespace inference;
using namespace inference::planning;

using ::testing::HasSubstr;

class Inference : public testing::EvenModel {};

TEST_F(Inference, CfgIsExactlyTwiceAsFastOnAFreeNetwork) {
  EXPECT_DOUBLE_EQ(seconds("single", {}), 50 * 2 * pass_seconds);
  EXPECT_DOUBLE_EQ(seconds("single", {.guidance = false}), 50 * pass_seconds);
  EXPECT_EQ(seconds("single", {}) / seconds("cfg", {.gpus = 2}), 2);
}

TEST_F(Inference, HybridCfgMeetsItsCeilingOnAFreeNetwork) {
  for (const int k : {0, 1, 5, 30}) {
    const InferenceSettings settings{.gpus = 2, .split_steps = k};
    EXPECT_DOUBLE_EQ(seconds("single", {}) / seconds("hybrid-cfg", settings), 2 * 50 / (50 - k / 2.0)) << k;
    EXPECT_EQ(approximate("hybrid-cfg", settings), k);
  }
}

TEST_F(Inference, HybridCfgSpendsOneOfItsStepsOnAFullPassWhereTheCurveFlattens) {
  const InferenceSettings settings{.gpus = 2, .split_steps = 5, .discrepancy = std::vector(50, 0.1)};
  EXPECT_DOUBLE_EQ(seconds("hybrid-cfg", settings), (46 + 4 / 2.0) * pass_seconds);
  EXPECT_EQ(approximate("hybrid-cfg", settings), 4);
}

TEST_F(Inference, HybridCfgWithMoreGpusCutsMorePartsOrRunsAnImagePerPair) {
  EXPECT_DOUBLE_EQ(seconds("hybrid-cfg", {.gpus = 4}), (45 + 5 / 4.0) * pass_seconds);
  EXPECT_DOUBLE_EQ(seconds("hybrid-cfg", {.gpus = 2, .images = 4}), 47.5 * pass_seconds);
  EXPECT_DOUBLE_EQ(sent("hybrid-cfg", {.gpus = 2, .images = 4}), 4 * sent("hybrid-cfg", {.gpus = 2}));
}

TEST_F(Inference, HybridCfgWaitsForEverySend) {
  use_links(1e9);
  // The predictions cross each other; then the latent follows. A split step sends the hidden state instead of one.
  const double ordinary = pass_seconds + 2 * latent / 1e9;
  const double split = pass_seconds / 2 + (hidden + latent) / 1e9;
  EXPECT_NEAR(seconds("hybrid-cfg", {.gpus = 2}), 45 * ordinary + 5 * split, 1e-6);
  EXPECT_DOUBLE_EQ(sent("hybrid-cfg", {.gpus = 2}), 45 * 3 * latent + 5 * (hidden + 2 * latent));
}

TEST_F(Inference, SkipsCrossTheCutAndMoveIt) {
  model.edges = {{.from = 3, .to = {4}, .bytes = 50 * hidden}, {.from = 0, .to = {7}, .bytes = 3 * hidden}};
  EXPECT_DOUBLE_EQ(run("hybrid-cfg", {.gpus = 2})->simulation.metrics.traffic.skip, 5 * 53 * hidden);
  use_links(1e9);
  // In the middle a split step would take 40 + 54 ms. One layer earlier it takes 50 ms.
  const auto slow = run("hybrid-cfg", {.gpus = 2});
  EXPECT_EQ(slow->planned.settings.cuts, std::vector{3});
  EXPECT_DOUBLE_EQ(slow->simulation.metrics.traffic.skip, 5 * 3 * hidden);
}

TEST_F(Inference, NoOtherCutMakesHybridCfgFaster) {
  use_links(1e9);
  testing::for_all({.cases = 20}, [&] {
    model = testing::unet({.layers = 8, .forward_seconds = 0.01, .output_bytes = 0});
    for (Layer& layer : model.layers) {
      layer.timings.front().forward = 1e-3 * testing::draw(1, 20);
      layer.output_bytes = 1e6 * testing::draw(0, 29);
    }
    for (Edge& skip : model.edges) skip.bytes = 1e6 * testing::draw(0, 9);
    InferenceSettings settings{.gpus = 2, .steps = 3, .tau_cap = 0};
    const double chosen = seconds("hybrid-cfg", settings);
    for (int cut = 1; cut < 8; ++cut) {
      settings.cuts = {cut};
      EXPECT_LE(chosen, seconds("hybrid-cfg", settings) + 1e-8) << "cut " << cut;
    }
  });
}

TEST_F(Inference, Sd3SendsItsHiddenStateInEachSplitStep) {
  model = *load_workload({.source = "sd3"});
  const auto traffic = [&](int k) {
    return run("hybrid-cfg", {.gpus = 2, .split_steps = k})->simulation.metrics.traffic;
  };
  // 4,096 image tokens and 333 of text, 1,536 wide; the latent is 16 × 128 × 128. An ordinary step sends one more.
  const double state = (4096 + 333) * 1536 * 2;
  EXPECT_DOUBLE_EQ(traffic(6).main - traffic(5).main, state - 16 * 128 * 128 * 2);
  EXPECT_NEAR(state, 13.6e6, 0.01e6);
  EXPECT_EQ(traffic(5).skip, 0);
}

TEST_F(Inference, AsyncDiffRunsItsPartsAtOnceAfterTheWarmUp) {
  const double step = 2 * pass_seconds;
  EXPECT_DOUBLE_EQ(seconds("asyncdiff", {.gpus = 4, .warmup = 3}), 3 * step + 47 * step / 4);
  EXPECT_DOUBLE_EQ(sent("asyncdiff", {.gpus = 4, .warmup = 3}), 47 * 3 * 2 * (3 * hidden + latent));
  EXPECT_EQ(approximate("asyncdiff", {.gpus = 4, .warmup = 3}), 47);
  // 49 steps take 25 rounds.
  EXPECT_DOUBLE_EQ(seconds("asyncdiff", {.gpus = 3, .warmup = 1, .stride = 2}), step + 25 * step / 2);
  EXPECT_EQ(approximate("asyncdiff", {.gpus = 3, .warmup = 1, .stride = 2}), 49);
}

TEST_F(Inference, ABroadcastEntersEachNodeOnce) {
  engine = std::make_unique<Engine>(testing::shared_nic({.nodes = 2, .gpus_per_node = 2, .nic_rate = 1e12}));
  const Metrics metrics = run("asyncdiff", {.gpus = 4, .steps = 2, .guidance = false, .warmup = 1})->simulation.metrics;
  EXPECT_DOUBLE_EQ(metrics.inter_node_bytes, 3 * hidden + latent);
  EXPECT_DOUBLE_EQ(metrics.traffic.total(), 3 * (3 * hidden + latent));
}

TEST_F(Inference, UlyssesWaitsForFourTensorsPerAttention) {
  use_links(1e9);
  const InferenceSettings settings{.gpus = 4, .steps = 10, .guidance = false};
  // Of its quarter of each tensor, a GPU keeps a quarter.
  const double per_gpu = (8 * 4 * hidden / 4 * 3 / 4) + 3 * latent / 4;
  EXPECT_DOUBLE_EQ(sent("ulysses", settings), 10 * 4 * per_gpu);
  EXPECT_NEAR(seconds("ulysses", settings), 10 * (pass_seconds / 4 + per_gpu / 1e9), 1e-6);
  EXPECT_EQ(approximate("ulysses", settings), 0);
}

TEST_F(Inference, DistriFusionHidesItsGathersAfterTheWarmUp) {
  use_links(1e9);
  const InferenceSettings settings{.gpus = 4};
  const double gathers = 8 * hidden;  // Each GPU sends its half of the keys and values.
  const double predictions = 3 * latent / 2;
  EXPECT_NEAR(seconds("distrifusion", settings), 50 * pass_seconds / 2 + 5 * gathers / 1e9 + 50 * predictions / 1e9,
              1e-3);
  EXPECT_DOUBLE_EQ(sent("distrifusion", settings), 4 * (49 * gathers + 50 * predictions));
  EXPECT_EQ(approximate("distrifusion", settings), 45);
  EXPECT_EQ(approximate("distrifusion", {.gpus = 2}), 0);
}

TEST_F(Inference, DistriFusionCannotOutrunItsRefreshes) {
  use_links(1e8);
  EXPECT_GT(seconds("distrifusion", {.gpus = 4}), 49 * 8 * hidden / 1e8);
}

TEST_F(Inference, ConvolutionsSwapBordersBetweenNeighbours) {
  for (Layer& layer : model.layers) layer.spatial = {.convolutions = 1, .border_bytes = 100};
  const InferenceSettings settings{.gpus = 4, .steps = 3, .guidance = false};
  EXPECT_DOUBLE_EQ(sent("distrifusion", settings), 3 * (8 * 6 * 100 + 3 * latent));
}

TEST_F(Inference, PipeFusionFillsItsPipelineOnce) {
  const InferenceSettings settings{.gpus = 4, .guidance = false};
  EXPECT_DOUBLE_EQ(seconds("pipefusion", settings), pass_seconds + (49 * 4 + 3) * pass_seconds / 16);
  EXPECT_DOUBLE_EQ(sent("pipefusion", settings), 50 * 3 * hidden + 49 * latent);
  EXPECT_EQ(approximate("pipefusion", settings), 49);
  // With half as many patches as stages, half of the GPUs wait.
  EXPECT_NEAR(seconds("pipefusion", {.gpus = 4, .guidance = false, .patches = 2}), 25.5 * pass_seconds,
              pass_seconds / 4);
}

TEST_F(Inference, TheCfgSplitRunsTwoUnguidedHalves) {
  for (const char* strategy : {"pipefusion", "ulysses", "distrifusion"}) {
    EXPECT_DOUBLE_EQ(seconds(strategy, {.gpus = 8, .cfg_split = true}),
                     seconds(strategy, {.gpus = 4, .guidance = false}))
        << strategy;
  }
}

TEST_F(Inference, GpusHoldTheWeightsTheyRunAndTheKeysTheyReuse) {
  const auto resident = [&](const std::string& strategy, const InferenceSettings& settings) {
    const ResidentBytes last = resident_bytes(run(strategy, settings)->planned.plan, model).back();
    return std::pair(last.weights, last.stale);
  };
  EXPECT_EQ(resident("ulysses", {.gpus = 4}), std::pair(16e6, 0.0));
  EXPECT_EQ(resident("distrifusion", {.gpus = 4}), std::pair(16e6, 8 * 2 * hidden));
  EXPECT_EQ(resident("pipefusion", {.gpus = 4}), std::pair(4e6, 2 * 2 * 2 * hidden));
  // The weights, and a layer's input and output for a batch of two.
  EXPECT_DOUBLE_EQ(run("single", {})->simulation.metrics.peak_memory_bytes, 16e6 + 2 * 2 * hidden);
}

TEST_F(Inference, SaysWhyAStrategyDoesNotSuit) {
  EXPECT_THAT(run("cfg", {.gpus = 2, .guidance = false}).why().reason, HasSubstr("guidance"));
  EXPECT_THAT(run("hybrid-cfg", {}).why().reason, HasSubstr("two GPUs"));
  EXPECT_THAT(run("hybrid-cfg", {.gpus = 2, .cuts = {2, 4}}).why().reason, HasSubstr("1 cut"));
  EXPECT_THAT(run("asyncdiff", {.gpus = 2, .stride = 2}).why().reason, HasSubstr("three GPUs"));
  EXPECT_THAT(run("ulysses", {.gpus = 3}).why().reason, HasSubstr("8 attention heads"));
  EXPECT_THAT(run("pipefusion", {.gpus = 3, .cfg_split = true}).why().reason, HasSubstr("even"));
  model.family = Family::unet;
  EXPECT_THAT(run("pipefusion", {.gpus = 2}).why().reason, HasSubstr("UNet"));
  EXPECT_THAT(run("ulysses", {.gpus = 2}).why().reason, HasSubstr("UNet"));
  model = testing::chain({1, 1});
  EXPECT_THAT(run("asyncdiff", {.gpus = 3}).why().reason, HasSubstr("2 layers"));
  model.family = Family::language_model;
  EXPECT_THAT(run("single", {}).why().reason, HasSubstr("language model"));
}

TEST_F(Inference, RefusesARunOverTheLimitOnTasks) {
  EXPECT_THAT(testing::input_error([&] { seconds("pipefusion", {.gpus = 8, .steps = 10'000, .patches = 1024}); }),
              HasSubstr("over the limit"));
  model = testing::chain(std::vector(2000, 0.001));
  EXPECT_THAT(testing::input_error([&] { seconds("ulysses", {.gpus = 8, .steps = 10'000}); }),
              HasSubstr("over the limit"));
}

/// The settings, and the same with each option that the strategy takes and the GPUs allow.
std::vector<InferenceSettings> with_each_option(const InferenceStrategy& strategy, const InferenceSettings& plain) {
  std::vector<InferenceSettings> all{plain};
  if (strategy.shards_weights) all.emplace_back(plain).shard_weights = true;
  if (!strategy.trades_heads || plain.gpus % 2 != 0) return all;
  all.emplace_back(plain).ring = 2;
  all.emplace_back(plain).ulysses = 2;
  if (plain.gpus % 4 != 0) return all;
  InferenceSettings& everything = all.emplace_back(plain);
  everything.cfg_split = true;
  everything.ring = 2;
  everything.shard_weights = strategy.shards_weights;
  return all;
}

TEST_F(Inference, EveryStrategyKeepsTheInvariants) {
  model = testing::unet({.layers = 8, .forward_seconds = 0.01, .output_bytes = hidden});
  for (Layer& layer : model.layers) layer.parameters = layer_weights / 2;
  use_links(1e10);
  const auto check = [&](const std::string& strategy, InferenceSettings settings) {
    const auto plain = run(strategy, settings);
    ASSERT_TRUE(plain || settings.gpus == 1) << plain.why().reason;
    if (!plain) return;
    const Metrics& metrics = plain->simulation.metrics;
    const double work = metrics.compute_seconds * static_cast<double>(metrics.gpus.size());
    if (approximate_steps(plain->planned.plan) == 0) {
      EXPECT_GE(work, settings.steps * 2 * pass_seconds - 1e-6);
    }
    EXPECT_GE(metrics.exposed_seconds, 0);
    double held = 0;
    for (const GpuUse& gpu : metrics.gpus) held += gpu.peak.of(MemoryUse::weights);
    EXPECT_GE(held, 8 * layer_weights);
    if (settings.gpus == 4) {
      InferenceSettings side_by_side = settings;
      side_by_side.images = 2;
      EXPECT_NEAR(seconds(strategy, side_by_side), metrics.seconds, 1e-6);
    }
    settings.encode_seconds = 0.25;
    settings.decode_seconds = 0.5;
    EXPECT_NEAR(seconds(strategy, settings), metrics.seconds + 0.75, 1e-3);
  };
  for (const InferenceStrategy& strategy : inference_strategies()) {
    for (const int gpus : {1, 2, 3, 4, 8}) {
      for (const int steps : {1, 2, 7}) {
        const auto variants = with_each_option(strategy, {.gpus = gpus, .steps = steps, .warmup = 2, .tau_cap = 1});
        for (std::size_t variant = 0; variant < variants.size(); ++variant) {
          SCOPED_TRACE(fmt::format("{} on {} for {}, variant {}", strategy.name, gpus, steps, variant));
          check(strategy.name, variants[variant]);
        }
      }
    }
  }
}

}  // namespace
}  // namespace bubblesim
