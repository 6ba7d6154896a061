#include <gmock/gmock.h>

#include "sim/inference/footprint.hpp"
#include "sim/models/load.hpp"
#include "tests/planners/inference/even_model.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;

class DividedTokens : public testing::EvenModel {
 protected:
  /// Makes all of each layer's time that of its attention.
  void only_attend() {
    for (Layer& layer : model.layers) layer.ops = {{.kind = OpKind::attention, .flops = 1e18}};
  }
  double collected(const std::string& strategy, const Asked& settings) {
    return run(strategy, settings)->simulation.metrics.collective_bytes;
  }
};

TEST_F(DividedTokens, UlyssesByRingSendsItsClosedForm) {
  for (const int ring : {1, 2, 4, 8}) {
    // Of its eighth of four tensors a GPU keeps one part in `ulysses`. Its keys and values reach the rest of its ring.
    const double ulysses = 8.0 / ring;
    const double per_gpu = 4 * hidden / 8 * (ulysses - 1) / ulysses + (ring - 1) * 2 * hidden / 8;
    const Asked settings{.gpus = 8, .steps = 3, .ring = ring};
    EXPECT_DOUBLE_EQ(collected("ulysses", settings), 3 * 8 * 8 * 2 * per_gpu) << ring;
    EXPECT_EQ(approximate("ulysses", settings), 0);
  }
}

TEST_F(DividedTokens, FluxSendsItsClosedForm) {
  model = *load_workload({.source = "flux"});
  // 57 attentions over 4,096 tokens of the image and 512 of text, 3,072 wide. Each GPU sends 3/4 of four tensors'
  // eighths for Ulysses, and two of them round the ring.
  const double eighth = (4096 + 512) * 3072 * 2 / 8.0;
  EXPECT_DOUBLE_EQ(collected("ulysses", {.gpus = 8, .steps = 1, .guidance = false, .ring = 2}),
                   57 * 8 * (3 + 2) * eighth);
}

TEST_F(DividedTokens, OnlyTheRingCrossesNodes) {
  engine = std::make_unique<Engine>(testing::shared_nic({.nodes = 2, .gpus_per_node = 4, .nic_rate = 1e12}));
  const Metrics metrics = run("ulysses", {.gpus = 8, .steps = 1, .guidance = false, .ring = 2})->simulation.metrics;
  EXPECT_DOUBLE_EQ(metrics.inter_node_bytes, 8 * 2 * hidden + latent);
}

TEST_F(DividedTokens, ARingHidesTheTransfersThatItsAttentionOutlasts) {
  only_attend();
  const Asked settings{.gpus = 4, .steps = 1, .guidance = false, .ring = 4};
  const double block = pass_seconds / 8 / 16;
  for (const double rate : {1e10, 1e9, 1e8}) {
    use_links(rate);
    const double transfer = 2 * hidden / 4 / rate;
    EXPECT_NEAR(seconds("ulysses", settings), 8 * (3 * std::max(block, transfer) + block) + 3 * latent / 4 / rate, 1e-6)
        << rate;
  }
}

TEST_F(DividedTokens, ARingSaysWhenATraceGivesItNothingToHideBehind) {
  EXPECT_THAT(run("ulysses", {.gpus = 2, .ring = 2})->planned.notes,
              ::testing::ElementsAre(HasSubstr("no attention operations")));
  only_attend();
  EXPECT_THAT(run("ulysses", {.gpus = 2, .ring = 2})->planned.notes, ::testing::IsEmpty());
}

TEST_F(DividedTokens, ARingHoldsAtMostTwoOtherSharesOfKeysAndValues) {
  const auto working = [&](int ring) {
    return peak("ulysses", {.gpus = 8, .steps = 1, .ring = ring}, MemoryUse::activations);
  };
  const double share = 2 * 2 * hidden / 8;
  EXPECT_DOUBLE_EQ(working(2) - working(1), share);
  EXPECT_DOUBLE_EQ(working(8) - working(1), 2 * share);
}

TEST_F(DividedTokens, OnlyTheUlyssesFactorMustDivideTheHeads) {
  EXPECT_THAT(run("ulysses", {.gpus = 6}).why().reason, HasSubstr("use --ring 3"));
  EXPECT_EQ(run("ulysses", {.gpus = 6, .ring = 3})->planned.settings.ulysses, 2);
  EXPECT_EQ(run("ulysses", {.gpus = 6, .ulysses = 2})->planned.settings.ring, 3);
  EXPECT_THAT(run("ulysses", {.gpus = 6, .ring = 4}).why().reason, HasSubstr("--ring 4 does not divide the 6 GPUs"));
  EXPECT_THAT(run("ulysses", {.gpus = 2, .ulysses = 4}).why().reason, HasSubstr("--ulysses 4 does not divide"));
  EXPECT_THAT(run("ulysses", {.gpus = 8, .ulysses = 2, .ring = 2}).why().reason, HasSubstr("each pass has 8"));
  EXPECT_THAT(run("pipefusion", {.gpus = 6, .ulysses = 3}).why().reason, HasSubstr("8 attention heads"));
  EXPECT_THAT(run("pipefusion", {.gpus = 6, .ulysses = 4}).why().reason, HasSubstr("do not divide the 6 GPUs"));
}

TEST_F(DividedTokens, UlyssesInsideTheStagesOfPipeFusionDividesItsTime) {
  EXPECT_NEAR(seconds("pipefusion", {.gpus = 8, .ulysses = 2}), seconds("pipefusion", {.gpus = 4}) / 2, 1e-6);
  EXPECT_NEAR(seconds("pipefusion", {.gpus = 8, .cfg_split = true, .ulysses = 2}),
              seconds("pipefusion", {.gpus = 2}) / 4, 1e-6);
  EXPECT_EQ(approximate("pipefusion", {.gpus = 8, .ulysses = 2}), 49);
  EXPECT_EQ(approximate("pipefusion", {.gpus = 8, .patches = 1, .ulysses = 2}), 0);
}

TEST_F(DividedTokens, PipeFusionByUlyssesByRingSendsItsClosedForm) {
  const Asked settings{.gpus = 8, .steps = 5, .guidance = false, .patches = 3, .ulysses = 2, .ring = 2};
  const Metrics metrics = run("pipefusion", settings)->simulation.metrics;
  // Each step crosses one cut, the latent returns in all but the last, and then four GPUs join their quarters of it.
  EXPECT_NEAR(metrics.traffic.total(), 5 * hidden + 4 * latent + 3 * latent, 1e-3);
  // Ulysses moves only a patch's tensors. The ring moves all keys and values, in the warm-up and for each later patch.
  EXPECT_NEAR(metrics.collective_bytes, 8 * (5 * 4 * hidden / 2 + (1 + 4 * 3) * 2 * hidden), 1e-3);
}

TEST_F(DividedTokens, AStagesGpusAreNeighboursAndShareItsStaleKeys) {
  engine = std::make_unique<Engine>(testing::shared_nic({.nodes = 2, .gpus_per_node = 4, .nic_rate = 1e12}));
  const auto two_stages = run("pipefusion", {.gpus = 8, .steps = 2, .guidance = false, .ulysses = 4});
  EXPECT_DOUBLE_EQ(two_stages->simulation.metrics.inter_node_bytes, 2 * hidden + latent);
  for (const inference::ResidentBytes& held : resident_bytes(two_stages->planned.plan, model)) {
    EXPECT_DOUBLE_EQ(held.weights, 4 * layer_weights);
    EXPECT_DOUBLE_EQ(held.stale, 4 * 2 * hidden / 4);
  }
}

}  // namespace
}  // namespace bubblesim
