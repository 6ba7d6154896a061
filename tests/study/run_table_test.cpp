#include <gmock/gmock.h>

#include "study/request/command_text.hpp"
#include "study/validate/measured_runs.hpp"
#include "study/validate/row_cluster.hpp"
#include "tests/support/errors.hpp"

namespace bubblesim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

validate::RunTable table_of(const std::string& text) {
  return validate::parse_run_table(text, "t.csv", validate::known_headings());
}

std::string table_fault(const std::string& text) {
  return testing::input_error([&] { validate::read_runs(text, "t.csv"); });
}

/// The flags that the table's only row becomes, or why it becomes none.
std::string reading_of(const std::string& text) {
  const validate::RunOutcome run = validate::read_runs(text, "t.csv").at(0);
  return run.request ? run.read_as() : run.predicted.error;
}

TEST(RunTable, IsReadAsSpreadsheetsWriteIt) {
  const validate::RunTable table = table_of("# Source\nGPU; Note ;gpus\n\n a100 ;\"x;\"\"y\"\"\nz\";8.0\n;;\nv100");
  ASSERT_EQ(table.rows.size(), 2);
  EXPECT_EQ(table.rows[0].text("note"), "x;\"y\"\nz");
  EXPECT_EQ(table.rows[0].text("gpus"), "8");
  EXPECT_EQ(table.rows[1].line, 7);
  EXPECT_THAT(table_fault("gpu,gpus\n1,\"2"), HasSubstr("t.csv:2: a quotation mark"));
  EXPECT_THAT(table_fault("gpu,gpus\n1,2,3"), HasSubstr("3 cells for 2 headings"));
  EXPECT_THAT(table_fault("gpu,GPU"), HasSubstr("two columns"));
  EXPECT_THAT(table_fault("a,b"), HasSubstr("no line has the headings"));
  EXPECT_THAT(table_fault("gpu,gpus"), HasSubstr("not the headings"));
}

TEST(RunTable, GivesTheSameRowsHoweverItIsSaved) {
  const auto cells = [](const std::string& text) { return table_of(text).rows.at(0).cells; };
  const auto clean = cells("gpu,micro_batch,global_batch,iter_s\nl4,2,4096,3.25\n");
  for (const char* saved : {"Week 12, small cards,,\n,,,\ngpu,micro_batch,global_batch,iter_s\nl4,2,4096,3.25\n",
                            "Small cards\nGPU;Microbatch size;Global batch;Iter (s)\nl4;2;4.096;3,25\n",
                            "\"sep=;\"\ngpu;micro_batch;global_batch;iter_s\nl4;2;4096;3.25\n",
                            "gpu,micro-batch,global_batch,Iter [s]\nl4,2.000,\"4,096\",3.25\n",
                            "gpu\tmicro_batch\tglobal_batch\titer_s\n# slow\n#l4\t1\t1\t1\nl4\t2\t4096\t3,25\n"})
    EXPECT_EQ(cells(saved), clean) << saved;
}

TEST(RunTable, RefusesNumbersWhoseMarksAreInDoubt) {
  EXPECT_THAT(table_fault("gpu;gpus;bytes;time_us\nh100;2;8.000;2.500"),
              HasSubstr("t.csv:2: bytes: 8.000 may have a decimal mark or a thousands mark"));
  EXPECT_THAT(table_fault("gpu,gpus,bytes,time_us\nh100,2,8,\"2,500\""), HasSubstr("write 2500, or 2,5000"));
  EXPECT_THAT(table_fault("gpu;gpus;bytes;time_us\nh100;2;8;2,5\nh100;2;8;2.5"), HasSubstr("has a decimal comma"));
  EXPECT_EQ(table_of("gpu;bytes;time_us\nh100;1.048.576;2.500").rows.at(0).text("time_us"), "2500");
  EXPECT_EQ(table_of("gpu,bytes,time_us\nh100,8,2.500").rows.at(0).text("time_us"), "2.500");
}

TEST(RunTable, AnIdMayStartWithAHash) {
  for (const char* heading : {"id", "#"}) {
    const validate::RunTable table = table_of(std::string(heading) + ",gpu,gpus\n#7,l4,1\n# 8,l4,1\n9,l4,2\n");
    EXPECT_THAT(transformed(table.rows, [](const auto& row) { return row.text("id"); }), ElementsAre("#7", "9"));
  }
}

