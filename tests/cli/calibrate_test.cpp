#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/files.hpp"
#include "sim/core/text.hpp"
#include "sim/platform/stack_file.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;

const std::string one_gpu =
    "run --workload dit-xl --gpu h100 --gpus-per-node 1 --strategy ddp --microbatches 1 --microbatch-size ";
const std::string two_nodes =
    "run --workload dit-xl --gpu h100 --nodes 2 --nic-rate 400Gbps --strategy zero1 --microbatch-size ";

Json result_under(const std::string& arguments, const std::string& stack) {
  std::vector<std::string> words = split(arguments, " ");
  words.insert(words.end(), {"--stack", stack});
  return testing::program_json(words).at("results").at(0);
}

double seconds_under(const std::string& arguments, const std::string& stack) {
  return result_under(arguments, stack).at("iteration_seconds");
}

/// A machine whose true constants are known, and whose runs are simulated in place of being timed.
class Calibrate : public ::testing::Test {
 protected:
  Json calibrated(const std::string& truth, const std::vector<std::string>& runs) {
    scratch.write("truth.yaml", truth);
    std::string table = "seconds,arguments\n";
    for (const std::string& run : runs) table += fmt::format("{},{}\n", seconds_under(run, true_stack), run);
    return testing::program_json({"calibrate", scratch.write("runs.csv", table), "--out", out});
  }

  static std::vector<std::string> moved_in(const Json& answer) {
    std::vector<std::string> names;
    for (const Json& constant : answer.at("constants")) {
      if (constant.at("finding") == "moved") names.push_back(constant.at("name"));
    }
    return names;
  }

  testing::Scratch scratch;
  std::string true_stack = scratch.path("truth.yaml"), out = scratch.path("mine.yaml");
};

TEST_F(Calibrate, OneStepOnOneGpuMovesOneConstantAndCarriesToTheCluster) {
  const Json answer = calibrated("gpus: {h100: {launch_time: 55 us}}", {one_gpu + "1"});
  EXPECT_THAT(moved_in(answer), ::testing::ElementsAre("launch_time"));
  EXPECT_NEAR(seconds_under(two_nodes + "2", out) / seconds_under(two_nodes + "2", true_stack), 1, 0.02);
  EXPECT_EQ(answer["rows"][0]["seconds_after"], seconds_under(one_gpu + "1", out));
}

TEST_F(Calibrate, ASmallAndALargeBatchTellTheHostFromTheGpu) {
  const Json answer =
      calibrated("gpus: {h100: {launch_time: 12 us, kernel_factor: 1.3}}", {one_gpu + "1", one_gpu + "128"});
  EXPECT_EQ(moved_in(answer).size(), 2);
  for (const char* size : {"2", "64"})
    EXPECT_NEAR(seconds_under(two_nodes + size, out) / seconds_under(two_nodes + size, true_stack), 1, 0.06) << size;
}

TEST_F(Calibrate, KeepsTheFlagsAndConstantsOfTheStackThatTheRowsName) {
  const std::string run = one_gpu + "32";
  const std::string table =
      fmt::format("seconds,arguments\n{},{} --stack compile\n", seconds_under(run, "compile"), run);
  const testing::Finished finished = testing::program({"calibrate", scratch.write("runs.csv", table), "--out", out});
  EXPECT_THAT(finished.out,
              ::testing::AllOf(HasSubstr("starting from the stack compile"), HasSubstr("cannot tell them")));
  EXPECT_EQ(result_under(run, out)["settings"]["kernels"], "fused");
  EXPECT_NEAR(seconds_under(one_gpu + "4", out) / seconds_under(one_gpu + "4", "compile"), 1, 0.005);
}

TEST_F(Calibrate, StaysInPhysicalRangesAndSaysThatNothingExplainsATime) {
  const testing::Finished finished = testing::program(
      {"calibrate", scratch.write("runs.csv", "seconds,arguments\n900," + one_gpu + "1"), "--out", out});
  EXPECT_THAT(finished.out, HasSubstr("No constants in their physical ranges explain these times"));
  const platform::Stack stack = platform::load_stack(out);
  for (const auto& [constant, value] : stack.gpus.at("h100"))
    EXPECT_LE(value, constant->prior.most * 1.001) << constant->name;
}

