#include "cli/output/terminal.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cli/output/summary/summary.hpp"
#include "sim/core/text.hpp"
#include "study/request/command_text.hpp"
#include "study/request/groups.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

TEST(Terminal, OpensWithTheVerdictAndFitsAHundredColumns) {
  const std::string job = " --workload sd15 --gpu v100 --nodes 2 --nic-rate 10Gbps";
  const std::string money = " --samples 2B --price 12.5";
  const std::string tune = "tune --global-batch 64 --auto-tries 0 --effort 0.02" + job;
  const std::vector<std::pair<std::string, std::string>> verdicts{
      {"compare" + job, "The fastest that fits is "},
      {"compare --strategies 1f1b:partition=unet-blocks:skips=stack:transfers=rendezvous,ddp:cp=2" + job + money,
       "The fastest that fits is "},
      {"run --strategy adapipe --microbatch-size 64" + job, "adapipe "},
      {tune, ""},
      {tune + money + " --deadline 90d --faster-nic 4x", ""},
      {"infer --steps 20" + job + money, "The best that fits is "},
      {"infer --strategy distrifusion --steps 8" + job, "distrifusion fits, and takes "},
      {"workload", ""},
      {"platform", ""},
      {"platform h100-4x8", ""}};
  for (const auto& [command, verdict] : verdicts) {
    const Finished finished = program(split(command, " "));
    ASSERT_EQ(finished.status, 0) << command << finished.err;
    EXPECT_THAT(finished.out, ::testing::StartsWith(verdict));
    for (const std::string& line : split(finished.out, "\n"))
      EXPECT_LE(std::ranges::count_if(line, [](char c) { return (c & 0xC0) != 0x80; }), 100) << command << '\n' << line;
  }
}

TEST(Terminal, BreaksACommandOnlyWhereAShellJoinsItAgain) {
  const std::vector<std::string> words{"run",   "--freeze",           std::string(70, 'a') + " --not a flag's end",
                                       "--set", std::string(60, 'b'), "--ema"};
  const std::string text = output::wrapped_command("printf '%s\\n' " + join(transformed(words, as_shell_word), " "));
  EXPECT_THAT(text, ::testing::HasSubstr(" \\\n"));
  EXPECT_EQ(shell(text).out, join(words, "\n") + '\n');
}

TEST(Commands, OfAComparisonGiveEachOfItsRowsAgain) {
  const Scratch scratch;
  const std::string schedule = scratch.write("it's an order.csv", "0F0,0B0\n1F0,1B0\n");
  const auto expect_same = [](const std::vector<Result>& results) {
    for (const Result& result : results) {
      if (!result.detail) continue;
      const std::string command = output::standing_of(result).command;
      const Finished again = shell(shell_word(build_path("")) + '/' + command + " --json");
      ASSERT_EQ(again.status, 0) << command << again.err;
      EXPECT_EQ(
          Json::parse(again.out).at("results")[0].at(result.is_inference ? "latency_seconds" : "iteration_seconds"),
          result.metrics().seconds)
          << command;
    }
  };
  const auto request = [](const std::string& flags, const std::vector<OptionGroup>& groups) {
    return read_request(flags_in(shell_words(flags, {}), groups, {}), groups);
  };
  Resources resources;
  const std::string job = "--workload sd15 --gpu a100 --gpus-per-node 4 --latent 32 --link 'nvlink*=5GB/s' ";
  expect_same(answer::answer_training(request(job + "--lora 8 --sharding optimizer --effort 0.02", training_groups()),
                                      resources, "1f1b:skips=direct,zero3,ddp:gpu=h100,auto"));
  expect_same(answer::answer_training(request(job + "--schedule " + shell_word(schedule), training_groups()), resources,
                                      "gpipe,ddp"));
  expect_same(answer::answer_inference(
      request("--workload dit-xl --gpu a100 --gpus 4 --images 2 --steps 6 --ring 2", inference_groups()), resources));
}

}  // namespace
}  // namespace bubblesim::testing
