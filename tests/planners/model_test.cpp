#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <span>

#include "planners/model/assessment.hpp"
#include "planners/model/bounds.hpp"
#include "planners/model/replay.hpp"
#include "sim/models/load.hpp"
#include "sim/simulate.hpp"
#include "tests/planners/cases.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/plans.hpp"

namespace bubblesim::testing {
namespace {

double simulated_seconds(const Plan& plan, const Job& job) {
  return simulate(plan, job.workload, job.engine).metrics.seconds;
}

double modelled_seconds(const Planned& planned, const Job& job) {
  const model::JobCosts costs(job.workload, job.engine, model::settings_of(planned));
  const model::ScheduleProblem problem =
      model::schedule_problem(planned.plan, costs, model::splits_backward(planned.plan.orders));
  return model::Replay(problem).run(planned.plan.orders);
}

void expect_model_equals_simulation(CollectiveModel collectives) {
  Platform platform = switched(8, {.latency = 2e-3});
  platform.collectives = collectives;
  Engine engine(platform);
  for_all({.cases = 200}, [&] {
    Workload workload = draw_uneven_workload(16);
    if (one_in(2)) workload.runtime = {1e-4 * draw(0, 9), 1e-4 * draw(0, 9), 1e9 * draw(0, 2), 1e10 * draw(0, 2)};
    Planned planned{draw_plan(workload, draw(1, 4))};
    planned.plan.dp = draw(1, 8 / planned.plan.pp());
    planned.plan.sharding = draw_from(shardings).value;
    // A data rank's collectives would share its links with those of the tokens.
    if (planned.plan.pp() == 1 && one_in(3)) {
      planned.plan.cp = std::exchange(planned.plan.dp, 1);
      planned.plan.ring = one_in(2) ? planned.plan.cp : 1;
      for (Layer& layer : workload.layers) layer.parameters = 0;
    }
    planned.plan.sharding_style = draw_from(sharding_styles).value;
    // Under a sharded optimizer alone, the model takes a stage's buckets together and is not exact for groups.
    if (planned.plan.dp % 2 == 0 && planned.plan.sharding > Sharding::optimizer && one_in(2))
      planned.plan.shard_group = 2;
    planned.plan.bucket_bytes = 1e6 * draw(1, 5);
    const Job job{workload, engine, model::settings_of(planned)};
    EXPECT_NEAR(modelled_seconds(planned, job), simulated_seconds(planned.plan, job), 1e-6);
  });
}

TEST(PlannersModel, EqualsTheSimulationWhereLinksAreNotShared) {
  for (const auto& collectives : collective_models) expect_model_equals_simulation(collectives.value);
}

TEST(PlannersModel, EqualsTheSimulationWherePairsShareASlowStream) {
  Engine engine(switched(2, {.rate = 1e8, .latency = 2e-3}));
  for_all({.cases = 100}, [&] {
    Workload workload = draw_uneven_workload(16);
    // No two actions end at once, since either message could then go first.
    for (int l = 0; l < workload.layer_count(); ++l) workload.layers[l].output_bytes = 1e6 + 7e3 * l * l;
    workload.runtime = {.action_seconds = 1.37e-4, .copy_rate = 3.1e9, .streams = Streams::per_pair};
    const Planned planned{draw_plan(workload, 2)};
    const Job job{workload, engine, model::settings_of(planned)};
    const double seconds = simulated_seconds(planned.plan, job);
    EXPECT_NEAR(modelled_seconds(planned, job), seconds, 1e-6);
    EXPECT_LE(model::stages_lower_bound(planned.plan, model::JobCosts(job), model::splits_backward(planned.plan.orders),
                                        model::unlimited),
              seconds + 1e-6);
  });
}

struct PresetJob {
  std::string workload, platform;
  Settings settings;
};
void PrintTo(const PresetJob& job, std::ostream* out) { *out << job.workload << "-on-" << job.platform; }

class PlannersModelOn : public ::testing::TestWithParam<PresetJob> {};
INSTANTIATE_TEST_SUITE_P(
    Presets, PlannersModelOn,
    ::testing::Values(
        PresetJob{"sdxl", "a100-2x8-ethernet", {.pp = 4, .dp = 4, .microbatch_size = 2, .microbatches = 16}},
        PresetJob{"sd21", "v100-2x8", {.pp = 4, .dp = 4, .microbatch_size = 4, .microbatches = 8}},
        PresetJob{"uvit-2.7b", "v100-2x8", {.pp = 8, .dp = 2, .microbatch_size = 8, .microbatches = 8}},
        PresetJob{"hunyuan-dit", "ascend910-8x8", {.pp = 4, .dp = 4, .microbatches = 8}},
        PresetJob{"flux", "h100-4x8", {.pp = 8, .dp = 4, .microbatches = 8}},
        PresetJob{"llama3-8b", "a100-8x8", {.pp = 2, .dp = 4, .tp = 2, .microbatches = 4}},
        PresetJob{"gpt2-large", "a100-2x8-ethernet", {.pp = 2, .dp = 8, .microbatches = 8}},
        PresetJob{
            "sd15", "a100-2x8-ethernet", {.pp = 2, .dp = 8, .microbatch_size = 4, .microbatches = 4, .shard_group = 4}},
        PresetJob{
            "pixart", "v100-2x8", {.pp = 1, .dp = 16, .shard_group = 8, .sharding_style = ShardingStyle::deepspeed}},
        PresetJob{"tiny-unet", "rtx3090-2", {.pp = 1, .dp = 2, .microbatches = 4}}));

TEST_P(PlannersModelOn, IsWithinATenthOfTheSimulationUnderEveryShardingAndLayout) {
  const Workload workload = *load_workload({.source = GetParam().workload, .tensor_parallel = GetParam().settings.tp});
  Engine engine(load_platform(GetParam().platform));
  Job job{workload, engine, GetParam().settings};
  job.settings.effort = 0;
  for (const auto& sharding : shardings) {
    for (const auto& layout : layouts) {
      job.settings.sharding = sharding.value;
      job.settings.layout = layout.value;
      for (const char* strategy : {"1f1b", "zbv"}) {
        const Planned planned = *plan_named(strategy, job);
        EXPECT_NEAR(modelled_seconds(planned, job) / simulated_seconds(planned.plan, job), 1, 0.1)
            << fmt::format("{} for {} on {}, {}, sharding {}", strategy, workload.name, GetParam().platform,
                           layout.name, sharding.name);
      }
    }
  }
}

TEST(ScheduleGap, AllowsForTiesThatAreSummedSideBySide) {
  Workload workload = chain(std::vector(4, 0.01));
  workload.layers[0].parameters = 1e3;
  for (Layer& layer : std::span(workload.layers).subspan(1)) {
    layer.tied_to = 0;
    layer.tied_parameters = 1e3;
  }
  Engine engine(switched(4, {.latency = 5e-3}));
  const Job job{workload, engine, {.pp = 4, .microbatches = 1}};
  const Planned planned = *plan_named("1f1b", job);
  const double seconds = simulated_seconds(planned.plan, job);
  EXPECT_NEAR(
      model::stages_lower_bound(planned.plan, {workload, engine, job.settings}, /*split=*/false, /*in_flight=*/1),
      seconds, 1e-6);
  EXPECT_NEAR(modelled_seconds(planned, job), seconds, 1e-6);
}

TEST(ScheduleGap, NoOtherOrderSavesMoreInTheSimulation) {
  for_all({.cases = 60}, [&] {
    const Workload workload = draw_uneven_workload(12);
    Engine engine(two_nodes(4, 1e12, one_in(2) ? 0.6 : 1));
    const int pp = draw(2, 4);
    const Job job{workload,
                  engine,
                  {.pp = pp,
                   .dp = pp == 2 && one_in(2) ? 4 : draw(1, 2),
                   .microbatches = draw(2, 6),
                   .layout = draw_from(layouts).value,
                   .transfers = draw_from(transfer_rules).value,
                   .skips = draw_from(skip_routings).value,
                   .sharding = draw_from(shardings).value,
                   .in_flight = draw(2, 6),
                   .bucket_bytes = 1e6,
                   .effort = 0.02,
                   .shard_group = 2,
                   .sharding_style = draw_from(sharding_styles).value}};
    // The strategies of a group have the same stages, and the first may split its backwards.
    for (const auto& group : {std::array{"zero-bubble", "1f1b"}, {"1f1b", "gpipe"}, {"gpipe", "1f1b"}}) {
      const Planned planned = *plan_named(group[0], job);
      const double seconds = simulated_seconds(planned.plan, job);
      const model::ScheduleQuality quality =
          model::schedule_quality(planned, {workload, engine, job.settings}, seconds);
      EXPECT_LE(seconds * (1 - quality.gap), seconds_of(group[1], job) * (1 + 1e-6))
          << group[0] << " beside " << group[1];
    }
  });
}

}  // namespace
}  // namespace bubblesim::testing