TEST_F(Calibrate, ASecondGpuLeavesTheFirstAsItWas) {
  calibrated("gpus: {h100: {kernel_factor: 1.5}}", {one_gpu + "64"});
  const std::string both = scratch.path("both.yaml");
  const std::string table = "seconds,arguments\n0.05,run --workload dit-xl --gpu a100 --gpus-per-node 1 --strategy ddp";
  testing::program_json({"calibrate", scratch.write("a100.csv", table), "--stack", out, "--out", both});
  EXPECT_EQ(result_under(one_gpu + "64", both)["iteration_seconds_range"],
            result_under(one_gpu + "64", out)["iteration_seconds_range"]);
}

TEST_F(Calibrate, TheRangeNarrowsOnlyForTheKindAndTheGpuThatWereTimedAndExplained) {
  const auto width = [](const std::string& arguments, const std::string& stack) {
    const Json range = result_under(arguments, stack).at("iteration_seconds_range");
    return range[1].get<double>() / range[0].get<double>();
  };
  const std::string job = "run --workload dit-xl --gpus-per-node 1 --strategy ddp --microbatch-size 16 --gpu ";
  calibrated("base: pytorch\ngpus: {}", {job + "mi300x"});
  EXPECT_LT(width(job + "mi300x", out), 0.8 * width(job + "mi300x", "pytorch"));
  for (const char* other : {"mi300x --lora 8", "ascend910", "a100"})
    EXPECT_NEAR(width(job + other, out), width(job + other, "pytorch"), 1e-3) << other;

  testing::program_json(
      {"calibrate", scratch.write("runs.csv", "seconds,arguments\n90," + job + "a100"), "--out", out});
  EXPECT_GT(width(job + "a100", out), 10);
  EXPECT_THAT(result_under(job + "a100", out)["assumptions"].dump(), HasSubstr("left much unexplained"));
}

TEST_F(Calibrate, NamesWhatNoConstantDescribes) {
  const auto warning = [&](const std::string& row) {
    return testing::program({"calibrate", scratch.write("runs.csv", "seconds,arguments\n" + row), "--out", out}).err;
  };
  EXPECT_THAT(warning("9,run --workload dit-xl --gpu h100 --nodes 2 --nic-rate 10Gbps --strategy ddp"),
              HasSubstr("waits for links"));
  EXPECT_THAT(warning("2," + one_gpu + "1024"), HasSubstr("not to fit"));
}

TEST_F(Calibrate, NeverSeesAHeldOutRow) {
  const auto stack_with = [&](const char* held_out_seconds) {
    const std::string table =
        fmt::format("use,seconds,arguments\nfit,0.2,{0}1\nheld-out,{1},{0}64\n", one_gpu, held_out_seconds);
    testing::program_json({"calibrate", scratch.write("runs.csv", table), "--out", out});
    return read_text(out);
  };
  EXPECT_EQ(stack_with("0.1"), stack_with("5"));
}

TEST_F(Calibrate, FitsAGpusKernelsToATableOfProducts) {
  // Half of the RTX 4090's peak.
  const std::string table = "gpu,m,n,k,time_us\nrtx4090,8192,8192,8192,13311\nrtx4090,16384,8192,8192,26622\n";
  const Json answer = testing::program_json({"calibrate", scratch.write("products.csv", table), "--out", out});
  EXPECT_THAT(moved_in(answer), ::testing::ElementsAre("matmul_efficiency"));
  EXPECT_NEAR(platform::load_stack(out).gpus.at("rtx4090").at(0).value, 0.51, 0.02);
}

TEST_F(Calibrate, RefusesWhatNoFitCanUseAndWritesNothing) {
  const std::string trace = scratch.write("timed.yaml", "layers: [{name: a, forward_time: 1 ms}]");
  const std::pair<std::string, const char*> faults[] = {
      {"seconds,arguments\n," + one_gpu + "1", "no row has a measured time"},
      {"use,seconds,arguments\nvalidation,1," + one_gpu + "1", "write fit or held-out"},
      {"seconds,arguments\n1,run --workload sd51 --gpu a100", "no prediction for '1'"},
      {"seconds,arguments\n1,run --gpu a100 --pp 1 --workload '" + trace + "'", "has measured times"}};
  for (const auto& [table, message] : faults) {
    const testing::Finished finished = testing::program({"calibrate", scratch.write("runs.csv", table), "--out", out});
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
  EXPECT_NE(testing::shell("test -e " + testing::shell_word(out)).status, 0);
  EXPECT_THAT(testing::program({"calibrate", scratch.path("runs.csv"), "--out", scratch.path("runs.csv")}).err,
              HasSubstr("would replace a table"));
}

}  // namespace
}  // namespace bubblesim
