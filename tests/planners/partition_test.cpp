#include <gmock/gmock.h>

#include <cmath>

#include "planners/partition/blockwise.hpp"
#include "planners/partition/chain.hpp"
#include "planners/partition/fold.hpp"
#include "planners/partition/memory_aware.hpp"
#include "planners/recompute/knapsack.hpp"
#include "sim/simulate.hpp"
#include "tests/planners/cases.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Every way to cut `layers` into stages on `devices`.
std::vector<std::vector<Stage>> all_partitions(int layers, const std::vector<int>& devices) {
  std::vector<std::vector<Stage>> all;
  for (unsigned mask = 0; mask < 1U << (layers - 1); ++mask) {
    partition::Cuts cuts;
    for (int layer = 1; layer < layers; ++layer) {
      if ((mask >> (layer - 1) & 1U) != 0) cuts.push_back(layer);
    }
    if (cuts.size() + 1 == devices.size()) all.push_back(partition::stages_from(cuts, devices, layers));
  }
  return all;
}

/// The slowest stage, then the sum of squares.
using Evenness = std::pair<double, double>;
Evenness evenness(const std::vector<Stage>& stages, const partition::FoldCosts& costs) {
  Evenness result;
  for (const Stage& stage : stages) {
    const std::vector<double>& sums = costs.sums[costs.kind_of[&stage - stages.data()]];
    const double cost = sums[stage.last_layer + 1] - sums[stage.first_layer] + costs.sending[stage.last_layer];
    result = {std::max(result.first, cost), result.second + cost * cost};
  }
  return result;
}

/// Whole numbers, so that ties are exact, on two kinds of device.
partition::FoldCosts draw_costs(int layers, int stages, int most_sending) {
  partition::FoldCosts costs{{{0}, {0}}};
  for (int layer = 0; layer < layers; ++layer) {
    for (std::vector<double>& sums : costs.sums) sums.push_back(sums.back() + draw(0, one_in(5) ? 59 : 8));
    costs.sending.push_back(draw(0, most_sending));
  }
  for (int stage = 0; stage < stages; ++stage) costs.kind_of.push_back(draw(0, 1));
  return costs;
}

TEST(Partition, ChainEqualsBruteForceOnUnequalDevices) {
  for_all({.cases = 200}, [&] {
    const int layers = draw(1, 10);
    const std::vector<int> devices = partition::looped_placement(draw(1, layers), 1);
    const partition::FoldCosts costs = draw_costs(layers, static_cast<int>(devices.size()), /*most_sending=*/0);
    Evenness best{HUGE_VAL, 0};
    for (const std::vector<Stage>& stages : all_partitions(layers, devices))
      best = std::min(best, evenness(stages, costs));
    const Outcome<partition::Cuts> cuts = partition::balanced_cuts(
        partition::cut_points(chain(std::vector(layers, 1.0)), false), static_cast<int>(devices.size()),
        [&](int stage, int first, int end) {
          return costs.sums[costs.kind_of[stage]][end] - costs.sums[costs.kind_of[stage]][first];
        });
    ASSERT_EQ(evenness(partition::stages_from(*cuts, devices, layers), costs), best);
  });
}

bool keeps_skips_together(const Workload& workload, const std::vector<Stage>& stages, partition::SkipEnds ends) {
  const Plan plan{stages};
  return std::all_of(workload.edges.begin(), workload.edges.end(), [&](const Edge& edge) {
    const int from = plan.stage_of(edge.from);
    const int to = plan.stage_of(edge.to.front());
    return edge.kind != EdgeKind::skip || from + to == plan.stage_count() - 1 ||
           (ends == partition::SkipEnds::same_pair && from == to);
  });
}

TEST(Partition, FoldEqualsBruteForceOnRandomGraphs) {
  int infeasible = 0;
  for_all({.cases = 400}, [&] {
    const partition::SkipEnds ends = one_in(2) ? partition::SkipEnds::mirrored : partition::SkipEnds::same_pair;
    const int layers = draw(4, 11);
    const int devices = draw(1, 4);
    const Workload workload = draw_uneven_workload(layers);
    const partition::FoldCosts costs = draw_costs(layers, 2 * devices, /*most_sending=*/6);
    Evenness best{HUGE_VAL, 0};
    for (const std::vector<Stage>& stages : all_partitions(layers, partition::wave_placement(devices, 1))) {
      if (keeps_skips_together(workload, stages, ends)) best = std::min(best, evenness(stages, costs));
    }
    const Outcome<partition::Fold> fold =
        partition::fold_partition(workload, partition::cut_points(workload, false), costs, ends);
    ASSERT_EQ(static_cast<bool>(fold), best.first < HUGE_VAL);
    infeasible += fold ? 0 : 1;
    if (!fold) return;
    const std::vector<Stage> stages = partition::stages_from(fold->cuts, partition::wave_placement(devices, 1), layers);
    ASSERT_TRUE(keeps_skips_together(workload, stages, ends));
    ASSERT_EQ(evenness(stages, costs), best);
  });
  EXPECT_GT(infeasible, 20);
  EXPECT_LT(infeasible, 200);
}

