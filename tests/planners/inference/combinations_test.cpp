#include "planners/inference/combinations.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "planners/inference/screening.hpp"
#include "tests/planners/inference/even_model.hpp"

namespace bubblesim::inference::planning {
namespace {

class Combinations : public testing::EvenModel {
 protected:
  double seconds_of(const Combination& combination) { return seconds(combination.strategy, combination.settings); }
};

TEST_F(Combinations, AFewStepsPredictTheWholeRun) {
  use_links(2e9);
  const Asked settings{
      .gpus = 4, .steps = 12, .encode_seconds = 0.5, .decode_seconds = 0.25, .warmup = 3, .shard_weights = true};
  for (const Combination& each : list_combinations(settings, engine->platform())) {
    const Screening screening = screen(inference_strategy(each.strategy), {model, *engine, each.settings}, {});
    EXPECT_NEAR(screening.seconds / seconds_of(each), 1, 0.01) << each.strategy;
  }
}

TEST_F(Combinations, NoneIsFasterThanTheBest) {
  for (const double nic_rate : {1e8, 1e11}) {
    engine = std::make_unique<Engine>(
        testing::shared_nic({.nodes = 2, .gpus_per_node = 2, .nic_rate = nic_rate, .inner_rate = 1e9}));
    const Asked settings{.gpus = 4, .steps = 8};
    double fastest = HUGE_VAL;
    double fastest_exact = HUGE_VAL;
    for (const Combination& each : list_combinations(settings, engine->platform())) {
      const auto whole = run(each.strategy, each.settings);
      fastest = std::min(fastest, whole->simulation.metrics.seconds);
      if (approximate_steps(whole->planned.plan) == 0)
        fastest_exact = std::min(fastest_exact, whole->simulation.metrics.seconds);
    }
    const BestCombinations best = best_combinations({model, *engine, settings}, {});
    EXPECT_NEAR(seconds_of(best.fastest.value_or(Combination{})) / fastest, 1, 0.01) << nic_rate;
    EXPECT_NEAR(seconds_of(best.fastest_exact.value_or(Combination{})) / fastest_exact, 1, 0.01) << nic_rate;
  }
}

TEST_F(Combinations, KeepWhatTheSettingsFix) {
  const auto all = list_combinations({.gpus = 8, .cfg_split = true, .patches = 5, .ring = 2}, engine->platform());
  // On eight GPUs, Ulysses of two or a pipeline of two around the ring; on four, the ring alone.
  ASSERT_EQ(all.size(), 3);
  for (const Combination& each : all) {
    EXPECT_EQ(each.settings.cfg_split, true);
    EXPECT_EQ(each.settings.patches, 5);
    EXPECT_EQ(run(each.strategy, each.settings)->planned.settings.ring, 2);
  }
}

TEST_F(Combinations, ThoseOverTheLimitOnTasksAreCountedAndLeftOut) {
  model = testing::chain(std::vector(4000, 0.001));
  const BestCombinations best = best_combinations({model, *engine, {.gpus = 2, .steps = 2000, .guidance = false}}, {});
  EXPECT_EQ(best.too_large, 2);
  EXPECT_EQ(best.fastest.value_or(Combination{}).strategy, "pipefusion");
}

}  // namespace
}  // namespace bubblesim::inference::planning
