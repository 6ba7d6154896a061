#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "sim/core/ranges.hpp"
#include "sim/graph/graph_builder.hpp"
#include "sim/metrics/critical_path.hpp"
#include "sim/platform/generator.hpp"
#include "sim/simulate.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Slots of 1 GB/s without latency, so that a byte takes a nanosecond.
Platform slot_cluster(platform::ClusterSpec spec) {
  spec.pcie_rate = 1e9;
  spec.intra_latency = spec.network_latency = 0;
  return parse_platform(platform::generate_platform(spec), "generated");
}

graph::GraphBuilder copying_builder(Engine& engine, int gpus_per_worker = 1) {
  std::vector<Worker> workers;
  for (int gpu = 0; gpu < engine.platform().gpu_count(); gpu += gpus_per_worker)
    workers.push_back({gpu, gpus_per_worker});
  return {engine, workers};
}

std::vector<std::string> links_between(Engine& engine, int from, int to) {
  const Route& route = engine.route(from, to);
  return transformed(route.links, [&](int link) { return engine.links()[link].id; });
}

/// When each task ends, in milliseconds, with shortcuts and without.
void expect_ends(Engine& engine, graph::GraphBuilder builder, const std::vector<double>& expected) {
  const TaskGraph graph = std::move(builder).finish();
  for (const Shortcuts shortcuts : {Shortcuts::on, Shortcuts::off}) {
    const auto ends = transformed(engine.run(graph, shortcuts).spans,
                                  [](const Timeline::Span& span) { return 1e3 * to_seconds(span.end); });
    EXPECT_THAT(ends, ::testing::Pointwise(::testing::DoubleNear(1e-5), expected));
  }
}

TEST(HostCopy, CrossesTheSlotAndItsSocketsMemoryInEveryKindOfNode) {
  for (const char* preset : {"a100-8x8", "a100-2x8-ethernet", "h100-4x8", "v100-2x8", "ascend910-8x8"}) {
    Engine engine(load_platform(preset));
    EXPECT_THAT(links_between(engine, 13, host_memory), ElementsAre("pcie-n1-g5_UP", "hostmem-n1-s1_UP")) << preset;
  }
  Engine pair(load_platform("rtx3090-2"));
  EXPECT_THAT(links_between(pair, host_memory, 1), ElementsAre("hostmem-n0-s0_DOWN", "pcie-n0-g1_DOWN"));
  Engine alone(slot_cluster({.gpu = "rtx4090", .gpus_per_node = 1}));
  EXPECT_THAT(links_between(alone, 0, host_memory), ElementsAre("pcie-n0-g0_UP", "hostmem-n0-s0_UP"));
  Engine cube(slot_cluster({.gpu = "v100"}));
  EXPECT_THAT(links_between(cube, host_memory, 5),
              ElementsAre("hostmem-n0-s1_DOWN", "pcie-n0-switch2_DOWN", "pcie-n0-g5_DOWN"));
  Engine superchip(slot_cluster({.gpu = "gh200", .gpus_per_node = 1}));
  EXPECT_THAT(links_between(superchip, 0, host_memory), ElementsAre("c2c-to-host-n0g0_UP"));
  EXPECT_EQ(superchip.route(0, host_memory).rate, 360e9);
}

TEST(HostCopy, TakesTurnsInOneDirectionAndRunsBothAtOnce) {
  Engine engine(slot_cluster({.gpu = "rtx4090", .gpus_per_node = 1}));
  graph::GraphBuilder builder = copying_builder(engine);
  const TaskId late = builder.host_copy(0, HostCopy::to_host, {}, 1e6);
  builder.host_copy(0, HostCopy::to_host, {}, 4e6);
  builder.host_copy(0, HostCopy::to_gpu, {}, 3e6);
  builder.after(builder.compute(0, {}, 2e-3), late);
  expect_ends(engine, std::move(builder), {5, 4, 3, 2});
}

TEST(HostCopy, SharesItsSlotWithAMessage) {
  Engine engine(slot_cluster({.gpu = "rtx4090", .gpus_per_node = 2}));
  graph::GraphBuilder builder = copying_builder(engine);
  builder.host_copy(0, HostCopy::to_host, {}, 4e6);
  builder.host_copy(0, HostCopy::to_gpu, {}, 4e6);
  const TaskId message = builder.message(0, 1, {}, {2e6});
  builder.after(builder.compute(0, {}, 1e-3), message);
  // From 1 ms on, the message and the upward copy each get half of the slot.
  expect_ends(engine, std::move(builder), {6, 4, 5, 1});
}

TEST(HostCopy, SharesItsSlotWithTheNicThoughTheRouteLeavesTheSlotOut) {
  Engine engine(slot_cluster({.gpu = "a100", .nodes = 2, .gpus_per_node = 2, .nic_rate = 1e9}));
  ASSERT_THAT(links_between(engine, 0, 2), ElementsAre("nic-n0-0_UP", "nic-n1-0_DOWN"));
  for (const auto& [gpu, way] : {std::pair{0, HostCopy::to_host}, {2, HostCopy::to_gpu}}) {
    graph::GraphBuilder builder = copying_builder(engine);
    builder.message(0, 2, {}, {3e6});
    const TaskId copy = builder.host_copy(gpu, way, {}, 1e6);
    builder.after(builder.compute(0, {}, 1e-3), copy);
    const Metrics cost = simulate(graph::GraphBuilder(builder).finish(), engine).metrics;
    EXPECT_EQ(std::ranges::max(cost.links, {}, &LinkUse::bytes).bytes, 4e6);
    expect_ends(engine, std::move(builder), {4, 3, 1});
  }
}

