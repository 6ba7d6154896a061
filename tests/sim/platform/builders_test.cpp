#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sim/core/text.hpp"
#include "sim/engine/engine.hpp"
#include "sim/graph/graph_builder.hpp"
#include "sim/network/transfer.hpp"
#include "sim/platform/importer.hpp"
#include "sim/platform/xml_tree.hpp"
#include "tests/support/errors.hpp"

namespace bubblesim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::input_error;

Platform generated(const platform::ClusterSpec& spec) {
  return parse_platform(platform::generate_platform(spec), "generated");
}

std::string links_on(Engine& engine, int from, int to) {
  std::vector<std::string> ids;
  for (const int link : engine.route(from, to).links) ids.push_back(engine.links()[link].id);
  return join(ids, " ");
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

/// The simulated time of messages of 1 GB that start together, less the latency.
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
  EXPECT_THAT(capped.platform().notes, ElementsAre(HasSubstr("caps the NIC's 100 GB/s; give --pcie-rate")));
  Engine wide(generated({.gpu = "a100", .nodes = 2, .pcie_rate = 400e9, .nics = 8, .nic_rate = 100e9}));
  Engine matched(generated({.gpu = "h100", .nodes = 2, .nics = 8, .nic_rate = 50e9}));
  EXPECT_EQ(wide.route(3, 12).rate, 100e9);
  EXPECT_EQ(matched.route(3, 12).rate, 50e9);
  EXPECT_TRUE(wide.platform().notes.empty() && matched.platform().notes.empty());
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
    Engine engine(generated({.gpu = gpu}));
    EXPECT_NEAR(all_reduce_seconds(engine, /*gpus=*/8, /*bytes=*/0x1p30), seconds, 0.03 * seconds) << gpu;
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

struct Devices {
  int gpus = 0, nics = 0;
};

/// A table in the newer layout, whose cells `cell` gives.
template <class Cell>
std::string topo_table(const Devices& devices, const Cell& cell) {
  const auto [gpus, nics] = devices;
  std::string text;
  for (int i = 0; i < gpus + nics; ++i) text += i < gpus ? fmt::format("\tGPU{}", i) : fmt::format("\tNIC{}", i - gpus);
  text += "\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\n";
  for (int row = 0; row < gpus; ++row) {
    text += fmt::format("GPU{}", row);
    for (int column = 0; column < gpus + nics; ++column)
      text += fmt::format("\t{}", row == column ? " X " : cell(row, column));
    text += "\t0-63\t\tN/A\n";
  }
  return text;
}

/// Eight GPUs on an NVSwitch. Each pair shares a PCIe switch with two NICs; the last NIC is for storage.
const std::string nvswitch_table = topo_table({.gpus = 8, .nics = 9}, [](int gpu, int column) {
  return column < 8 ? "NV12" : (column - 8) / 2 == gpu / 2 ? "PXB" : "SYS";
});

const std::string mixed_table =
    "GPU0 GPU1 GPU2 GPU3 GPU4 mlx5_0 CPU Affinity\n"
    "GPU0  X   NV4  PHB  PHB  SYS  PHB  0-7\n"
    "GPU1  NV4  X   PHB  PHB  SYS  PHB  0-7\n"
    "GPU2  PHB  PHB  X   PIX  SYS  PIX  0-7\n"
    "GPU3  PHB  PHB  PIX  X   SYS  PIX  0-7\n"
    "GPU4  SYS  SYS  SYS  SYS  X   SYS  8-15\n";

Platform imported(const std::string& table, const platform::ClusterSpec& spec,
                  const std::vector<std::string>& texts = {}) {
  const platform::TopoMatrix matrix = platform::parse_topo_matrix(table, "topo");
  std::vector<platform::NcclLog> logs;
  logs.reserve(texts.size());
  for (const std::string& text : texts) logs.push_back(platform::parse_nccl_log(text, "log", matrix.gpus));
  return parse_platform(platform::import_platform(matrix, spec, logs).xml, "imported");
}

std::string swapped(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(Import, FindsAnNvswitchAndANicPerGpu) {
  EXPECT_THAT(nearest_nics(platform::parse_topo_matrix(nvswitch_table, "topo")), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  EXPECT_EQ(imported(nvswitch_table, {.gpu = "a100", .nodes = 2}).xml.find("nic-n0-8"), std::string::npos);
  Engine engine(imported(nvswitch_table, {.gpu = "a100", .nodes = 2, .intra_rate = 20e9}));
  EXPECT_EQ(links_on(engine, 0, 7), "nvlink-n0-g0_UP nvlink-n0-g7_DOWN");
  EXPECT_EQ(engine.route(0, 7).rate, 12 * 20e9);
  EXPECT_EQ(links_on(engine, 3, 14), "nic-n0-3_UP nic-n1-6_DOWN");
}

TEST(Import, TellsAFullMeshFromASwitch) {
  Engine engine(imported(topo_table({.gpus = 4, .nics = 0}, [](int, int) { return "NV4"; }),
                         {.gpu = "a100", .intra_rate = 20e9}));
  EXPECT_EQ(links_on(engine, 1, 3), "nvlink-n0-g1-g3_UP");
  EXPECT_EQ(engine.route(1, 3).rate, 4 * 20e9);
}

TEST(Import, FollowsPcieSwitchesAndSockets) {
  Engine engine(imported(mixed_table, {.gpu = "rtx3090", .p2p = true}));
  EXPECT_EQ(links_on(engine, 0, 1), "nvlink-n0-g0-g1_UP");
  EXPECT_EQ(links_on(engine, 2, 3), "pcie-n0-g2_UP pcie-n0-g3_DOWN");
  EXPECT_EQ(links_on(engine, 1, 2), "pcie-n0-g1_UP pcie-n0-switch2_DOWN pcie-n0-g2_DOWN");
  EXPECT_EQ(links_on(engine, 3, 4), "pcie-n0-g3_UP pcie-n0-switch2_UP bridge-n0-s0-s1_UP pcie-n0-g4_DOWN");
}

TEST(Import, ReadsATableAsPeoplePasteIt) {
  const platform::TopoMatrix clean = platform::parse_topo_matrix(mixed_table, "topo");
  std::string prefixed = "$ nvidia-smi topo -m\r\n";
  for (const std::string& line : split(mixed_table, "\n")) prefixed += "[1,0]<stdout>:" + line + "\r\nGPU0 is warm\r\n";
  for (const std::string& text : {prefixed, mixed_table + mixed_table, swapped(mixed_table, "0-7", ""),
                                  "\t\x1b[4m" + swapped(mixed_table, "Affinity", "Affinity\x1b[0m"),
                                  "[4m" + swapped(mixed_table, " CPU Affinity", "[0m"),
                                  swapped(mixed_table, "GPU1  NV4  X", "| GPU1 |\u00a0NV4 | X |")}) {
    const platform::TopoMatrix matrix = platform::parse_topo_matrix(text, "topo");
    EXPECT_TRUE(matrix.cells == clean.cells) << text;
    EXPECT_THAT(matrix.nics, ElementsAre("mlx5_0")) << text;
  }
  EXPECT_EQ(imported("GPU0 CPU Affinity\nGPU0 X 0-7", {.gpu = "l40s", .nodes = 3}).gpu_count(), 3);
}

TEST(Import, NamesTheLineOfADamagedTable) {
  const auto error = [](const std::string& from, const std::string& to) {
    return input_error([&] { platform::parse_topo_matrix(swapped(mixed_table, from, to), "topo"); });
  };
  EXPECT_THAT(error("PIX  SYS  PIX", "PIX  SYS"), HasSubstr("topo:4: GPU2: this row has 5 cells"));
  EXPECT_THAT(error("X   PIX", "X   PIZ"), HasSubstr("topo:4: GPU2: unknown cell 'PIZ'"));
  EXPECT_THAT(error("NV4  X", "NV2  X"), HasSubstr("topo:3: GPU1: the cell for GPU0 differs"));
  EXPECT_THAT(error("NV4  X", "X  NV4"), HasSubstr("topo:3: GPU1: the X belongs in cell 2"));
  EXPECT_THAT(error("GPU4  SYS", "..."), HasSubstr("topo:6: GPU4: this row is missing"));
  EXPECT_THAT(error("GPU0 GPU1 GPU2 GPU3 GPU4", ""), HasSubstr("topo:2: the heading"));
  EXPECT_THAT(error(mixed_table, "command not found"), HasSubstr("topo:1: there is no row"));
}

/// What all_reduce_perf prints for a ring of 200 GB/s and 5 us a step.
struct RingLog {
  int ranks = 8;
  bool lists_ranks = true;
  std::string prefix;
  std::string root = "-1";
  double smallest = 8;
  double largest = 0x1p32;

  double seconds(double bytes) const { return 2 * (ranks - 1) * (5e-6 + bytes / ranks / 200e9); }

  std::string text() const {
    std::string log;
    for (int rank = 0; rank < ranks && lists_ranks; ++rank) {
      log += fmt::format("{}#  Rank {} Group 0 Pid 77 on host{} device {} [0x07] A100\n", prefix, rank, rank / 8,
                         rank % 8);
    }
    log += prefix + "#  size  count  type  redop  time  algbw  busbw  #wrong\n";
    for (auto bytes = static_cast<std::int64_t>(smallest); bytes <= largest; bytes *= 2) {
      const double algbw = bytes / seconds(bytes) / 1e9;
      const std::string half =
          fmt::format("{:.1f} {:.2f} {:.2f} 0", seconds(bytes) * 1e6, algbw, algbw * 2 * (ranks - 1) / ranks);
      log += fmt::format("{}{} {} float sum {} {} {}\n", prefix, bytes, bytes / 4, root, half, half);
    }
    return log;
  }
};

TEST(NcclLog, GivesTheRingThatMadeIt) {
  const std::string debug = "host0:77:91 [0] NCCL INFO Connected 8 float rings\n";
  for (const std::string& text :
       {RingLog{.ranks = 16}.text(), RingLog{.ranks = 16, .lists_ranks = false, .prefix = "[1,0]<stdout>:"}.text(),
        RingLog{.ranks = 16, .prefix = debug + "found 2 interfaces\n 0: ", .root = ""}.text(),
        RingLog{.ranks = 16, .smallest = 0x1p20}.text(), RingLog{.ranks = 16, .root = "-1" + debug}.text()}) {
    const platform::NcclLog log = platform::parse_nccl_log(text, "log", 8);
    EXPECT_EQ(log.ranks, 16) << text;
    EXPECT_EQ(log.rows.back().bytes, 0x1p32);
    EXPECT_NEAR(fit_ring(log).rate, 200e9, 0.1e9);
    EXPECT_NEAR(fit_ring(log).latency.value_or(0), 5e-6, 0.01e-6);
  }
  const platform::RingFit large =
      platform::fit_ring(platform::parse_nccl_log(RingLog{.smallest = 0x1p30}.text(), "log", 8));
  EXPECT_NEAR(large.rate, 200e9, 1e9);
  EXPECT_FALSE(large.latency);
}

TEST(NcclLog, IsWhatTheImportedPlatformSimulates) {
  const std::string pcie_table =
      topo_table({.gpus = 8, .nics = 0}, [](int a, int b) { return a / 4 == b / 4 ? "NODE" : "SYS"; });
  const RingLog inside;
  const RingLog between{.ranks = 16};
  for (const std::string& table : {nvswitch_table, pcie_table}) {
    const std::optional<int> nics = table == pcie_table ? std::optional(1) : std::nullopt;
    Engine engine(imported(table, {.gpu = "a100", .nodes = 2, .nics = nics}, {between.text(), inside.text()}));
    for (const RingLog& log : {inside, between}) {
      for (const double bytes : {1e3, 1e9}) {
        EXPECT_NEAR(all_reduce_seconds(engine, log.ranks, bytes), log.seconds(bytes), 0.03 * log.seconds(bytes));
      }
    }
  }
}

TEST(NcclLog, ThatIsTooFastForOneNicImpliesOnePerGpu) {
  const std::string table = topo_table({.gpus = 8, .nics = 0}, [](int, int) { return "NV12"; });
  Engine engine(imported(table, {.gpu = "a100", .nodes = 2}, {RingLog{.ranks = 16}.text()}));
  EXPECT_NEAR(engine.route(0, 8).rate, 200e9 / 8, 0.5e9);
}

TEST(NcclLog, IsRefusedIfDamagedOrUnsuitable) {
  const auto error = [](const std::string& text, const platform::ClusterSpec& spec = {.gpu = "a100"}) {
    return input_error([&] { imported(nvswitch_table, spec, {text}); });
  };
  const std::string log = RingLog{}.text();
  EXPECT_THAT(error(log + "8589934592 2147483648 float sum -1 751"), HasSubstr("log:40: this row's size"));
  EXPECT_THAT(error(swapped(log, "4294967296", "429496729")), HasSubstr("log:39: this row's size"));
  EXPECT_THAT(error(log + RingLog{.ranks = 2, .largest = 0x1p20}.text()), HasSubstr("keep one run per file"));
  EXPECT_THAT(error("1073741824 33554432 float none -1 5368.7 200.00 175.00 0"),
              HasSubstr("not the figures of an all-reduce"));
  EXPECT_THAT(error(RingLog{.largest = 0x1p20}.text()), HasSubstr("too small to show a rate"));
  EXPECT_THAT(error("Segmentation fault"), HasSubstr("log:1: there is no row"));
  EXPECT_THAT(error(log, {.gpu = "a100", .intra_rate = 1e9}), HasSubstr("--nvlink-rate: the log"));
  EXPECT_THAT(input_error([&] { imported(mixed_table, {.gpu = "a100"}, {log}); }), HasSubstr("nodes of 5 GPUs"));
}

}  // namespace
}  // namespace bubblesim