TEST(Partition, MirroredHoldsForEveryPlacementAndForLongModels) {
  Engine engine(switched(4));
  for (const int layers : {24, 2000}) {
    // The way down takes nearly all the time, so a free fold would put the turn inside the first of the middle stages.
    Workload workload = unet({.layers = layers, .forward_seconds = 1e-4, .output_bytes = 1e3});
    for (int layer = layers / 2; layer < layers; ++layer)
      workload.layers[layer].timings = {{.forward = 1e-6, .backward = 2e-6, .weight_grad = 1e-6}};
    const Settings settings{.pp = 4, .partition = PartitionRule::mirrored, .effort = 0.01};
    for (const char* name : {"pulse", "1f1b", "hanayo", "auto"})
      EXPECT_TRUE(keeps_skips_together(workload, plan_named(name, {workload, engine, settings})->plan.stages,
                                       partition::SkipEnds::mirrored))
          << name;
    EXPECT_THAT(plan_named("1f1b", {workload, engine, {.pp = 3, .partition = PartitionRule::mirrored}}).why().reason,
                HasSubstr("3 stages cannot be mirrored"));
  }
}

TEST(Partition, LambdaMovesACutOffALargeTensor) {
  Workload workload = chain(std::vector(12, 0.01), /*output_bytes=*/1e3);
  workload.layers[2].output_bytes = 1e9;
  Engine engine(switched(2, {.rate = 1e9}));
  EXPECT_THAT(cuts_of(plan_named("pulse", {workload, engine, {.pp = 2, .communication_weight = 0}})->plan.stages),
              ElementsAre(3, 6, 9));
  EXPECT_NE(cuts_of(plan_named("pulse", {workload, engine, {.pp = 2}})->plan.stages).front(), 3);
}

TEST(Partition, BlockwiseFollowsItsFormulaAndKeepsTheEnds) {
  Workload workload = chain(std::vector(9, 1.0));
  const std::vector<int> blocks{-1, 0, 0, 1, 2, 3, 3, 4, -1};
  for (int layer = 0; layer < 9; ++layer) workload.layers[layer].block = blocks[layer];
  // ⌊(k + ½) · 3 / 5⌋ is 0, 0, 1, 2, 2.
  EXPECT_THAT(*partition::blockwise_cuts(workload, 3), ElementsAre(4, 5));
  EXPECT_THAT(partition::blockwise_cuts(workload, 6).why().reason, HasSubstr("5 whole blocks"));
}

TEST(Partition, ASlowGpuGetsFewerLayers) {
  Workload workload = chain(std::vector(12, 0.0));
  for (Layer& layer : workload.layers) {
    layer.timings.clear();
    layer.ops = {{.kind = OpKind::matmul, .flops = 1e14}};
  }
  Engine engine(two_nodes(/*gpus=*/1, /*memory_bytes=*/1e12, /*second_speed=*/0.5));
  EXPECT_THAT(cuts_of(plan_named("1f1b", {workload, engine, {.pp = 2}})->plan.stages), ElementsAre(8));
}

