#include <gmock/gmock.h>

#include <numeric>

#include "sim/graph/graph_builder.hpp"
#include "sim/platform/generator.hpp"
#include "sim/simulate.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim {
namespace {

using testing::shared_nic;
using testing::switched;

graph::GraphBuilder builder_for(Engine& engine) {
  std::vector<Worker> workers(engine.platform().gpus.size());
  for (int gpu = 0; gpu < engine.platform().gpu_count(); ++gpu) workers[gpu].first_gpu = gpu;
  return {engine, workers};
}

std::vector<int> first_ranks(int count) {
  std::vector<int> ranks(count);
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

double end_seconds(const Timeline& timeline, TaskId task) { return to_seconds(timeline.spans[task].end); }

TEST(Message, AloneTakesLatencyPlusBytesOverRate) {
  Engine engine(switched(2, {.rate = 1e9, .latency = 1e-6}));
  for (double bytes : {0.0, 1e4, 5e9}) {
    graph::GraphBuilder builder = builder_for(engine);
    builder.message(0, 1, {}, {bytes});
    EXPECT_EQ(engine.run(std::move(builder).finish()).makespan, 1000 + static_cast<Nanoseconds>(bytes));
  }
}

TEST(Message, WaitsForEarlierOnesOnItsPairButNotForTheirLatency) {
  Engine engine(switched(2, {.rate = 1e9, .latency = 5e-3}));
  graph::GraphBuilder builder = builder_for(engine);
  const TaskId first = builder.message(0, 1, {}, {1e6});
  const TaskId second = builder.message(0, 1, {}, {1e6});
  const TaskId back = builder.message(1, 0, {}, {1e6});
  const Timeline timeline = engine.run(std::move(builder).finish());
  EXPECT_EQ(end_seconds(timeline, first), 6e-3);
  EXPECT_EQ(end_seconds(timeline, second), 7e-3);
  EXPECT_EQ(end_seconds(timeline, back), 6e-3);
}

TEST(Message, EightThroughOneNicTakeEightTimesAsLong) {
  Engine engine(shared_nic({.nodes = 2, .gpus_per_node = 8, .nic_rate = 1e9}));
  for (int flows : {1, 8}) {
    graph::GraphBuilder builder = builder_for(engine);
    for (int gpu = 0; gpu < flows; ++gpu) builder.message(gpu, 8 + gpu, {}, {1e7});
    const Metrics metrics = simulate(std::move(builder).finish(), engine).metrics;
    EXPECT_EQ(metrics.seconds, flows * 1e-2);
    EXPECT_EQ(metrics.inter_node_bytes, flows * 1e7);
    for (const LinkUse& use : metrics.links) EXPECT_EQ(use.busy_seconds, metrics.seconds);
  }
}

TEST(Message, SharesALinkEquallyWhateverItsLatency) {
  Engine engine(parse_platform(R"(<platform version="4.1"><zone id="z" routing="Full">
    <host id="a" speed="1Tf"><prop id="memory" value="1GB"/></host>
    <host id="b" speed="1Tf"><prop id="memory" value="1GB"/></host>
    <host id="c" speed="1Tf"><prop id="memory" value="1GB"/></host>
    <link id="both" bandwidth="1GBps" latency="1us"/><link id="far" bandwidth="9GBps" latency="1ms"/>
    <route src="a" dst="b"><link_ctn id="both"/></route>
    <route src="a" dst="c"><link_ctn id="both"/><link_ctn id="far"/></route></zone></platform>)",
                               "p.xml"));
  graph::GraphBuilder builder = builder_for(engine);
  const TaskId near = builder.message(0, 1, {}, {3e6});
  const TaskId far = builder.message(0, 2, {}, {3e6});
  const Timeline timeline = engine.run(std::move(builder).finish());
  EXPECT_EQ(end_seconds(timeline, near), 5.001e-3);  // 1 MB alone, then 2 MB at half the rate.
  EXPECT_EQ(end_seconds(timeline, far), 6.001e-3);
  EXPECT_THAT(testing::input_error([&] { engine.route(1, 2); }), ::testing::HasSubstr("no route"));
  EXPECT_EQ(engine.route(1, 0).rate, 1e9);
}

TEST(Ring, AllReduceMatchesItsClosedForm) {
  const double rate = 1e10;
  const double latency = 4e-6;
  Engine engine(switched(8, {.rate = rate, .latency = latency}));
  for (int n : {2, 3, 8}) {
    for (double bytes : {2.4e6, 2.4e9}) {
      for (Shortcuts shortcuts : {Shortcuts::on, Shortcuts::off}) {
        graph::GraphBuilder builder = builder_for(engine);
        builder.collective(builder.pattern_across(Collective::all_reduce, first_ranks(n)), {}, bytes);
        const TaskGraph graph = std::move(builder).finish();
        const Metrics metrics = measure(graph, engine.run(graph, shortcuts), engine);
        EXPECT_NEAR(metrics.seconds, 2 * (n - 1) * (latency + bytes / n / rate), 1e-8);
        EXPECT_EQ(metrics.collective_bytes, 2 * (n - 1) * bytes);
        EXPECT_NEAR(metrics.links[0].busy_seconds, metrics.links[0].bytes / rate, 1e-8);
      }
    }
  }
}

double all_reduce_bus_rate(Platform platform, int gpus) {
  platform.collectives = CollectiveModel::ring;
  Engine engine(platform);
  graph::GraphBuilder builder = builder_for(engine);
  builder.collective(builder.pattern_across(Collective::all_reduce, first_ranks(gpus)), {}, 1e12);
  return 1e12 * 2 * (gpus - 1) / gpus / to_seconds(engine.run(std::move(builder).finish()).makespan);
}

TEST(Ring, CrossesASharedNicOnceAndUsesEveryNicOfANode) {
  EXPECT_NEAR(all_reduce_bus_rate(shared_nic({.nodes = 3, .gpus_per_node = 4, .nic_rate = 1e9}), /*gpus=*/12), 1e9,
              1e3);
  Platform nic_per_gpu = load_platform("a100-8x8");
  nic_per_gpu.link_overrides.push_back({"nic*", 1e9});
  EXPECT_NEAR(all_reduce_bus_rate(nic_per_gpu, /*gpus=*/16), 8e9, 1e5);
}

TEST(Ring, UsesAllOfACubeMeshAlsoBetweenNodes) {
  const auto mesh = [](int nics, double nic_rate) {
    return parse_platform(platform::generate_platform({.gpu = "v100",
                                                       .nodes = 2,
                                                       .intra_node = platform::IntraNode::cube_mesh,
                                                       .intra_rate = 20e9,
                                                       .nics = nics,
                                                       .nic_rate = nic_rate}),
                          "mesh.xml");
  };
  EXPECT_NEAR(all_reduce_bus_rate(mesh(/*nics=*/1, /*nic_rate=*/11e9), /*gpus=*/8), 6 * 20e9, 1e8);
  EXPECT_NEAR(all_reduce_bus_rate(mesh(/*nics=*/1, /*nic_rate=*/50e9), /*gpus=*/16), 50e9, 1e8);
  EXPECT_NEAR(all_reduce_bus_rate(mesh(/*nics=*/4, /*nic_rate=*/11e9), /*gpus=*/16), 44e9, 1e8);
  EXPECT_NEAR(all_reduce_bus_rate(mesh(/*nics=*/8, /*nic_rate=*/12e9), /*gpus=*/16), 96e9, 1e8);
}

struct Contention {
  double bytes = 0;          ///< Of each competing message.
  double second_starts = 0;  ///< The first starts at once.
};
enum class RingAs { collective, messages };

/// An all-reduce among GPUs 0 to 3, while GPUs 4 and 5 send to two of its members at different times.
/// Returns when the all-reduce and the competing messages end.
std::pair<double, double> contended_ring(RingAs form, const Contention& contention) {
  const int n = 4;
  const double bytes = 4e8;
  Engine engine(switched(6, {.rate = 1e9, .latency = 2e-6}));
  graph::GraphBuilder builder = builder_for(engine);
  std::vector<TaskId> ends(n, no_task);
  if (form == RingAs::messages) {
    for (int step = 0; step < 2 * (n - 1); ++step) {
      const std::vector<TaskId> before = ends;
      for (int gpu = 0; gpu < n; ++gpu) {
        ends[gpu] = builder.message(gpu, (gpu + 1) % n, {}, {bytes / n});
        builder.after(before[gpu], ends[gpu]);
        builder.after(before[(gpu + n - 1) % n], ends[gpu]);
      }
    }
  } else {
    ends = {builder.collective(builder.pattern_across(Collective::all_reduce, first_ranks(n)), {}, bytes)};
  }
  const TaskId first = builder.message(4, 1, {}, {contention.bytes});
  const TaskId second = builder.message(5, 3, {}, {contention.bytes});
  builder.after(builder.compute(5, {}, contention.second_starts), second);
  const Timeline timeline = engine.run(std::move(builder).finish());
  double ring_end = 0;
  for (TaskId task : ends) ring_end = std::max(ring_end, end_seconds(timeline, task));
  return {ring_end, std::max(end_seconds(timeline, first), end_seconds(timeline, second))};
}

TEST(Ring, EqualsAStepByStepRingUnderSteadyCompetingTraffic) {
  const auto [ring, others] = contended_ring(RingAs::collective, {.bytes = 2e9});
  const auto [stepped_ring, stepped_others] = contended_ring(RingAs::messages, {.bytes = 2e9});
  EXPECT_NEAR(stepped_ring, 1.2, 1e-4);  // Twice the time alone.
  EXPECT_NEAR(ring, stepped_ring, 1e-4);
  EXPECT_NEAR(others, stepped_others, 1e-4);
}

// An edge of the step-by-step ring may run a step ahead of the others, which a collective's rounds do not allow.
TEST(Ring, StaysWithinAStepOfAStepByStepRingWhenTheContentionMoves) {
  const double step_seconds = 0.1;
  for (double second_starts : {0.1, 0.25, 0.4, 0.55}) {
    const auto [ring, others] = contended_ring(RingAs::collective, {.bytes = 2e8, .second_starts = second_starts});
    const auto [stepped_ring, stepped_others] =
        contended_ring(RingAs::messages, {.bytes = 2e8, .second_starts = second_starts});
    EXPECT_NEAR(ring, stepped_ring, step_seconds + 1e-4) << second_starts;
    EXPECT_NEAR(others, stepped_others, step_seconds + 1e-4) << second_starts;
  }
}

TEST(Engine, AppliesLinkOverridesAndRefusesOneThatMatchesNothing) {
  Platform platform = shared_nic({.nodes = 2, .gpus_per_node = 1, .nic_rate = 1e9});
  platform.link_overrides = {{.glob = "nic*", .rate = 5e8}, {.glob = "nic1", .rate = 2e8}};
  EXPECT_EQ(Engine(platform).route(0, 1).rate, 2e8);
  platform.link_overrides.push_back({"ib*", 1e9, {.key = "--link"}});
  EXPECT_THAT(testing::input_error([&] { const Engine engine(platform); }),
              ::testing::HasSubstr("--link: matches nothing"));
}

TEST(Engine, OutlivesItsWorkersClock) {
  Engine engine(switched(2, {.rate = 1e9}));
  for (int run = 0; run < 4; ++run) {
    graph::GraphBuilder builder = builder_for(engine);
    const TaskId wait = builder.compute(0, {}, 40000);
    builder.after(wait, builder.message(0, 1, {}, {1e6}));
    EXPECT_EQ(engine.run(std::move(builder).finish()).makespan, 40'000'001'000'000);
  }
}

}  // namespace
}  // namespace bubblesim
