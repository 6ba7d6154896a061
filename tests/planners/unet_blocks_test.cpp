#include <gmock/gmock.h>

#include "planners/partition/blockwise.hpp"
#include "sim/models/load.hpp"
#include "sim/simulate.hpp"
#include "tests/planners/cases.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<std::string> later_stages(const Workload& workload, int stages) {
  std::vector<std::string> names;
  const Outcome<partition::Cuts> cuts = partition::unet_block_cuts(workload, stages);
  for (const int cut : *cuts) names.push_back(workload.layers[cut].name);
  return names;
}

/// MiB per sample under a baseline of the PULSE paper (Sun et al., arXiv 2606.19163).
Traffic baseline_traffic(const std::string& strategy, const std::string& preset, int pp) {
  const Workload workload = *load_workload({.source = preset, .latent = Latent{32, 32}, .context_gradient = true});
  Engine engine(switched(pp));
  const Settings settings{
      .pp = pp, .microbatches = 1, .skips = SkipRouting::stack, .partition = PartitionRule::unet_blocks, .waves = 1};
  const Traffic bytes =
      simulate(plan_named(strategy, {workload, engine, settings})->plan, workload, engine).metrics.traffic;
  return {bytes.main / 0x1p20, bytes.skip / 0x1p20, bytes.conditioning / 0x1p20};
}

TEST(UNetBlocks, ADownsamplerOpensABlockAndAnUpsamplerClosesOne) {
  const Workload sd21 = *load_workload({.source = "sd21"});
  EXPECT_THAT(later_stages(sd21, 2), ElementsAre("up_blocks.0.resnets.0"));
  EXPECT_THAT(later_stages(sd21, 3), ElementsAre("down_blocks.1.downsamplers.0", "up_blocks.0.resnets.0"));
  EXPECT_THAT(later_stages(sd21, 6),
              ElementsAre("down_blocks.1.downsamplers.0", "down_blocks.2.downsamplers.0", "up_blocks.0.resnets.0",
                          "up_blocks.2.resnets.0", "up_blocks.3.resnets.0"));
  EXPECT_THAT(partition::unet_block_cuts(sd21, 9).why().reason, HasSubstr("4 down blocks and 4 up blocks"));
}

TEST(UNetBlocks, EarlierStagesTakeTheRemainder) {
  // 22 blocks each way are 6, 6, 5 and 5.
  EXPECT_THAT(later_stages(*load_workload({.source = "sd2-4.6b"}), 8),
              ElementsAre("down_blocks.6.resnets.0", "down_blocks.12.resnets.0", "down_blocks.17.resnets.0",
                          "up_blocks.0.resnets.0", "up_blocks.6.resnets.0", "up_blocks.12.resnets.0",
                          "up_blocks.17.resnets.0"));
}

TEST(UNetBlocks, ATraceWithoutDiffusersPathsIsDividedByItsSkips) {
  Workload workload = chain(std::vector(9, 1.0));
  EXPECT_THAT(partition::unet_block_cuts(workload, 4).why().reason, HasSubstr("no UNet"));
  // Four blocks down, two in the middle, and three up.
  workload.edges = {{.from = 0, .to = {8}}, {.from = 3, .to = {6}}};
  EXPECT_THAT(*partition::unet_block_cuts(workload, 4), ElementsAre(2, 6, 8));
  workload.edges = {{.from = 0, .to = {2}}, {.from = 3, .to = {6}}};
  EXPECT_THAT(partition::unet_block_cuts(workload, 4).why().reason, HasSubstr("no UNet"));
}

TEST(UNetBlocks, GiveTheBytesThatThePulsePaperCounts) {
  const auto skip_percent = [](const Traffic& traffic) { return 100 * traffic.skip / traffic.total(); };
  EXPECT_NEAR(baseline_traffic("1f1b", "sd2-4.6b", 8).total(), 61.05, 0.005);
  EXPECT_NEAR(baseline_traffic("hanayo", "sd2-4.6b", 8).total(), 117.56, 0.005 * 117.56);
  EXPECT_NEAR(skip_percent(baseline_traffic("1f1b", "sd21", 4)), 85.5, 0.05);
  EXPECT_NEAR(skip_percent(baseline_traffic("1f1b", "sd2-2.5b", 4)), 95.0, 0.05);
}

}  // namespace
}  // namespace bubblesim::testing
