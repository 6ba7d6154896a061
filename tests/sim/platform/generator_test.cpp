#include <gmock/gmock.h>

#include "sim/engine/engine.hpp"
#include "sim/graph/graph_builder.hpp"
#include "sim/network/transfer.hpp"
#include "sim/platform/generator.hpp"
#include "sim/platform/xml_tree.hpp"
#include "tests/sim/platform/routes.hpp"
#include "tests/support/errors.hpp"

namespace bubblesim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::input_error;
using testing::links_on;

Platform generated(const platform::ClusterSpec& spec) {
  return parse_platform(platform::generate_platform(spec), "generated");
}

/// The simulated time of an all-reduce over the first `gpus` GPUs.
double all_reduce_seconds(Engine& engine, int gpus, double bytes) {
  graph::GraphBuilder builder(engine, {{.gpus = gpus}});
  builder.collective(builder.pattern_inside(Collective::all_reduce, 0), {}, bytes);
  return static_cast<double>(engine.run(std::move(builder).finish()).makespan) / 1e9;
}

TEST(Generator, KeepsTrafficBetweenNodesOffTheNvlinks) {
  Engine engine(generated({.gpu = "a100", .nodes = 3, .intra_rate = 200e9, .nics = 2, .nic_rate = 5e9}));
  EXPECT_EQ(engine.platform().gpu_count(), 24);
  EXPECT_EQ(engine.platform().gpus[17].node, 2);
  EXPECT_EQ(links_on(engine, 13, 9), "nvlink-n1-g5_UP nvlink-n1-g1_DOWN");
  EXPECT_EQ(engine.route(13, 9).rate, 200e9);
  EXPECT_EQ(links_on(engine, 3, 20), "nic-n0-0_UP nic-n2-1_DOWN");
  EXPECT_EQ(engine.route(3, 20).rate, 5e9);
}

TEST(Generator, SharesAnUplinkAmongASwitchsNodes) {
  Engine engine(
      generated({.gpu = "h100", .nodes = 4, .gpus_per_node = 2, .nics = 2, .nic_rate = 8e9, .oversubscription = 8}));
  EXPECT_EQ(links_on(engine, 0, 3), "nic-n0-0_UP nic-n1-1_DOWN");
  EXPECT_EQ(links_on(engine, 7, 0), "nic-n3-1_UP uplink1_UP uplink0_DOWN nic-n0-0_DOWN");
  EXPECT_EQ(engine.route(7, 0).rate, 4 * 8e9 / 8);
}

TEST(Generator, JoinsPairsByNvlinkAndTheRestByPcie) {
  Engine engine(generated({.gpu = "a5000", .intra_node = platform::IntraNode::nvlink_pairs, .p2p = true}));
  EXPECT_EQ(links_on(engine, 3, 2), "nvlink-n0-g2-g3_DOWN");
  EXPECT_EQ(links_on(engine, 1, 2), "pcie-n0-g1_UP pcie-n0-g2_DOWN");
  EXPECT_EQ(links_on(engine, 4, 3), "pcie-n0-g4_UP bridge-n0-s0-s1_DOWN pcie-n0-g3_DOWN");
}

TEST(Generator, GivesAMeshALinkPerPairAndARingPerPeer) {
  Engine engine(generated({.gpu = "a100", .intra_node = platform::IntraNode::mesh, .intra_rate = 48e9}));
  EXPECT_EQ(links_on(engine, 6, 1), "nvlink-n0-g1-g6_DOWN");
  const std::vector<Flow>& edges = engine.rings({0, 1, 2, 3, 4, 5, 6, 7});
  EXPECT_EQ(edges.size(), 8 * 7);
  for (const Flow& edge : edges) EXPECT_DOUBLE_EQ(edge.share, 1.0 / 7);
  Engine four(generated({.gpu = "a100", .gpus_per_node = 4, .intra_node = platform::IntraNode::mesh}));
  EXPECT_DOUBLE_EQ(four.route(0, 3).rate, 4 * 19.6e9);
}

