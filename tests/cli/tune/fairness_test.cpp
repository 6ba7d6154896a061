#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

Json tuning_of(const std::string& flags) { return program_json(split("tune " + flags, " ")); }

Json run_again(const Json& result) {
  return Json::parse(shell("PATH=" + shell_word(build_path("")) + "; " + result["rerun"].get<std::string>() + " --json")
                         .out)["results"][0];
}

TEST(Fairness, NamedPipelinesShardAndSendSkipsDirectly) {
  const std::string job =
      "--workload sd15 --gpu a100 --nodes 8 --gpus-per-node 1 --nic-rate 10Gbps --memory 5GiB --global-batch 16 --pp 4 "
      "--strategies 1f1b --top 1";
  const Json best = tuning_of(job)["results"][0];
  EXPECT_THAT(best["label"].get<std::string>(), ::testing::HasSubstr(":sharding=optimizer:skips=direct"));
  EXPECT_EQ(run_again(best)["iteration_seconds"], best["iteration_seconds"]);
  EXPECT_THAT(program(split("tune " + job, " ")).out, ::testing::HasSubstr("sharded optimizer, direct skips"));
}

TEST(Fairness, OfTiesTheSimplestWins) {
  const Json rows = tuning_of("--workload dit-xl --gpu a100 --global-batch 8192")["results"];
  EXPECT_EQ(rows[0]["strategy"], "ddp");
  EXPECT_EQ(rows[0]["rank"], 1);
  EXPECT_LT(rows[1]["iteration_seconds"], rows[0]["iteration_seconds"]);
}

TEST(Fairness, RecomputationThatATrainerCanBeToldIsShownToo) {
  const Json rows = tuning_of(
      "--workload dit-xl --gpu a100 --memory 19GiB --global-batch 512 --dp 8 --microbatch-size 64 --strategies ddp")
      ["results"];
  EXPECT_EQ(rows[0]["settings"]["recompute"], "adaptive");
  const Json& blocks = rows[1];
  EXPECT_EQ(blocks["settings"]["recompute"], "blocks");
  EXPECT_GT(blocks["recomputed_blocks"], 0);
  EXPECT_LT(blocks["recomputed_blocks"], 28);
  EXPECT_LT(blocks["peak_memory_bytes"], 0.9 * 19 * (1 << 30));
  EXPECT_EQ(run_again(blocks)["iteration_seconds"], blocks["iteration_seconds"]);
}

TEST(Fairness, ASlowGpuIsLeftOut) {
  const Scratch folder;
  const std::string platform = folder.write("one slow.xml", R"(<platform version="4.1"><zone id="w" routing="Full">
    <host id="slow" speed="30Tf"><prop id="memory" value="80GiB"/></host><host id="fast" speed="300Tf"><prop id="memory" value="80GiB"/></host>
    <link id="l" bandwidth="1GBps" latency="1us"/><route src="slow" dst="fast"><link_ctn id="l"/></route></zone></platform>)");
  const std::vector<std::string> job{"--workload", "dit-xl", "--platform", platform, "--global-batch", "8"};
  const auto with = [&](const std::string& words) {
    std::vector<std::string> arguments = split(words, " ");
    arguments.insert(arguments.end(), job.begin(), job.end());
    return arguments;
  };
  const Json best = program_json(with("tune --auto-tries 0"))["results"][0];
  EXPECT_EQ(best["settings"]["leave_out"], "slow");
  EXPECT_EQ(run_again(best)["iteration_seconds"], best["iteration_seconds"]);
  EXPECT_THAT(program(with("run --leave-out slw")).err, ::testing::HasSubstr("'slw' matches no GPU or node"));
  EXPECT_THAT(program(with("run --leave-out *")).err, ::testing::HasSubstr("leaves no GPU"));
}

TEST(Fairness, NamesANearbyBatchThatSuitsTheGpus) {
  const Json better = tuning_of("--workload sd15 --gpu h100 --global-batch 100 --auto-tries 0")["better_batches"];
  ASSERT_EQ(better.size(), 2);
  EXPECT_EQ(better[0]["settings"]["global_batch"], 96);
  EXPECT_EQ(better[1]["settings"]["global_batch"], 104);
  EXPECT_EQ(better[0]["settings"]["dp"], 8);
}

}  // namespace
}  // namespace bubblesim::testing
