#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;

const std::string on_two_slow_nodes = "--workload sd15 --platform a100-2x8-ethernet --global-batch 64 ";

/// Runs the words of `line`, and then `file` if there is one.
Json results_of(const std::string& line, const std::string& file = "") {
  std::vector<std::string> words = split(line, " ");
  if (!file.empty()) words.push_back(file);
  return testing::program_json(words).at("results");
}

TEST(DataParallelism, SendsEachNodesGradientsOnceUnderDdpAndHsdp) {
  const double gradients = 2 * testing::program_json({"workload", "sd15"}).at("parameters").get<double>();
  const Json results =
      results_of("compare " + on_two_slow_nodes + "--strategies ddp,hsdp,ddp:collectives=ring,zero3,fsdp");
  EXPECT_NEAR(results[0].at("inter_node_bytes"), 2 * gradients, 1);
  EXPECT_NEAR(results[1].at("inter_node_bytes"), 2 * gradients, 1);
  EXPECT_NEAR(results[2].at("inter_node_bytes"), 2 * 1.875 * gradients, 1);
  EXPECT_EQ(results[0].at("collective_algorithms"), Json::parse(R"({"all_reduce": ["tree"]})"));
  EXPECT_EQ(results[2].at("collective_algorithms"), Json::parse(R"({"all_reduce": ["ring"]})"));
  EXPECT_EQ(results[2].at("collectives"), "ring");
  EXPECT_EQ(results[1].at("settings").at("shard_group"), 8);
  EXPECT_EQ(results[3].at("iteration_seconds"), results[4].at("iteration_seconds"));
}

TEST(DataParallelism, ScalesFrom8To256GpusWithANicEach) {
  const auto seconds = [](const std::string& nodes) {
    return results_of(
               "run --workload sdxl --strategy ddp --microbatches 1 --microbatch-size 2 --gpu h100 --nics 8 "
               "--nic-rate 400Gbps --nodes " +
               nodes)[0]
        .at("iteration_seconds")
        .get<double>();
  };
  EXPECT_LE(seconds("32"), 1.4 * seconds("1"));
}

TEST(DataParallelism, KeepsItsShardGroupAndStyleInASavedPlan) {
  const testing::Scratch scratch;
  const std::string file = scratch.path("plan.yaml");
  const Json saved = results_of("run " + on_two_slow_nodes +
                                    "--pp 2 --layout pp-inside --sharding gradients "
                                    "--shard-group 4 --sharding-style fsdp --save-plan",
                                file)[0];
  const Json again = results_of("run --plan", file)[0];
  EXPECT_EQ(again.at("iteration_seconds"), saved.at("iteration_seconds"));
  EXPECT_EQ(again.at("settings").at("sharding_style"), "fsdp");
  EXPECT_GT(results_of("run --shard-group 8 --plan", file)[0].at("inter_node_bytes"), saved.at("inter_node_bytes"));
}

TEST(DataParallelism, NamesAShardGroupThatDoesNotDivideOrHasNothingToShard) {
  for (const char* strategy : {"hsdp", "auto:pp=2"}) {
    const Json result = results_of("run " + on_two_slow_nodes + "--shard-group 3 --strategy " + strategy)[0];
    EXPECT_THAT(result.at("reason").get<std::string>(), HasSubstr("do not form shard groups of 3"));
  }
  const auto warnings = [](const std::string& flags) {
    return testing::program(split("compare " + on_two_slow_nodes + flags, " ")).err;
  };
  EXPECT_THAT(warnings("--strategies ddp --shard-group 4"), HasSubstr("--shard-group has no effect"));
  EXPECT_THAT(warnings("--strategies zero3 --sharding-style fsdp"), HasSubstr("--sharding-style has no effect"));
  EXPECT_EQ(warnings("--strategies ddp,zero2 --shard-group 4 --sharding-style fsdp"), "");
}

TEST(DataParallelism, DoesNotWarnOfTheStyleThatAPlanHolds) {
  const testing::Scratch scratch;
  results_of("run " + on_two_slow_nodes + "--strategy ddp --save-plan", scratch.path("plan.yaml"));
  EXPECT_EQ(testing::program({"run", "--plan", scratch.path("plan.yaml")}).err, "");
}

TEST(DataParallelism, SaysWhenHsdpShardsNothing) {
  EXPECT_THAT(
      results_of("run --workload tiny-unet --gpu a100 --nodes 2 --dp 9 --strategy hsdp")[0].at("planning_notes").dump(),
      HasSubstr("each replica is whole"));
}

TEST(DataParallelism, IsTunedWithHsdpUnaskedWhereReplicasFormSeveralGroups) {
  const auto strategies = [](const std::string& cluster) {
    const Json results = results_of("tune --workload tiny-unet --gpu a100 --global-batch 16 --pp 1 " + cluster);
    return transformed(results, [](const Json& result) { return result.at("strategy").get<std::string>(); });
  };
  EXPECT_THAT(strategies("--gpus-per-node 2"), ::testing::UnorderedElementsAre("ddp", "zero1", "zero2", "zero3"));
  for (const char* cluster : {"--nodes 2", "--nodes 4 --gpus-per-node 1"})
    EXPECT_THAT(strategies(cluster), ::testing::IsSupersetOf({"ddp", "zero1", "zero2", "zero3", "hsdp"})) << cluster;
}

TEST(DataParallelism, IsTunedToShardInEachSocketWhereTheBridgeIsSlow) {
  const Json best =
      results_of("tune --workload sdxl --gpu l40s --bridge-rate 1GB/s --global-batch 64 --tp 1 --strategies hsdp")[0];
  EXPECT_LE(best.at("settings").at("shard_group"), 4);
}

TEST(DataParallelism, IsTunedOverShardGroupsWhereANodeIsTooSmall) {
  // FLUX's 190 GB of state do not fit into four of these GPUs.
  const Json best = results_of(
      "tune --workload flux --latent 32 --gpu a100-40gb --gpus-per-node 4 --nodes 4 --nic-rate 25Gbps "
      "--global-batch 16 --tp 1 --strategies hsdp")[0];
  EXPECT_EQ(best.at("settings").at("shard_group"), 8);
  EXPECT_THAT(best.at("rerun").get<std::string>(), HasSubstr("--shard-group 8"));
}

}  // namespace
}  // namespace bubblesim