TEST(Generator, MarksTheRatesThatNobodyGave) {
  EXPECT_THAT(generated({.gpu = "l40s", .gpus_per_node = 4}).estimated_links,
              ::testing::IsSupersetOf({"pcie-n0-g0", "pcie-n0-g3", "bridge-n0-s0-s1"}));
  EXPECT_THAT(generated({.gpu = "l40s", .intra_rate = 9e9, .bridge_rate = 4e9}).estimated_links,
              ::testing::Each(::testing::StartsWith("hostmem")));
}

/// The time of messages of 1 GB that start together, less the latency.
double gigabyte_seconds(Engine& engine, const network::Groups& pairs) {
  return 1e9 * network::message_transfer(engine, pairs).seconds_per_byte;
}

TEST(Generator, StagesThroughHostMemoryWithoutPeerAccess) {
  Engine engine(generated({.gpu = "l40s", .pcie_rate = 20e9, .host_memory_rate = 25e9, .p2p = false}));
  EXPECT_EQ(links_on(engine, 1, 0), "pcie-n0-g1_UP hostmem-n0-s0_UP hostmem-n0-s0_DOWN pcie-n0-g0_DOWN");
  EXPECT_EQ(links_on(engine, 5, 2),
            "pcie-n0-g5_UP hostmem-n0-s1_UP bridge-n0-s0-s1_DOWN hostmem-n0-s0_DOWN pcie-n0-g2_DOWN");
  EXPECT_EQ(engine.route(1, 0).rate, 20e9);
  EXPECT_DOUBLE_EQ(gigabyte_seconds(engine, {{0, 1}, {2, 3}, {4, 5}}), 2 / 25.0);
  Engine direct(generated({.gpu = "l40s", .pcie_rate = 20e9, .host_memory_rate = 25e9, .p2p = true}));
  EXPECT_DOUBLE_EQ(gigabyte_seconds(direct, {{0, 1}, {2, 3}, {4, 5}}), 1 / 20.0);
}

TEST(Generator, SharesASlotBetweenPeersAndTheNic) {
  Engine engine(generated({.gpu = "l40s", .nodes = 2, .pcie_rate = 10e9, .p2p = true, .nic_rate = 25e9}));
  EXPECT_EQ(links_on(engine, 1, 13), "pcie-n0-g1_UP nic-n0-0_UP nic-n1-0_DOWN bridge-n1-s0-s1_UP pcie-n1-g5_DOWN");
  EXPECT_EQ(engine.route(1, 9).rate, 10e9);
  EXPECT_DOUBLE_EQ(engine.route(1, 9).latency, 6e-6);
  EXPECT_DOUBLE_EQ(gigabyte_seconds(engine, {{1, 9}, {1, 2}}), 2 / 10.0);
  EXPECT_THAT(engine.platform().notes, ElementsAre(HasSubstr("--bridge-rate")));
}

TEST(Generator, CapsANicAtItsSlotButNotInSilence) {
  Engine capped(generated({.gpu = "a100", .nodes = 2, .nics = 8, .nic_rate = 100e9}));
  EXPECT_EQ(capped.route(3, 12).rate, 24e9);
  EXPECT_THAT(capped.platform().notes,
              ElementsAre(HasSubstr("no one GPU reaches the NIC's 100 GB/s; give --pcie-rate")));
  Engine wide(generated({.gpu = "a100", .nodes = 2, .pcie_rate = 400e9, .nics = 8, .nic_rate = 100e9}));
  Engine matched(generated({.gpu = "h100", .nodes = 2, .nics = 8, .nic_rate = 50e9}));
  EXPECT_EQ(wide.route(3, 12).rate, 100e9);
  EXPECT_EQ(matched.route(3, 12).rate, 50e9);
  EXPECT_TRUE(wide.platform().notes.empty() && matched.platform().notes.empty());
}