TEST(HostCopy, MakesTheSlotCapAFasterNicWithShortcutsAndWithout) {
  Platform platform = slot_cluster({.gpu = "a100", .nodes = 2, .gpus_per_node = 2, .nic_rate = 1e9});
  platform.link_overrides.push_back({"nic*", 2e9});
  Engine engine(platform);
  graph::GraphBuilder builder = copying_builder(engine);
  builder.message(0, 2, {}, {4e6});
  builder.host_pattern(1, HostCopy::to_host);
  expect_ends(engine, builder, {2});
  builder.host_copy(1, HostCopy::to_host, {}, 1e6);
  expect_ends(engine, builder, {4, 1});
}

TEST(HostCopy, GpusOfOneSocketShareItsMemory) {
  Engine engine(slot_cluster({.gpu = "a100", .host_memory_rate = 2e9}));
  graph::GraphBuilder builder = copying_builder(engine, 2);
  for (const int worker : {0, 1, 2}) builder.host_copy(worker, HostCopy::to_gpu, {}, 1e6);
  expect_ends(engine, std::move(builder), {2, 2, 1});
}

TEST(HostCopy, HasALinkToItselfWhereTheXmlNamesNone) {
  Engine engine(testing::switched(2));
  const std::size_t declared = engine.links().size();
  graph::GraphBuilder without = copying_builder(engine);
  without.message(0, 1, {}, {1e6});
  EXPECT_EQ(engine.run(std::move(without).finish()).link_busy.size(), declared);
  EXPECT_EQ(engine.links().size(), declared);

  graph::GraphBuilder builder = copying_builder(engine);
  for (const int worker : {0, 1}) {
    for (const HostCopy way : {HostCopy::to_host, HostCopy::to_gpu}) builder.host_copy(worker, way, {}, 24e6);
  }
  expect_ends(engine, std::move(builder), std::vector(4, 1.002));
  EXPECT_TRUE(engine.links()[engine.route(1, host_memory).links.at(0)].estimated);

  Platform stated = testing::switched(2);
  stated.link_overrides.push_back({"pcie*", 5e9});
  Engine overridden(stated);
  const Route& route = overridden.route(host_memory, 0);
  EXPECT_EQ(route.rate, 5e9);
  EXPECT_FALSE(overridden.links()[route.links.at(0)].estimated);
}

TEST(HostCopy, TakesAUsersLinksAndNamesOneThatIsMissing) {
  Engine engine(parse_platform(R"(<platform version="4.1"><zone id="z" routing="Full"><prop id="gpu" value="a10"/>
    <host id="a" speed="1Tf"><prop id="to_host" value="bus"/></host>
    <host id="b" speed="1Tf"><prop id="to_host" value="gone"/></host>
    <link id="bus" bandwidth="1GBps"/><route src="a" dst="b"><link_ctn id="bus"/></route></zone></platform>)",
                               "own.xml"));
  EXPECT_THAT([&] { engine.route(1, host_memory); },
              ::testing::ThrowsMessage<InputError>(::testing::AllOf(HasSubstr("own.xml:3"), HasSubstr("'gone'"))));
  graph::GraphBuilder builder = copying_builder(engine);
  for (const HostCopy way : {HostCopy::to_host, HostCopy::to_gpu}) builder.host_copy(0, way, {}, 1e6);
  expect_ends(engine, std::move(builder), {2, 2});
}

TEST(HostCopy, CountsOnLinksAndAsExposedTimeButNotAsTraffic) {
  Engine engine(slot_cluster({.gpu = "a100", .gpus_per_node = 2}));
  graph::GraphBuilder builder = copying_builder(engine, 2);
  const TaskId copy = builder.host_copy(0, HostCopy::to_gpu, {Role::host_copy}, 3e6);
  builder.after(copy, builder.compute(0, {}, 1e-3));
  const auto [graph, timeline, cost] = simulate(std::move(builder).finish(), engine);
  EXPECT_EQ(cost.exposed_seconds, 3e-3);
  EXPECT_EQ(cost.host_copy_bytes, 6e6);
  EXPECT_EQ(cost.traffic.total() + cost.collective_bytes + cost.inter_node_bytes, 0);
  EXPECT_THAT(transformed(cost.links, [](const LinkUse& use) { return use.bytes; }),
              ::testing::UnorderedElementsAre(3e6, 3e6, 6e6));
  for (const LinkUse& use : cost.links) EXPECT_EQ(use.busy_seconds, 3e-3);
  EXPECT_THAT(metrics::find_bottleneck(graph, timeline, cost, engine, "iteration").sentence,
              HasSubstr("copying to and from host memory over link pcie-n0-g0_DOWN, at 75%"));
}

TEST(HostMemory, IsThePeakOfTheFullestNode) {
  Engine engine(slot_cluster({.gpu = "a100", .nodes = 2, .gpus_per_node = 4}));
  graph::GraphBuilder builder = copying_builder(engine, 2);
  const TaskId first = builder.compute(0, {}, 1);
  const TaskId second = builder.compute(1, {}, 1);
  builder.after(first, second);
  builder.hold_on_host(0, 100, {}, {});
  builder.hold_on_host(0, 10, start_of(first), end_of(first));
  builder.hold_on_host(1, 20, start_of(second), end_of(second));
  builder.hold_on_host(2, 110, {}, {});
  EXPECT_EQ(simulate(std::move(builder).finish(), engine).metrics.host_memory_bytes, 2 * (100 + 20));
}

}  // namespace
}  // namespace bubblesim
