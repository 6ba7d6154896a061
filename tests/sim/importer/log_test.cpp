#include <gmock/gmock.h>

#include "tests/sim/importer/samples.hpp"
#include "tests/support/errors.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

importer::NcclLog parsed_log(const std::string& text) { return importer::parse_nccl_log(text, "log", 8); }

std::string log_error(const std::string& text) {
  return input_error([&] { parsed_log(text); });
}

TEST(NcclLog, IsReadAmongPrefixesAndDebugLines) {
  const std::string debug = "host0:77:91 [0] NCCL INFO Connected 8 float rings\n";
  for (const SampleLog& sample :
       {SampleLog{.ranks = 16}, SampleLog{.ranks = 16, .lists_ranks = false, .prefix = "[1,0]<stdout>:"},
        SampleLog{.ranks = 16, .old_layout = true, .prefix = debug + "found 2 interfaces\n 0: "},
        SampleLog{.ranks = 16, .after_root = " " + debug}}) {
    const importer::NcclLog log = parsed_log(sample.text());
    EXPECT_EQ(log.ranks, 16) << sample.text();
    ASSERT_EQ(log.rows.size(), 12);
    EXPECT_NEAR(log.rows.back().seconds, 40e-6 + 0x1p32 * 1.875 / 200e9, 1e-8);
  }
}

TEST(NcclLog, IsKnownByItsColumnsInOldAndNewLayouts) {
  for (const auto& [name, test] : importer::nccl_test_names) {
    for (const bool old_layout : {false, true}) {
      const importer::NcclLog log =
          parsed_log(SampleLog{.test = std::string(name), .ranks = 4, .per_host = 2, .old_layout = old_layout}.text());
      EXPECT_EQ(log.test, test) << name << old_layout;
      EXPECT_EQ(log.ranks, 4) << name;
      EXPECT_EQ(log.hosts, 2) << name;
    }
  }
  // The first versions left a rank's own part out of algbw.
  EXPECT_EQ(parsed_log("1073741824 67108864 float 8053.1 100.00 100.00 0e+00 8053.1 100.00 100.00 0e+00").ranks, 4);
}

TEST(NcclLog, NeedsItsNameWhereTheColumnsDoNotTell) {
  const std::string unchecked = "1073741824 33554432 float none -1 5368.7 200.00 175.00 N/A 5368.7 200.00 175.00 N/A";
  EXPECT_THAT(log_error(unchecked), HasSubstr("add a line with the test's name"));
  EXPECT_EQ(parsed_log("# Collective test starting: alltoall_perf\n" + unchecked).test, importer::NcclTest::alltoall);
  EXPECT_THAT(log_error("$ ./all_reduce_perf\n" + unchecked), HasSubstr("not the figures of 'all_reduce_perf'"));
  EXPECT_THAT(log_error(swapped(unchecked, "-1", "0")), HasSubstr("not the figures of a test that can be read"));
}

TEST(NcclLog, TakesItsRanksFromTheCommandOrFromNccl) {
  const auto ranks_and_hosts = [](const std::string& heading) {
    const importer::NcclLog log =
        parsed_log(SampleLog{.test = "sendrecv", .heading = heading, .lists_ranks = false}.text());
    return std::pair(log.ranks, log.hosts);
  };
  EXPECT_EQ(ranks_and_hosts("$ build/sendrecv_perf -e 4G -g 4"), std::pair(4, 1));
  EXPECT_EQ(ranks_and_hosts("mpirun -np 6 -N 2 sendrecv_perf -n 20 -g 2"), std::pair(12, 3));
  EXPECT_EQ(ranks_and_hosts("mpirun -np 6 --map-by ppr:3:node \\\n sendrecv_perf -g 1"), std::pair(6, 2));
  EXPECT_EQ(ranks_and_hosts("srun -N2 --ntasks-per-node=4 sendrecv_perf -g 1"), std::pair(8, 2));
  EXPECT_EQ(ranks_and_hosts("mpirun -np 4 sendrecv_perf -g 1"), std::pair(4, 0));
  EXPECT_EQ(ranks_and_hosts("a:1:2 [0] NCCL INFO comm 0x1 rank 0 nRanks 4 nNodes 4 localRanks 1 localRank 0 MNNVL 0"),
            std::pair(4, 4));
  EXPECT_THAT(log_error(SampleLog{.test = "sendrecv", .lists_ranks = false}.text()), HasSubstr("'# Rank' lines"));
}

TEST(NcclLog, SaysWhichAlgorithmsNcclHad) {
  using enum Algorithm;
  const auto algorithms = [](const std::string& heading) {
    return parsed_log(SampleLog{.heading = heading}.text()).rows.back().algorithms;
  };
  EXPECT_THAT(algorithms(""), ElementsAre());
  EXPECT_THAT(algorithms("mpirun -x NCCL_ALGO=Ring"), ElementsAre(ring));
  EXPECT_THAT(algorithms("export NCCL_ALGO=\"ring;allreduce:^NVLS,Tree\""), ElementsAre(ring, nvls_tree));
  EXPECT_THAT(algorithms("a:1:2 [0] NCCL INFO NCCL_ALGO set by environment to Tree"), ElementsAre(tree));
  EXPECT_THAT(algorithms("a:1:2 [0] NCCL INFO NCCL_NVLS_ENABLE set by environment to 0."), ElementsAre(tree, ring));
  EXPECT_THAT(algorithms("a:1:2 [0] NCCL INFO AllReduce: 4294967296 Bytes -> Algo NVLS proto SIMPLE"),
              ElementsAre(nvls));
  EXPECT_THAT(algorithms("a:1:2 [0] NCCL INFO 4294967296 Bytes -> Algo 0 proto 2 time 9.5"), ElementsAre(tree));
  EXPECT_THAT(log_error(SampleLog{.heading = "NCCL_ALGO=CollnetChain"}.text()),
              HasSubstr("'collnetchain', which is not"));
}

TEST(NcclLog, IsRefusedIfDamaged) {
  const std::string log = SampleLog{}.text();
  EXPECT_THAT(log_error(log + "8589934592 2147483648 float sum -1 751"), HasSubstr("log:22: this row's size"));
  EXPECT_THAT(log_error(swapped(log, "4294967296", "429496729")), HasSubstr("log:21: this row's size"));
  EXPECT_THAT(log_error(log + SampleLog{.ranks = 2, .largest = 0x1p20}.text()), HasSubstr("keep one run per file"));
  EXPECT_THAT(log_error(log + SampleLog{.test = "all_gather", .busbw = 9e9}.text()),
              HasSubstr("keep one run per file"));
  EXPECT_THAT(log_error("Segmentation fault"), HasSubstr("log:1: there is no row"));
  EXPECT_THAT(log_error("1073741824 268435456 float sum -1 536.9 2000.00 0.00 0"), HasSubstr("has one GPU"));
}

}  // namespace
}  // namespace bubblesim::testing