TEST(Generator, IsNoSlowerOverPcieWithTwiceTheNics) {
  double before = HUGE_VAL;
  for (const int nics : {1, 2, 4, 8}) {
    Engine engine(generated({.gpu = "l40s", .nodes = 2, .nics = nics}));
    const double seconds = all_reduce_seconds(engine, 16, 1e9);
    EXPECT_LE(seconds, 1.01 * before) << nics;
    before = seconds;
  }
}

TEST(Generator, RoutesOverPcieInLargeAndOversubscribedClusters) {
  Engine large(generated({.gpu = "l40s", .nodes = 300, .gpus_per_node = 2, .p2p = true, .nics = 2}));
  EXPECT_EQ(
      links_on(large, 1, 598),
      "pcie-n0-g1_UP nic-n0-1_UP fabric-n0 fabric-leaf0 fabric-leaf2 fabric-n299 nic-n299-0_DOWN pcie-n299-g0_DOWN");
  EXPECT_EQ(large.route(1, 598).rate, 12.5e9);
  Engine leaves(generated({.gpu = "l40s", .nodes = 4, .gpus_per_node = 2, .p2p = true, .oversubscription = 4}));
  EXPECT_EQ(links_on(leaves, 7, 0), "pcie-n3-g1_UP nic-n3-0_UP uplink1_UP uplink0_DOWN nic-n0-0_DOWN pcie-n0-g0_DOWN");
}

TEST(Generator, NamesEachGpusWayToHostMemory) {
  EXPECT_THAT(platform::generate_platform({.gpu = "v100", .nodes = 2}),
              HasSubstr(R"(<prop id="to_host" value="pcie-n1-g5 pcie-n1-switch2 hostmem-n1-s1"/>)"));
}

// All-reduces of 1 GiB on 8 GPUs, from VIA-Research/vTrain.
TEST(Generator, GivesMeasuredAllReduceTimes) {
  for (const auto& [gpu, seconds] : {std::pair("v100", 13.969e-3), std::pair("a100", 8.193e-3)}) {
    // The links' rates come from such all-reduces, so they already hold a part of NCCL's overhead.
    for (const auto& [model, tolerance] : {std::pair(CollectiveModel::ring, 0.03), {CollectiveModel::nccl, 0.06}}) {
      Platform platform = generated({.gpu = gpu});
      platform.collectives = model;
      Engine engine(platform);
      EXPECT_NEAR(all_reduce_seconds(engine, /*gpus=*/8, /*bytes=*/0x1p30), seconds, tolerance * seconds) << gpu;
    }
  }
}

TEST(Generator, RefusesWhatCannotBeBuilt) {
  const auto error = [](const platform::ClusterSpec& spec) {
    return input_error([&] { platform::generate_platform(spec); });
  };
  EXPECT_THAT(error({.gpu = "rtx4090", .intra_node = platform::IntraNode::nvswitch}), HasSubstr("has no NVLink"));
  EXPECT_THAT(error({.gpu = "v100", .gpus_per_node = 16}), HasSubstr("give 1 to 8 GPUs"));
  EXPECT_THAT(error({.gpu = "a100", .nodes = 5000}), HasSubstr("the limit is 32768 GPUs"));
  EXPECT_THAT(error({.gpu = "a100", .nics = 9}), HasSubstr("--nics"));
  EXPECT_THAT(error({.gpu = "a100", .nodes = 2, .oversubscription = 0.5}), HasSubstr("--oversubscription"));
  EXPECT_THAT(error({.gpu = "generic"}), HasSubstr("--speed"));
}

TEST(Generator, KeepsNotesInsideTheirComment) {
  const std::string xml = platform::generate_platform({.gpu = "a100", .notes = {"--> <host/> ---"}});
  EXPECT_EQ(platform::parse_xml(xml, "generated").name, "platform");
  EXPECT_THAT(xml, HasSubstr("<!-- - -> <host/> - - - -->"));
}

}  // namespace
}  // namespace bubblesim
