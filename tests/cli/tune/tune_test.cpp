#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/files.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

using ::testing::HasSubstr;

std::vector<std::string> tune_with(std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"tune", "--workload", "tiny-unet", "--platform", "a100-2x8-ethernet", "--global-batch",
                               "32", "--effort", "0.02", "--solver-nodes", "0"});
  return flags;
}

TEST(Tune, RanksMarksTiesAndEveryRowReruns) {
  const Json tuned = program_json(tune_with({"--link", "nic*=5 Gb/s", "--top", "3", "--auto-tries", "1"}));
  const Json& results = tuned["results"];
  ASSERT_GE(results.size(), 5U);
  for (std::size_t row = 0; row < results.size(); ++row) {
    const Json& result = results[row];
    const double seconds = result["iteration_seconds"];
    const std::size_t leader = result["rank"].get<std::size_t>() - 1;
    EXPECT_LT(seconds, 1.03 * results[leader]["iteration_seconds"].get<double>());
    EXPECT_EQ(result["tie"], leader != row || (row + 1 < results.size() && results[row + 1]["rank"] == result["rank"]));
    EXPECT_GE(seconds, results[row == 0 ? 0 : row - 1]["iteration_seconds"].get<double>() / (row == 1 ? 1.025 : 1));

    const Finished again =
        shell("PATH=" + shell_word(build_path("")) + "; " + result["rerun"].get<std::string>() + " --json");
    ASSERT_EQ(again.status, 0) << again.err;
    EXPECT_EQ(Json::parse(again.out)["results"][0]["iteration_seconds"], seconds) << result["rerun"];
  }
  EXPECT_GT(tuned["search"]["pruned"], tuned["search"]["simulated"]);
}

TEST(Tune, ExportsTheBestPlanAtAFixedDepth) {
  const Scratch scratch;
  const Json results =
      program_json(tune_with({"--pp", "2", "--save-plan", scratch.path("plan.yaml"), "--export-schedule",
                              scratch.path("order.csv"), "--trace", scratch.path("trace.json")}))["results"];
  for (const Json& result : results) EXPECT_EQ(result["settings"]["pp"], 2);
  EXPECT_EQ(program_json({"run", "--plan", scratch.path("plan.yaml")})["results"][0]["iteration_seconds"],
            results[0]["iteration_seconds"]);
  EXPECT_THAT(read_text(scratch.path("order.csv")), HasSubstr("0F0"));
}

TEST(Tune, SaysWhatCameClosestIfNothingFits) {
  const Finished run = program(tune_with({"--reserve", "99.9%", "--strategies", "1f1b,ddp,zero3"}));
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, ::testing::ContainsRegex("Nothing fits. The closest of those tried is .* more than"));
}

TEST(Tune, ShowsTheChoiceOfThePapersFormulas) {
  const Json tuned = program_json(tune_with({"--strategies", "pulse"}));
  double least = HUGE_VAL;
  for (const int pp : {1, 2, 4}) {
    // All fits, so the paper takes the largest microbatch that leaves pp of them: 32 / (16 / pp) / pp.
    const Json run =
        program_json({"run", "--workload", "tiny-unet", "--platform", "a100-2x8-ethernet", "--global-batch", "32",
                      "--strategy", "pulse", "--pp", std::to_string(pp), "--microbatch-size", "2"});
    least = std::min(least, run["results"][0]["paper_iteration_seconds"].get<double>());
  }
  EXPECT_DOUBLE_EQ(tuned["paper_choice"]["paper_iteration_seconds"].get<double>(), least);
  EXPECT_GE(tuned["paper_choice"]["iteration_seconds"], tuned["results"][0]["iteration_seconds"]);
}

TEST(Tune, ContradictionsAreBadInput) {
  for (const std::vector<std::string>& flags :
       {std::vector<std::string>{"--pp", "32"}, {"--dp", "3"}, {"--microbatch-size", "5"}, {"--top", "0"}}) {
    EXPECT_EQ(program(tune_with(flags)).status, 2) << flags[0];
  }
  EXPECT_THAT(program({"tune", "--workload", "sd15", "--platform", "rtx3090-2"}).err,
              HasSubstr("--global-batch is missing"));
}

}  // namespace
}  // namespace bubblesim::testing