TEST(RunTable, AGpuIsKnownByAllItsWords) {
  const auto profile = [](const std::string& cell) {
    return validate::row_profile(table_of("gpu,gpus\n" + cell + ",1").rows.at(0));
  };
  const std::pair<const char*, const char*> cells[] = {{"A10", "a10"},
                                                       {"8xA100", "a100"},
                                                       {"NVIDIA A40", "a40"},
                                                       {"NVIDIA 40GB A100", "a100-40gb"},
                                                       {"A100 (40 G)", "a100-40gb"},
                                                       {"A100-PCIE-40GB", "a100-pcie-40gb"},
                                                       {"Tesla V100-SXM2-16GB", "v100-16gb"},
                                                       {"L40", "l40"},
                                                       {"L40S 48GB PCIe", "l40s"},
                                                       {"dual 4 x L20", "l20"},
                                                       {"H200-SXM", "h200"},
                                                       {"GH200-96GB", "gh200"},
                                                       {"HGX B200", "b200"},
                                                       {"GB200 NVL72", "gb200"},
                                                       {"A100 80 GB 200 Gb/s", "a100"},
                                                       {"V100 32GB 300W", "v100"},
                                                       {"H100 NVL", "h100-nvl"},
                                                       {"H100 NVLink", "h100"},
                                                       {"NVIDIA H100 80GB HBM3", "h100"},
                                                       {"RTX A6000", "a6000"},
                                                       {"GeForceRTX 5090", "rtx5090"},
                                                       {"RTX PRO 6000 Blackwell", "rtx-pro-6000"},
                                                       {"AMD Instinct MI300X", "mi300x"}};
  for (const auto& [cell, name] : cells) EXPECT_EQ(profile(cell), name) << cell;
  for (const std::string& name : platform::profile_names()) EXPECT_EQ(profile(name), name);
  for (const char* cell : {"A10G", "RTX A4000", "RTX 6000 Ada", "RTX 4090 Laptop", "not an A100", "V100 PCIe"})
    EXPECT_THAT(testing::input_error([&] { profile(cell); }), HasSubstr("unknown GPU")) << cell;
  EXPECT_THAT(testing::input_error([&] { profile("H100 96GB"); }), HasSubstr("memory=96GiB"));
}

TEST(RunTable, ACellMeansWhatItSaysOrIsRefused) {
  const auto with = [](const std::string& column, const std::string& cell) {
    return reading_of("model,gpu,gpus,global_batch," + column + "\nsd15,a100,16,16,\"" + cell + "\"");
  };
  EXPECT_THAT(with("sharding", "ZeRO-3 (fp16)"), HasSubstr("--strategy=zero3"));
  EXPECT_THAT(with("sharding", "DDP (PyTorch 2.1)"), HasSubstr("--strategy=ddp"));
  EXPECT_THAT(with("link", "PCIe (no NVLink)"), HasSubstr("--intra-node=pcie"));
  EXPECT_THAT(with("engine", "no compile"), ::testing::Not(HasSubstr("compile")));
  EXPECT_THAT(with("engine", "torch 2.6 compile"), HasSubstr("--stack=compile"));
  EXPECT_THAT(with("dtype", "AMP bf16"), HasSubstr("--precision=autocast"));
  const std::pair<const char*, const char*> unclear[] = {{"sharding", "ZeRO-2 with offload"},
                                                         {"engine", "compile failed"},
                                                         {"dtype", "fp8 weights"},
                                                         {"attention", "not plain"},
                                                         {"link", "no bridge"},
                                                         {"inter_node", "Ethernet"},
                                                         {"inter_node", "2 ports of 25GbE"},
                                                         {"inter_node", "10GbE, not 100GbE"}};
  for (const auto& [column, cell] : unclear)
    EXPECT_THAT(with(column, cell), ::testing::StartsWith("t.csv:2: " + std::string(column))) << cell;
}

TEST(RunTable, ClustersFollowTheirDescriptions) {
  const auto cluster = [](const std::string& cells) {
    return reading_of("gpu,gpus,inter_node,model,global_batch\n" + cells + ",sd15,96");
  };
  EXPECT_THAT(cluster("V100-SXM2-16GB,32,one 100 Gbit/s EDR port per node"),
              HasSubstr("4 nodes of 8 v100-16gb, each with 1 NIC of 11.2 GB/s"));
  EXPECT_THAT(cluster("A100,16,800 Gbit/s per node"), HasSubstr("2 nodes of 8 a100, each with 4 NICs of 22.5 GB/s"));
  EXPECT_THAT(cluster("A100-PCIe-40GB,12,25 GB/s per GPU"), HasSubstr("each with 8 NICs of 22.5 GB/s"));
  EXPECT_THAT(cluster("A100,16,\"RoCE, rate not stated\""), HasSubstr("each with 8 NICs of 22.5 GB/s"));
}

TEST(CommandText, IsSplitAsAShellSplitsIt) {
  EXPECT_THAT(shell_words("a  'b \"c\"'\\ d \"e'\\\"\\f\" '' \\\n g='$x'", {}),
              ElementsAre("a", "b \"c\" d", "e'\"\\f", "", "g=$x"));
}

}  // namespace
}  // namespace bubblesim
