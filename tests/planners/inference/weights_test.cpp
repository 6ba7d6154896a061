#include <gmock/gmock.h>

#include "sim/cost/layer_time.hpp"
#include "tests/planners/inference/even_model.hpp"

namespace bubblesim {
namespace {

class InferenceWeights : public testing::EvenModel {
 protected:
  static constexpr double text_weights = 8e6;
  static constexpr double autoencoder_weights = 3e5;

  /// Text takes a second, the input image two and decoding four.
  void add_encoders() {
    const double flops = 1e18 / operations_time(model, std::vector<Op>{{.kind = OpKind::matmul, .flops = 1e18}},
                                                engine->platform().profile(0), 1)
                                    .forward;
    const auto add = [&](Encoder::Job job, double weights, double seconds, double working) {
      model.encoders.push_back({.job = job,
                                .weight_bytes = weights,
                                .ops = {{.kind = OpKind::matmul, .flops = seconds * flops}},
                                .working_bytes = working});
    };
    add(Encoder::Job::encodes_text, text_weights, 1, 1e7);
    add(Encoder::Job::encodes_pixels, autoencoder_weights / 3, 2, 2e8);
    add(Encoder::Job::decodes_latent, 2 * autoencoder_weights / 3, 4, 1e9);
  }
};

TEST_F(InferenceWeights, ShardedOnesAreGatheredOnceAStep) {
  for (const char* strategy : {"cfg", "distrifusion", "ulysses"}) {
    for (const bool cfg_split : {false, true}) {
      Asked settings{.gpus = 4, .steps = 3, .cfg_split = cfg_split};
      const double whole = sent(strategy, settings);
      settings.shard_weights = true;
      const int gpus = run(strategy, settings)->planned.plan.gpus;
      EXPECT_DOUBLE_EQ(sent(strategy, settings) - whole, 3 * (gpus - 1) * 8 * layer_weights) << strategy;
    }
  }
}

TEST_F(InferenceWeights, AGpuHoldsItsShardAndTwoWholeBlocks) {
  const Asked settings{.gpus = 4, .steps = 3, .shard_weights = true};
  EXPECT_DOUBLE_EQ(peak("ulysses", settings, MemoryUse::weights), (8.0 / 4 + 2) * layer_weights);
  for (int layer = 0; layer < 8; ++layer) model.layers[layer].block = layer / 2;
  EXPECT_DOUBLE_EQ(peak("ulysses", settings, MemoryUse::weights), (8.0 / 4 + 4) * layer_weights);
}

TEST_F(InferenceWeights, TheNextBlockIsGatheredWhileThisOneRuns) {
  for (Layer& layer : model.layers) layer.output_bytes = 0;
  model.input_bytes = 0;
  const double block = pass_seconds / 8;
  for (const double rate : {1e9, 1e7}) {
    use_links(rate);
    const double gather = layer_weights / 2 / rate;
    EXPECT_NEAR(seconds("cfg", {.gpus = 2, .steps = 3, .shard_weights = true}),
                gather + 23 * std::max(gather, block) + block, 1e-6)
        << rate;
  }
}

TEST_F(InferenceWeights, QuantisedOnesTakeLessRoomAndLessSending) {
  const Asked sharded{.gpus = 2, .steps = 1, .shard_weights = true};
  const double whole = sent("cfg", sharded);
  model.parameter_bytes.quantised = 0.5;
  for (Layer& layer : model.layers) layer.quantised_parameters = layer.frozen_parameters = layer.parameters;
  EXPECT_DOUBLE_EQ(peak("single", {}, MemoryUse::weights), 8 * layer_weights / 4);
  EXPECT_DOUBLE_EQ(whole - sent("cfg", sharded), 8 * layer_weights * 3 / 4);
}

TEST_F(InferenceWeights, EveryGpuHoldsTheEncodersAndOnlyThoseOfTextAreSharded) {
  add_encoders();
  for (Encoder& encoder : model.encoders) encoder.ops.clear();
  for (const int gpu : {0, 3}) {
    EXPECT_DOUBLE_EQ(peak("pipefusion", {.gpus = 4}, MemoryUse::weights, gpu),
                     2 * layer_weights + text_weights + autoencoder_weights);
    EXPECT_DOUBLE_EQ(peak("ulysses", {.gpus = 4, .steps = 2, .shard_weights = true}, MemoryUse::weights, gpu),
                     4 * layer_weights + text_weights / 4 + autoencoder_weights);
  }
  EXPECT_DOUBLE_EQ(seconds("single", {.steps = 1}), 2 * pass_seconds);
  EXPECT_DOUBLE_EQ(peak("single", {}, MemoryUse::activations), 2 * 2 * hidden);
}

TEST_F(InferenceWeights, EncodersRunForEachPromptAndOneGpuDecodes) {
  add_encoders();
  EXPECT_NEAR(seconds("single", {.steps = 1, .guidance = false}), 1 + 2 + pass_seconds + 4, 1e-3);
  EXPECT_NEAR(seconds("cfg", {.gpus = 2, .steps = 1}), 2 * 1 + 2 + pass_seconds + 4, 1e-3);
  EXPECT_DOUBLE_EQ(peak("cfg", {.gpus = 2}, MemoryUse::activations, 0), 1e9);
  EXPECT_DOUBLE_EQ(peak("cfg", {.gpus = 2}, MemoryUse::activations, 1), 2e8);
  EXPECT_DOUBLE_EQ(sent("cfg", {.gpus = 2, .steps = 1, .shard_weights = true}),
                   3 * latent + 8 * layer_weights + text_weights);
}

TEST_F(InferenceWeights, GivenTimesReplaceThoseOfTheEncodersButNotTheirMemory) {
  add_encoders();
  const Asked settings{.steps = 1, .guidance = false, .encode_seconds = 0, .decode_seconds = 0.5};
  EXPECT_DOUBLE_EQ(seconds("single", settings), pass_seconds + 0.5);
  EXPECT_DOUBLE_EQ(peak("single", settings, MemoryUse::activations), 1e9);
}

}  // namespace
}  // namespace bubblesim
