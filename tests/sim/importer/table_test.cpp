#include <gmock/gmock.h>

#include "tests/sim/importer/samples.hpp"
#include "tests/sim/platform/routes.hpp"
#include "tests/support/errors.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string mixed_table =
    "GPU0 GPU1 GPU2 GPU3 GPU4 mlx5_0 CPU Affinity\n"
    "GPU0  X   NV4  PHB  PHB  SYS  PHB  0-7\n"
    "GPU1  NV4  X   PHB  PHB  SYS  PHB  0-7\n"
    "GPU2  PHB  PHB  X   PIX  SYS  PIX  0-7\n"
    "GPU3  PHB  PHB  PIX  X   SYS  PIX  0-7\n"
    "GPU4  SYS  SYS  SYS  SYS  X   SYS  8-15\n";

const std::string rocm_output =
    "==== Hops between two GPUs ====\n"
    "     GPU0 GPU1 GPU2\nGPU0 0 1 3\nGPU1 1 0 3\nGPU2 3 3 0\n\n"
    "==== Link Type between two GPUs ====\n"
    "     GPU0 GPU1 GPU2\nGPU0 0 XGMI PCIE\nGPU1 XGMI 0 PCIE\nGPU2 PCIE PCIE 0\n\n"
    "==== Numa Nodes ====\n"
    "GPU[0]\t\t: (Topology) Numa Node: 0\nGPU[1]\t\t: (Topology) Numa Node: 0\nGPU 2 : (Topology) Numa Node: 1\n";

TEST(ImportTable, FindsAnNvswitchAndANicPerGpu) {
  // Each pair shares a PCIe switch with two NICs; the last NIC is for storage.
  const std::string table = topo_table({.gpus = 8, .nics = 9}, [](int gpu, int column) {
    return column < 8 ? "NV12" : (column - 8) / 2 == gpu / 2 ? "PXB" : "SYS";
  });
  const Imported result = imported(table, {.gpu = "a100", .nodes = 2, .intra_rate = 20e9});
  EXPECT_THAT(result.report, HasSubstr("further from the GPUs: NIC8."));
  Engine engine(result.platform);
  EXPECT_EQ(links_on(engine, 0, 7), "nvlink-n0-g0_UP nvlink-n0-g7_DOWN");
  EXPECT_EQ(engine.route(0, 7).rate, 12 * 20e9);
  EXPECT_EQ(links_on(engine, 3, 14), "nic-n0-3_UP nic-n1-6_DOWN");
}

TEST(ImportTable, LeavesOutNicsOnNoGpusSwitch) {
  // NIC1 and NIC3 are beside GPU1 and GPU3. The other GPUs see all four at one distance.
  for (const char* far : {"SYS", "NODE"}) {
    const std::string table = topo_table({.gpus = 4, .nics = 4}, [=](int gpu, int column) {
      return column < 4 ? "NV18" : gpu % 2 == 1 && column - 4 == gpu ? "PIX" : far;
    });
    EXPECT_THAT(imported(table, {.gpu = "h100", .nodes = 2}).report,
                HasSubstr("use 2 NICs, each its nearest: NIC1, NIC3."));
  }
}

TEST(ImportTable, TellsAFullMeshFromASwitch) {
  Engine engine(imported(uniform_table(4, "NV4"), {.gpu = "a100", .intra_rate = 20e9}).platform);
  EXPECT_EQ(links_on(engine, 1, 3), "nvlink-n0-g1-g3_UP");
  EXPECT_EQ(engine.route(1, 3).rate, 4 * 20e9);
}

TEST(ImportTable, FollowsPcieSwitchesAndSockets) {
  Engine engine(imported(mixed_table, {.gpu = "a5000", .p2p = true}).platform);
  EXPECT_EQ(links_on(engine, 0, 1), "nvlink-n0-g0-g1_UP");
  EXPECT_EQ(links_on(engine, 2, 3), "pcie-n0-g2_UP pcie-n0-g3_DOWN");
  EXPECT_EQ(links_on(engine, 1, 2), "pcie-n0-g1_UP pcie-n0-switch2_DOWN pcie-n0-g2_DOWN");
  EXPECT_EQ(links_on(engine, 3, 4), "pcie-n0-g3_UP pcie-n0-switch2_UP bridge-n0-s0-s1_UP pcie-n0-g4_DOWN");
}

TEST(ImportTable, StagesWhatLeavesAPcieSwitch) {
  Engine engine(imported(mixed_table, {.gpu = "a5000", .nodes = 2}).platform);
  EXPECT_EQ(links_on(engine, 2, 3), "pcie-n0-g2_UP pcie-n0-g3_DOWN");
  EXPECT_EQ(links_on(engine, 1, 2),
            "pcie-n0-g1_UP hostmem-n0-s0_UP hostmem-n0-s0_DOWN pcie-n0-switch2_DOWN pcie-n0-g2_DOWN");
  EXPECT_EQ(links_on(engine, 2, 5),
            "pcie-n0-g2_UP nic-n0-0_UP nic-n1-0_DOWN pcie-n1-switch2_UP hostmem-n1-s0_UP hostmem-n1-s0_DOWN "
            "pcie-n1-g0_DOWN");
}