TEST(Partition, TenThousandLayersAreCutEvenly) {
  const Workload workload = unet({.layers = 10'000, .forward_seconds = 1e-4, .output_bytes = 1e3});
  Engine engine(switched(4));
  for (const char* name : {"1f1b", "pulse", "adapipe"}) {
    const Outcome<Planned> planned = plan_named(name, {workload, engine, {.pp = 4, .microbatches = 64, .effort = 0}});
    const double even = 1e4 / planned->plan.stage_count();
    for (const Stage& stage : planned->plan.stages)
      EXPECT_NEAR(stage.last_layer - stage.first_layer + 1, even, 0.05 * even) << name;
    EXPECT_EQ(planned->notes.empty(), name == std::string("1f1b"));
  }
}

TEST(AdaPipe, KnapsackEqualsBruteForce) {
  for_all({.cases = 300}, [&] {
    std::vector<std::vector<recompute::Saving>> groups(draw(1, 6), std::vector<recompute::Saving>(1));
    std::vector<recompute::Saving> sums(1);
    for (std::vector<recompute::Saving>& savings : groups) {
      for (int i = draw(0, 3); i > 0; --i)
        savings.push_back({.bytes = 1.0 * draw(0, 49), .seconds = 1.0 * draw(0, 19)});
      for (const recompute::Saving& sum : std::exchange(sums, {})) {
        for (const recompute::Saving& saving : savings)
          sums.push_back({sum.bytes + saving.bytes, sum.seconds + saving.seconds});
      }
    }
    const double bytes = draw(0, 25 * static_cast<int>(groups.size()));
    double best = HUGE_VAL;
    for (const recompute::Saving& sum : sums) best = sum.bytes >= bytes ? std::min(best, sum.seconds) : best;
    const std::vector<int> chosen = recompute::cheapest_savings(groups, bytes).value_or(std::vector<int>());
    ASSERT_EQ(chosen.empty(), best == HUGE_VAL);
    if (chosen.empty()) return;
    recompute::Saving total;
    for (std::size_t g = 0; g < groups.size(); ++g)
      total = {total.bytes + groups[g][chosen[g]].bytes, total.seconds + groups[g][chosen[g]].seconds};
    ASSERT_GE(total.bytes, bytes);
    ASSERT_EQ(total.seconds, best);
  });
}

TEST(AdaPipe, PartitionIsNearBruteForce) {
  Engine engine(switched(4, {.memory_bytes = 2e8}));
  double worst = 0, sum = 0;
  int cases = 0;
  for_all({.cases = 100}, [&] {
    const Settings settings{.pp = draw(2, 4), .microbatches = draw(4, 16)};
    const Workload workload = draw_uneven_workload(draw(7, 10));
    const model::JobCosts costs(workload, engine, settings);
    const partition::StageFitter fit =
        partition::stage_fitter(costs, {.microbatches = settings.microbatches}, settings.pp, true);
    const auto seconds = [&](const std::vector<Stage>& stages) {
      std::vector<partition::FittedStage> fitted;
      for (const Stage& stage : stages) {
        fitted.push_back(fit(stage.device, stage.first_layer, stage.last_layer + 1));
        if (fitted.back().excess > 0) return HUGE_VAL;
      }
      return partition::estimated_1f1b_seconds(fitted, settings.microbatches);
    };
    const std::vector<int> devices = partition::looped_placement(settings.pp, 1);
    double best = HUGE_VAL;
    for (const std::vector<Stage>& stages : all_partitions(workload.layer_count(), devices))
      best = std::min(best, seconds(stages));
    if (best == HUGE_VAL) discard_case();
    const partition::Cuts cuts =
        *partition::memory_aware_cuts(partition::cut_points(workload, false), settings.pp, settings.microbatches, fit);
    const double gap = seconds(partition::stages_from(cuts, devices, workload.layer_count())) / best - 1;
    worst = std::max(worst, gap);
    sum += gap;
    ++cases;
  });
  std::printf("AdaPipe's partition against brute force: mean gap %.3f%%, worst %.2f%%\n", 100 * sum / cases,
              100 * worst);
  EXPECT_LT(sum / cases, 0.005);
  EXPECT_LT(worst, 0.1);
}

TEST(AdaPipe, EstimateIsTheClosedFormOnEqualStages) {
  EXPECT_DOUBLE_EQ(
      estimated_1f1b_seconds(std::vector(4, partition::FittedStage{.forward = 1, .backward = 2}), /*microbatches=*/8),
      (8 + 4 - 1) * 3);
  EXPECT_DOUBLE_EQ(
      estimated_1f1b_seconds(std::vector(4, partition::FittedStage{.forward = 1, .backward = 2}), /*microbatches=*/1),
      4 * 3);
}

TEST(AdaPipe, EarlyStagesRecomputeJustEnoughAndGetFewerLayers) {
  Workload workload = chain(std::vector(16, 0.01));
  for (Layer& layer : workload.layers) layer.saved_bytes = 1e9;
  Engine engine(switched(4, {.memory_bytes = 6.5e9}));
  const Job job{workload,
                engine,
                {.pp = 4, .microbatches = 16, .recompute = RecomputeRule::adaptive, .reserve = {.fraction = 0}}};
  // Stage s holds 4 - s microbatches of its 4 layers. 6.5 GB lets it keep 1, 2, 3 and 4 of them.
  const Plan even = plan_named("1f1b", job)->plan;
  std::vector<int> recomputed(4);
  for (int layer = 0; layer < 16; ++layer) recomputed[layer / 4] += even.recompute[layer].whole ? 1 : 0;
  EXPECT_THAT(recomputed, ElementsAre(3, 2, 1, 0));
  EXPECT_LE(simulate(even, workload, engine).metrics.peak_memory_bytes, 6.5e9);

  for (Layer& layer : workload.layers) layer.saved_bytes = 0.2e9;
  workload.layers.resize(64, workload.layers.back());
  const Plan adapted = plan_named("adapipe", job)->plan;
  EXPECT_LT(adapted.stages[0].last_layer + 1, 64 - adapted.stages[3].first_layer);
  EXPECT_LE(simulate(adapted, workload, engine).metrics.peak_memory_bytes, 6.5e9);
  EXPECT_LT(seconds_of("adapipe", job), seconds_of("1f1b", job));
}

}  // namespace
}  // namespace bubblesim::testing
