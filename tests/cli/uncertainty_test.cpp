#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;

Json only_result(const std::string& command) { return testing::program_json(split(command, " ")).at("results").at(0); }
std::string printed_by(const std::string& command) { return testing::program(split(command, " ")).out; }

/// High over low.
double width_of(const std::string& command) {
  const Json result = only_result(command);
  const std::string field = command.starts_with("infer") ? "latency_seconds" : "iteration_seconds";
  const double low = result.at(field + "_range").at(0), high = result.at(field + "_range").at(1);
  EXPECT_LT(low, result.at(field).get<double>());
  EXPECT_GT(high, result.at(field).get<double>());
  return high / low;
}

TEST(Ranges, AreWiderWhereTheGpuOrTheStackHasNoEvidence) {
  const std::string image = "infer --workload sd15 --steps 2 --gpus 1 --strategy single --gpu ";
  EXPECT_LT(width_of(image + "h100"), width_of(image + "h200"));
  EXPECT_LT(width_of(image + "h200"), width_of(image + "mi300x"));
  EXPECT_LT(width_of(image + "h100"), width_of(image + "h100 --stack composer"));
  EXPECT_THAT(only_result(image + "mi300x")["assumptions"].dump(), HasSubstr("bubblesim calibrate"));
  EXPECT_THAT(only_result(image + "h100")["assumptions"].dump(), ::testing::Not(HasSubstr("bubblesim calibrate")));
}

TEST(Ranges, RunsOfOneKindDoNotVouchForAnother) {
  const std::string job = "run --workload sd15 --gpus-per-node 1 --strategy ddp --gpu ";
  EXPECT_LT(width_of(job + "a100"), width_of(job + "h100"));
}

TEST(Ranges, AreWiderWhereALinksRateIsOnlyAssumed) {
  const std::string job = "run --workload sd15 --strategy zero3 --gpu a100 ";
  EXPECT_GT(width_of(job + "--nodes 2"), 1.3 * width_of(job + "--nodes 2 --nic-rate 100Gbps"));
  EXPECT_GT(width_of(job + "--intra-node pcie"), 1.3 * width_of(job + "--nodes 1"));
}

TEST(Ranges, AreInEveryTable) {
  for (const char* command : {"compare --workload tiny-unet --platform rtx3090-2",
                              "tune --workload tiny-unet --platform rtx3090-2 --global-batch 4",
                              "infer --workload sd15 --platform rtx3090-2 --steps 6 --strategy cfg"})
    EXPECT_THAT(printed_by(command), ::testing::ContainsRegex("[0-9]–[0-9.]+ m?s")) << command;
}

TEST(Ties, ALeadWithinTheErrorOfComparisonsIsNoWin) {
  const auto said = [](const char* speed) {
    return printed_by(
        fmt::format("compare --workload dit-xl --gpu generic --speed 1Tf --memory 80GiB --gpus-per-node 1 "
                    "--microbatch-size 8 --strategies ddp,ddp:speed={}",
                    speed));
  };
  EXPECT_THAT(said("1.04Tf"), HasSubstr("ties with"));
  EXPECT_THAT(said("1.3Tf"), HasSubstr("as fast as"));
}

TEST(Ties, MeasuredTimesKeepTheNarrowMargin) {
  const testing::Scratch scratch;
  const std::string trace = scratch.write("timed.yaml", "layers: [{name: a, forward_time: 1 ms}]");
  EXPECT_EQ(
      testing::program_json({"run", "--workload", trace, "--gpu", "a100", "--pp", "1"})["results"][0]["tie_margin"],
      0.03);
}

TEST(MemoryVerdict, IsTightOnBothSidesOfTheLimit) {
  const std::string job = "run --workload sd15 --gpu a100 --gpus-per-node 1 --strategy ddp";
  const double peak = only_result(job).at("peak_memory_bytes");
  const auto verdict = [&](double room) {
    const Json result = only_result(fmt::format("{} --memory {:.0f}B", job, room * peak));
    return result.at("status").get<std::string>() + " " + result.at("memory_verdict").get<std::string>();
  };
  EXPECT_EQ(verdict(1.3), "ok fits");
  EXPECT_EQ(verdict(1.05), "ok tight");
  EXPECT_EQ(verdict(0.98), "out_of_memory tight");
  EXPECT_EQ(verdict(0.7), "out_of_memory out_of_memory");
}

TEST(MemoryVerdict, AdaptiveRecomputationStaysClearOfItUnlessAReserveIsGiven) {
  const std::string job =
      "run --workload dit-xl --gpu rtx4090 --gpus-per-node 1 --strategy ddp --microbatch-size 128 --recompute adaptive";
  EXPECT_EQ(only_result(job)["memory_verdict"], "fits");
  EXPECT_EQ(only_result(job + " --reserve 2%")["memory_verdict"], "tight");
}

}  // namespace
}  // namespace bubblesim
