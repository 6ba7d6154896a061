#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sim/core/text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim::testing {
namespace {

Json answer_to(const std::string& command) { return program_json(split(command, " ")); }

const std::string short_wan = " --workload wan-1.3b --set num_layers=4 --frames 17 ";

TEST(Remedies, EachFitsAndRerunsAndTheRankingStaysAsAsked) {
  const Json tuned = answer_to(
      "tune --workload flux --set num_layers=1 --set num_single_layers=7 --resolution 256 --lora 4 --gpu rtx4090 "
      "--memory 2750MiB --gpus-per-node 1 --global-batch 1 --strategies ddp");
  for (const Json& row : tuned["results"]) EXPECT_EQ(row["status"], "out_of_memory");
  ASSERT_GE(tuned["remedies"].size(), 2);
  EXPECT_FALSE(tuned["remedies"].front()["changes_arithmetic"]);
  EXPECT_TRUE(tuned["remedies"].back()["changes_arithmetic"]);
  for (const Json& remedy : tuned["remedies"]) {
    const std::string rerun = remedy["result"]["rerun"];
    const Json again = Json::parse(shell("PATH=" + shell_word(build_path("")) + "; " + rerun + " --json").out);
    EXPECT_EQ(again["results"][0]["status"], "ok") << rerun;
    EXPECT_EQ(again["results"][0]["iteration_seconds"], remedy["result"]["iteration_seconds"]) << rerun;
  }
}

TEST(Tune, SharesAVideoThatIsTheWholeBatch) {
  const Json tuned = answer_to("tune" + short_wan + "--gpu h100 --gpus-per-node 4 --global-batch 1 --auto-tries 1");
  EXPECT_EQ(tuned["results"][0]["settings"]["cp"], 4);
  EXPECT_TRUE(tuned["remedies"].empty());
}

TEST(Bottleneck, NamesContextParallelism) {
  const Json slow =
      answer_to("run" + short_wan +
                "--gpu h100 --gpus-per-node 1 --nodes 4 --nic-rate 1Gbps --strategy ddp --cp 4 --ring 2 --lora 4");
  EXPECT_THAT(slow["results"][0]["bottleneck"].get<std::string>(),
              ::testing::StartsWith("The bottleneck is context-parallel communication"));
}

TEST(SavedPlan, KeepsContextParallelismAndOffloading) {
  const Scratch folder;
  const std::string plan = folder.path("plan.yaml");
  std::vector<std::string> arguments = split("run" + short_wan +
                                                 "--gpu h100 --strategy 1f1b --pp 2 --cp 4 --ring 2 --offload "
                                                 "optimizer,activations --encoders step --save-plan",
                                             " ");
  arguments.push_back(plan);
  const Json first = program_json(arguments)["results"][0];
  const Json again = program_json({"run", "--plan", plan})["results"][0];
  EXPECT_GT(first["host_memory_bytes"], 0);
  for (const char* field : {"iteration_seconds", "collective_bytes", "host_memory_bytes", "peak_memory_bytes"})
    EXPECT_EQ(again[field], first[field]) << field;
}

TEST(Remedies, NeverOfferWeightsAsLargeAsTheConfigs) {
  const Json tuned = answer_to(
      "tune --workload flux --set num_layers=1 --set num_single_layers=7 --resolution 256 --lora 4 --weights nf4 --gpu "
      "rtx4090 --memory 0.9GiB --gpus-per-node 1 --global-batch 1 --strategies ddp");
  ASSERT_FALSE(tuned["remedies"].empty());
  for (const Json& remedy : tuned["remedies"]) EXPECT_FALSE(remedy["changes_arithmetic"]) << remedy["flags"];
}

TEST(Arithmetic, EightBitProductsGatherTheSameBytes) {
  const std::string run = "run" + short_wan + "--gpu h100 --strategy fsdp --kernels fused";
  EXPECT_EQ(answer_to(run + " --precision fp8")["results"][0]["collective_bytes"],
            answer_to(run)["results"][0]["collective_bytes"]);
}

TEST(Infer, ShowsTheSmallestCombinationIfNoneFits) {
  const Json rows =
      answer_to("infer" + short_wan + "--gpu h100 --gpus-per-node 4 --steps 2 --memory 0.1GiB")["results"];
  ASSERT_EQ(rows.size(), 8);
  EXPECT_EQ(rows.back()["status"], "out_of_memory");
  EXPECT_LT(rows.back()["peak_memory_bytes"], rows.front()["peak_memory_bytes"]);
}

TEST(Arithmetic, ThatAGpuLacksIsInfeasible) {
  for (const std::string command : {"run --strategy ddp", "infer --strategy single"}) {
    const Json result = answer_to(command + short_wan + "--gpu a100 --precision fp8")["results"][0];
    EXPECT_EQ(result["status"], "infeasible");
    EXPECT_THAT(result["reason"].get<std::string>(), ::testing::HasSubstr("has no fp8 arithmetic"));
  }
}

}  // namespace
}  // namespace bubblesim::testing
