#include "sim/network/algorithms.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/engine/engine.hpp"
#include "sim/platform/generator.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim::network {
namespace {

constexpr double us = 1e-6;

Platform under_nccl(Platform platform) {
  platform.collectives = CollectiveModel::nccl;
  return platform;
}

Platform generated(const platform::ClusterSpec& spec) {
  return parse_platform(platform::generate_platform(spec), "c.xml");
}

const CollectiveAlgorithms& among_first(Engine& engine, int gpus, Collective kind = Collective::all_reduce) {
  std::vector<int> ranks(gpus);
  std::iota(ranks.begin(), ranks.end(), 0);
  return engine.algorithms(kind, {ranks});
}

Algorithm chosen(const CollectiveAlgorithms& algorithms, double bytes) {
  return algorithms.choose(bytes).transfer->algorithm;
}

/// Per node, the share of the tensor that it sends to others.
std::vector<double> sent_by_nodes(const Transfer& transfer, const Platform& platform) {
  std::vector<double> sent(platform.nodes.size());
  for (const Flow& flow : transfer.flows) {
    if (platform.gpus[flow.from].node != platform.gpus[flow.to].node) sent[platform.gpus[flow.from].node] += flow.share;
  }
  return sent;
}

TEST(Tree, SendsTheTensorOnceBetweenTwoNodesAndAtMostTwiceAmongMore) {
  for (int nodes : {2, 3, 4, 5, 6, 7, 12, 13, 16}) {
    Engine engine(under_nccl(testing::shared_nic({.nodes = nodes, .gpus_per_node = 2, .nic_rate = 1e9})));
    const Choice tree = among_first(engine, 2 * nodes).choose(1e9, Algorithm::tree).value();
    const std::vector<double> sent = sent_by_nodes(*tree.transfer, engine.platform());
    const double most = nodes == 2 ? 1 : nodes == 3 ? 1.5 : 2;
    EXPECT_EQ(std::ranges::max(sent), most) << nodes;
    EXPECT_EQ(std::accumulate(sent.begin(), sent.end(), 0.0), 2 * (nodes - 1)) << nodes;
    EXPECT_NEAR(tree.flowing, most, 1e-9) << nodes;
  }
}

TEST(Tree, SpreadsOverAllNicsOfANode) {
  Platform platform = load_platform("a100-8x8");
  platform.link_overrides.push_back({"nic*", 1e9});
  Engine engine(platform);
  EXPECT_NEAR(among_first(engine, 16).choose(8e9).flowing, 1, 1e-9);
}

// The generic GPU follows NCCL's table as it is, and an empty collective takes LL.
TEST(NcclLatency, FollowsItsClosedForms) {
  Engine engine(under_nccl(testing::shared_nic({.nodes = 8, .gpus_per_node = 4, .nic_rate = 1e9})));
  const auto empty = [&](int gpus, Collective kind, Algorithm algorithm) {
    return among_first(engine, gpus, kind).choose(0, algorithm).value().seconds() / us;
  };
  EXPECT_NEAR(empty(4, Collective::all_reduce, Algorithm::ring), 6.6 + 6 * 0.6, 1e-6);
  EXPECT_NEAR(empty(4, Collective::all_gather, Algorithm::ring), 6.6 + 3 * 0.6, 1e-6);
  EXPECT_NEAR(empty(32, Collective::all_reduce, Algorithm::ring), 6.6 + 14 * 2.7 + 48 * 1, 1e-6);
  EXPECT_NEAR(empty(32, Collective::all_reduce, Algorithm::tree), 6.8 + 2 * (3 * 0.6 + 3 * 5), 1e-6);
}

TEST(NcclLatency, AddsWhatARouteHasBeyondTheUsual) {
  const auto empty = [](double network_latency) {
    Engine engine(generated({.gpu = "a100", .nodes = 4, .network_latency = network_latency}));
    return among_first(engine, 32).seconds(0);
  };
  EXPECT_EQ(empty(1 * us), empty(platform::usual_network_latency));
  EXPECT_NEAR(empty(platform::usual_network_latency + 100 * us) - empty(platform::usual_network_latency),
              2 * 2 * 100 * us, 1e-9);
}

TEST(NcclChoice, TakesATreeOnTwoNodesAndForSmallSizesAndOtherwiseARing) {
  Engine engine(generated({.gpu = "a100", .nodes = 4, .nic_rate = 3e9}));
  for (double bytes : {1e3, 25e6, 1e9}) EXPECT_EQ(chosen(among_first(engine, 16), bytes), Algorithm::tree) << bytes;
  for (int gpus : {24, 32}) {
    EXPECT_EQ(chosen(among_first(engine, gpus), 1e3), Algorithm::tree) << gpus;
    EXPECT_EQ(chosen(among_first(engine, gpus), 1e9), Algorithm::ring) << gpus;
  }
  EXPECT_EQ(chosen(among_first(engine, 8), 1e3), Algorithm::ring);
  EXPECT_FALSE(among_first(engine, 16, Collective::reduce_scatter).choose(1e3, Algorithm::tree));
}

TEST(NcclChoice, ReducesInTheSwitchOnlyWhereTheHardwareCan) {
  Engine hopper(load_platform("h100-4x8"));
  const Choice in_switch = among_first(hopper, 8).choose(1e9);
  EXPECT_EQ(in_switch.transfer->algorithm, Algorithm::nvls);
  EXPECT_NEAR(in_switch.flowing, 1e9 * (1 + 1.0 / 8) / hopper.route(0, 1).rate, 1e-12);
  EXPECT_EQ(chosen(among_first(hopper, 16), 1e9), Algorithm::nvls_tree);
  EXPECT_EQ(chosen(among_first(hopper, 8), 1e4), Algorithm::ring);
  EXPECT_FALSE(among_first(hopper, 2).choose(1e9, Algorithm::nvls));
  for (const char* gpu : {"a100", "h100-pcie"}) {
    Engine other(generated({.gpu = gpu}));
    EXPECT_FALSE(among_first(other, 8).choose(1e9, Algorithm::nvls)) << gpu;
  }
}

TEST(NcclChoice, NeverTakesLongerForFewerBytesOrAFasterNetwork) {
  for (int nodes : {2, 3, 8}) {
    Engine slow(generated({.gpu = "h100", .nodes = nodes, .nics = 2, .nic_rate = 10e9}));
    Engine fast(generated({.gpu = "h100", .nodes = nodes, .nics = 2, .nic_rate = 30e9}));
    for (const auto& [name, kind] : collective_names) {
      const CollectiveAlgorithms& on_slow = among_first(slow, 8 * nodes, kind);
      for (int step = 0; step < 130; ++step) {
        const double bytes = std::pow(1.2, step);
        EXPECT_LT(on_slow.seconds(bytes), on_slow.seconds(1.2 * bytes)) << name << ' ' << bytes;
        EXPECT_LE(among_first(fast, 8 * nodes, kind).seconds(bytes), on_slow.seconds(bytes) * (1 + 1e-12))
            << name << ' ' << bytes;
      }
    }
  }
}

TEST(Channels, FillAMeshWhateverItsLinksAreCalled) {
  const std::string xml = platform::generate_platform({.gpu = "v100", .intra_node = platform::IntraNode::cube_mesh});
  const auto seconds_per_byte = [&](const std::string& name, CollectiveModel model) {
    std::string renamed = xml;
    for (std::size_t at = 0; (at = renamed.find("\"nvlink", at)) != std::string::npos; ++at)
      renamed.replace(++at, 6, name);
    Platform platform = parse_platform(renamed, "mesh.xml");
    platform.collectives = model;
    Engine engine(platform);
    return among_first(engine, 8, Collective::all_gather).transfers().front().seconds_per_byte;
  };
  const double packed = seconds_per_byte("nvlink", CollectiveModel::ring);
  EXPECT_NEAR(packed * 6 * 22.4e9, 7.0 / 8, 1e-9);
  EXPECT_EQ(seconds_per_byte("NVLink", CollectiveModel::ring), packed);
  for (const char* name : {"NVLink", "xgmi"}) EXPECT_EQ(seconds_per_byte(name, CollectiveModel::nccl), packed) << name;
}

}  // namespace
}  // namespace bubblesim::network
