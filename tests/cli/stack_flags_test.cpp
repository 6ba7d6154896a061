#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "sim/core/files.hpp"
#include "sim/core/text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;

const std::string small_language_model =
    " --workload gpt3-175b --set n_layer=2 --set n_embd=256 --set n_head=4 --gpu a100 --gpus-per-node 4 --tp 2 --pp 2";

/// `paths` follow the line's words, and may have spaces.
Json stack_results(const std::string& line, const std::vector<std::string>& paths = {}) {
  std::vector<std::string> words = split(line, " ");
  words.insert(words.end(), paths.begin(), paths.end());
  return testing::program_json(words).at("results");
}

Json result_labelled(const Json& results, const std::string& label) {
  for (const Json& result : results) {
    if (result.at("label") == label) return result;
  }
  throw std::runtime_error("no result is labelled " + label);
}

TEST(StackFlags, AreSetUnlessTheyAreGiven) {
  const std::string line = "infer --workload pixart --gpu h100 --gpus 1 --steps 1 --strategy single --stack compile";
  const Json alone = stack_results(line)[0];
  EXPECT_EQ(alone["settings"]["kernels"], "fused");
  EXPECT_EQ(alone, stack_results(line + " --kernels fused")[0]);
  EXPECT_LT(alone["latency_seconds"], stack_results(line + " --kernels eager")[0]["latency_seconds"]);
}

TEST(StackFlags, FollowEachStrategysOwnStack) {
  const Json results = stack_results("compare" + small_language_model +
                                     " --stack megatron --strategies "
                                     "1f1b,1f1b:stack=pytorch,1f1b:stack=compile:scatter-gather=on");
  const Json inherited = result_labelled(results, "1f1b")["settings"];
  EXPECT_EQ(inherited["attention"], "plain");
  EXPECT_EQ(inherited["scatter_gather"], true);
  EXPECT_EQ(result_labelled(results, "1f1b:stack=pytorch")["iteration_seconds"],
            stack_results("run" + small_language_model)[0]["iteration_seconds"]);
  const Json mixed = result_labelled(results, "1f1b:stack=compile:scatter-gather=on")["settings"];
  EXPECT_EQ(mixed["kernels"], "fused");
  EXPECT_EQ(mixed["scatter_gather"], true);
  EXPECT_FALSE(mixed.contains("attention"));
}

TEST(StackFlags, LeaveATraceAsItIsWritten) {
  const std::string trace = testing::source_path("tests/release/files/modelled.yaml");
  const Json settings =
      stack_results("run --gpu a100 --tp 2 --pp 2 --stack megatron --workload", {trace})[0]["settings"];
  for (const char* flag : {"kernels", "attention", "scatter_gather"}) EXPECT_FALSE(settings.contains(flag)) << flag;
}

TEST(StackFlags, AreSavedWithAPlanAndNotAddedToOne) {
  const testing::Scratch scratch;
  const std::string plan = scratch.path("plan.yaml");
  const std::string run = "run" + small_language_model;
  for (const char* flags : {"", " --attention fused --scatter-gather=off"}) {
    const Json made = stack_results(run + flags + " --stack megatron --save-plan", {plan})[0];
    EXPECT_EQ(stack_results("run --plan", {plan})[0]["iteration_seconds"], made["iteration_seconds"]);
  }
  // As the release saved one.
  stack_results("run" + small_language_model + " --stack pytorch --save-plan", {plan});
  EXPECT_THAT(testing::program({"run", "--plan", plan, "--stack", "compile"}).err, HasSubstr("--kernels=fused"));
  std::string text = read_text(plan);
  scratch.write("plan.yaml", text.replace(text.find("pytorch"), std::string("pytorch").size(), "compile"));
  EXPECT_FALSE(stack_results("run --plan", {plan})[0]["settings"].contains("kernels"));
}

TEST(StackFlags, ComeFromAUsersFileOnASweepsAxis) {
  const testing::Scratch scratch;
  scratch.write("ours.yaml", "flags: {attention: plain}\ngpus: {other: {launch_time: 8 us}}\n");
  const std::string study = scratch.write(
      "study.yaml", "workload: pixart\ngpu: a100\ngpus-per-node: 1\ngrid:\n  stack: [ours.yaml, pytorch]\n");
  const Json rows = stack_results("sweep", {study, "--out", scratch.path("out")});
  EXPECT_EQ(rows[0]["settings"]["attention"], "plain");
  EXPECT_FALSE(rows[1]["settings"].contains("attention"));

  scratch.write("ours.yaml", "gpus: {other: {launch_time: 8 us}}\nflags: {kernel: fused}\n");
  EXPECT_THAT(testing::program({"sweep", study, "--out", scratch.path("bad")}).err,
              ::testing::AllOf(HasSubstr("ours.yaml:2"), HasSubstr("'kernels'")));
}

}  // namespace
}  // namespace bubblesim
