#include "study/result/assumptions.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/files.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// Of the first result, without those about its encoders, its attention kernel and its range.
std::vector<std::string> about_the_cluster(const Json& results) {
  std::vector<std::string> sentences = results.at(0).at("assumptions");
  std::erase_if(sentences, [](const std::string& sentence) {
    return sentence.starts_with("The encoders") || sentence.starts_with("Attention") ||
           sentence.starts_with("The range");
  });
  return sentences;
}

std::vector<std::string> assumed(const std::string& arguments, const std::string& workload = "sd15") {
  return about_the_cluster(program_json(split(arguments + " --workload " + workload, " ")).at("results"));
}

void expect_once(const std::string& text, const std::string& part) {
  EXPECT_THAT(text, HasSubstr(part));
  EXPECT_EQ(text.find(part), text.rfind(part)) << text;
}

TEST(Assumptions, ADefaultRateThatLimitsNamesTheLogThatSettlesIt) {
  const auto advice = AllOf(HasSubstr("a PCIe slot at 12"), HasSubstr("'all_reduce_perf -b 8 -e 1G -f 2 -g 2 >"),
                            HasSubstr("platform import - --gpu rtx3090 --nccl"));
  EXPECT_THAT(assumed("run --platform rtx3090-2 --strategy ddp"), ElementsAre(advice));
  EXPECT_THAT(assumed("run --platform rtx3090-2 --strategy gpipe --stack compile"), ElementsAre(advice));
  EXPECT_THAT(assumed("run --platform rtx3090-2 --strategy ddp --tp 2", "gpt2-large"), ElementsAre(advice));
  EXPECT_THAT(assumed("infer --platform rtx3090-2 --strategy cfg --steps 2"), ElementsAre(advice));
  EXPECT_THAT(assumed("run --gpu l40s --strategy ddp --pcie-rate 20GB/s --p2p on"),
              ElementsAre(AllOf(HasSubstr("the bridge between sockets"), Not(HasSubstr("slot")))));
}

TEST(Assumptions, ADefaultRateThatWouldLimitOnASlowMachineIsOne) {
  EXPECT_THAT(assumed("run --gpu l40s --nodes 2 --nic-rate 25Gbps --strategy ddp"),
              ElementsAre(AllOf(HasSubstr("a PCIe slot"), HasSubstr("-g 8 >"), HasSubstr("--nodes 2"))));
}

TEST(Assumptions, ALinkOnTheWayToAnotherNodeNeedsALogOfTwoNodes) {
  const Scratch scratch;
  const std::string file = scratch.write("two.xml", R"(<platform><zone id="z" routing="Full">
      <prop id="gpu" value="l4"/><host id="a" speed="121Tf"/><host id="b" speed="121Tf"/>
      <link id="slot" bandwidth="1GBps"><prop id="rate_source" value="estimate"/></link>
      <route src="a" dst="b"><link_ctn id="slot"/></route></zone></platform>)");
  const Json answer = program_json({"run", "--workload", "sd15", "--strategy", "ddp", "--platform", file});
  EXPECT_THAT(about_the_cluster(answer["results"]),
              ElementsAre(AllOf(HasSubstr("the link slot"), HasSubstr("mpirun -np 2 -N 1"), HasSubstr("--nodes 2"))));
}

TEST(Assumptions, ARateThatWasGivenOrDoesNotLimitIsNone) {
  for (const char* arguments :
       {"run --platform rtx3090-2 --strategy ddp --link pcie*=12GB/s", "run --platform rtx3090-2 --strategy ddp --dp 1",
        "infer --platform rtx3090-2 --strategy single --steps 2", "run --gpu h100 --strategy ddp",
        "run --gpu l40s --strategy ddp --bridge-rate 1GB/s",
        "run --gpu l40s --strategy ddp --nodes 2 --nic-rate 1Gbps --collectives ring",
        "run --platform rtx3090-2 --strategy interleaved --chunks 999"}) {
    EXPECT_THAT(assumed(arguments), IsEmpty()) << arguments;
  }
}

TEST(Assumptions, TheDefaultNicRateIsOneIfBytesCrossIt) {
  const std::string run = "run --gpu h100 --nodes 2 --strategy ddp";
  EXPECT_THAT(assumed(run), ElementsAre(AllOf(HasSubstr("100 Gb/s"), HasSubstr("--nic-rate"))));
  for (const char* more : {" --nic-rate 100Gbps", " --link nic*=100Gbps", " --dp 8"})
    EXPECT_THAT(assumed(run + more), IsEmpty()) << more;
}

TEST(Assumptions, TheDefaultNicRateStaysOneInAPlatformFile) {
  const Scratch scratch;
  const std::string file = scratch.write("two.xml", program(split("platform generate --gpu h100 --nodes 2", " ")).out);
  const Json answer = program_json({"run", "--workload", "sd15", "--strategy", "ddp", "--platform", file});
  EXPECT_EQ(about_the_cluster(answer["results"]), assumed("run --gpu h100 --nodes 2 --strategy ddp"));
}

TEST(Assumptions, TheDefaultRateToHostMemoryIsOneIfCopiesCrossIt) {
  const std::string run = "run --gpu rtx4090 --gpus-per-node 1 --strategy ddp --offload optimizer";
  EXPECT_THAT(assumed(run), ::testing::Contains(AllOf(HasSubstr("Copies to host memory"), HasSubstr("--link 'pcie"))));
  EXPECT_THAT(assumed(run + " --pcie-rate 8GB/s"), Not(::testing::Contains(HasSubstr("default rate"))));
}

TEST(Assumptions, TablesPrintEachOnce) {
  for (const std::string command :
       {"run", "compare", "tune --global-batch 4 --strategies ddp,gpipe", "infer --steps 4"})
    expect_once(program(split(command + " --workload sd15 --platform rtx3090-2", " ")).out, "default rates");
  EXPECT_THAT(program({"run", "--workload", "tiny-unet", "--gpu", "h100"}).out, Not(HasSubstr("Assumptions")));
}

TEST(Assumptions, ASweepKeepsThemByRow) {
  const Scratch scratch;
  const std::string study =
      scratch.write("s.yaml", "workload: tiny-unet\ngpu: h100\nstrategy: ddp\ngrid:\n  nodes: [1, 2, 3]\n");
  expect_once(program({"sweep", study, "--out", scratch.path("out")}).out, "--nic-rate");
  const Json rows = Json::parse(read_text(scratch.path("out/results.json"))).at("results");
  EXPECT_EQ(rows[0].at("assumptions"), Json::array());
  EXPECT_EQ(rows[1].at("assumptions").size(), 1);
  EXPECT_THAT(read_text(scratch.path("out/results.csv")), HasSubstr("--nic-rate"));
}

TEST(Assumptions, TooManyAreCutShortWithAWord) {
  DistinctAssumptions all;
  for (int index = 0; index < 100; ++index) all.add({"shared", std::to_string(index)});
  EXPECT_LT(all.sentences().size(), 100);
  EXPECT_EQ(std::ranges::count(all.sentences(), "shared"), 1);
  EXPECT_THAT(all.sentences().back(), HasSubstr("There are more"));
}

}  // namespace
}  // namespace bubblesim::testing