TEST(ImportTable, CountsNumaNodesAndNotSockets) {
  EXPECT_THAT(imported(uniform_table(4, "SYS"), {.gpu = "l40s"}).report, HasSubstr("4 GPUs on PCIe in 4 NUMA nodes."));
  const std::string hidden = "GPU0 GPU1 CPU Affinity\nGPU0 X NV4 0-7\nGPU1 NV4 X 8-15\n";
  EXPECT_THAT(imported(hidden, {.gpu = "a5000"}).platform.estimated_links, ::testing::Contains("hostmem-n0-s1"));
}

TEST(ImportTable, ReadsATableAsPeoplePasteIt) {
  const importer::TopoMatrix clean = importer::parse_topo_matrix(mixed_table, "topo");
  std::string prefixed = "$ nvidia-smi topo -m\r\n";
  for (const std::string& line : split(mixed_table, "\n")) prefixed += "[1,0]<stdout>:" + line + "\r\nGPU0 is warm\r\n";
  std::string without_gaps = mixed_table;
  std::erase(without_gaps, ' ');
  for (const std::string& text :
       {prefixed, mixed_table + mixed_table, swapped(mixed_table, "GPU1  NV4  X   PHB", R"("GPU1","NV4";X,PHB)"),
        swapped(mixed_table, "0-7", ""), "\t\x1b[4m" + swapped(mixed_table, "Affinity", "Affinity\x1b[0m"),
        "[4m" + swapped(mixed_table, " CPU Affinity", "[0m"),
        swapped(mixed_table, "GPU1  NV4  X", "| **GPU1** |\u00a0NV4 | X |"),
        swapped(without_gaps, "Affinity", " Affinity")}) {
    const importer::TopoMatrix matrix = importer::parse_topo_matrix(text, "topo");
    EXPECT_TRUE(matrix.cells == clean.cells) << text;
    EXPECT_THAT(matrix.nics, ElementsAre("mlx5_0")) << text;
  }
  const std::string pair = uniform_table(2, "NV12");
  EXPECT_EQ(importer::parse_topo_matrix(swapped(pair, "NV12\t0", "NV120"), "topo").cells[0][1].nvlinks, 12);
  EXPECT_EQ(imported("GPU0 CPU Affinity\nGPU0 X 0-7", {.gpu = "l40s", .nodes = 3}).platform.gpu_count(), 3);
}

TEST(ImportTable, NamesTheLineOfADamagedTable) {
  const auto error = [](const std::string& from, const std::string& to) {
    return input_error([&] { importer::parse_topo_matrix(swapped(mixed_table, from, to), "topo"); });
  };
  EXPECT_THAT(error("PIX  SYS  PIX", "PIX  SYS"), HasSubstr("topo:4: GPU2: this row has 5 cells"));
  EXPECT_THAT(error("X   PIX", "X   PIZ"), HasSubstr("topo:4: GPU2: unknown cell 'PIZ'"));
  EXPECT_THAT(error("NV4  X", "NV2  X"), HasSubstr("topo:3: GPU1: the cell for GPU0 differs"));
  EXPECT_THAT(error("NV4  X", "X  NV4"), HasSubstr("topo:3: GPU1: the GPU's own mark belongs in cell 2"));
  EXPECT_THAT(error("GPU4  SYS", "..."), HasSubstr("topo:6: GPU4: this row is missing"));
  EXPECT_THAT(error("GPU0 GPU1 GPU2 GPU3 GPU4", ""), HasSubstr("topo:2: the heading"));
  EXPECT_THAT(error(mixed_table, "command not found"), HasSubstr("topo:1: there is no row"));
}

TEST(ImportTable, ReadsRocmSmi) {
  const platform::ClusterSpec spec{.gpu = "generic", .speed = 1e15, .memory = 1e11, .p2p = true};
  for (const std::string& text : {rocm_output, swapped(rocm_output, "GPU1 XGMI 0 PCIE", "GPU1XGMI0PCIE")}) {
    Engine engine(imported(text, spec).platform);
    EXPECT_EQ(links_on(engine, 1, 0), "nvlink-n0-g0-g1_DOWN");
    EXPECT_EQ(engine.route(1, 0).rate, 48e9);
    EXPECT_EQ(links_on(engine, 1, 2), "pcie-n0-g1_UP bridge-n0-s0-s1_UP pcie-n0-g2_DOWN");
  }
  EXPECT_EQ(imported("= Link Type between two GPUs =\n GPU0\nGPU0 0\n", spec).platform.gpu_count(), 1);
  const auto error = [&](const std::string& text) { return input_error([&] { imported(text, spec); }); };
  EXPECT_THAT(error(rocm_output.substr(0, rocm_output.find("==== Link"))),
              HasSubstr("'Link Type between two GPUs' is missing"));
  EXPECT_THAT(error(swapped(rocm_output, "XGMI 0", "N/A 0")), HasSubstr("topo:10: GPU1: unknown cell 'N/A'"));
  EXPECT_THAT(error(swapped(rocm_output, "GPU2 PCIE PCIE 0", "")), HasSubstr("topo:11: GPU2: this row is missing"));
}

}  // namespace
}  // namespace bubblesim::testing
