#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "study/validate/accuracy.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;

Json predicted_rows(const std::string& table) {
  const testing::Scratch scratch;
  return testing::program_json({"validate", scratch.write("runs.csv", table)}).at("rows");
}

TEST(Validate, ARowIsWhatRunGivesWhateverWasMeasured) {
  const Json rows = predicted_rows(
      "id,layers,hidden,heads,vocab,seq,gpu,gpus,tp,pp,dp,micro_batch,global_batch,recompute,framework,iter_s\n"
      "a,4,1024,16,8192,512,A100-SXM-80GB,8,1,4,2,2,32,full,Megatron-LM,\n"
      "b,4,1024,16,8192,512,A100-SXM-80GB,8,1,4,2,2,32,full,Megatron-LM,123\n");
  const Json run = testing::program_json(split(
      "run --workload gpt3-175b --set n_layer=4 --set n_embd=1024 --set n_head=16 --set vocab_size=8192 "
      "--set n_positions=512 --kernels fused --attention plain --platform a100-8x8 --stack megatron --pp 4 --dp 2 "
      "--microbatch-size 2 --global-batch 32 --recompute full --partition blockwise --transfers rendezvous --bucket "
      "1TB",
      " "))["results"][0];
  // The preset rounds its NVLink rate.
  EXPECT_NEAR(rows[0]["predicted_seconds"].get<double>() / run["iteration_seconds"].get<double>(), 1, 1e-3);
  EXPECT_EQ(rows[0]["predicted_peak_bytes"], run["peak_memory_bytes"]);
  EXPECT_EQ(rows[0]["predicted_seconds"], rows[1]["predicted_seconds"]);
}

TEST(Validate, ArgumentsAreWhatTheCommandGives) {
  const std::string training = "run --workload sd15 --gpu h100 --nodes 2 --stack compile --strategy zero1 --ema";
  const std::string image = "infer --workload sd3 --gpu a100 --gpus 2 --strategy cfg --steps 4";
  const Json rows = predicted_rows("seconds,arguments\n0.5," + training + "\n250 ms,bubblesim " + image + " --json\n");
  const Json run = testing::program_json(split(training, " "))["results"][0];
  EXPECT_EQ(rows[0]["predicted_seconds"], run["iteration_seconds"]);
  EXPECT_EQ(rows[0]["predicted_seconds_range"], run["iteration_seconds_range"]);
  EXPECT_EQ(rows[0]["stack"], "compile");
  EXPECT_EQ(rows[1]["predicted_seconds"], testing::program_json(split(image, " "))["results"][0]["latency_seconds"]);
  EXPECT_EQ(rows[1]["measured_seconds"], 0.25);
}

TEST(Validate, ArgumentsAreOneRunAndNeverReachAShell) {
  const std::string job = "run --workload tiny-unet --gpu a100 ";
  const std::pair<std::string, const char*> faults[] = {{job + "$(touch made)", "no shell runs this"},
                                                        {job + "| tee log", "no shell runs this"},
                                                        {job + "--link 'nic*=1", "never closed"},
                                                        {job + "--report r.html", "unknown flag '--report'"},
                                                        {job + "--pp", "--pp: has no value"},
                                                        {job + "--pp 2 --pp 4", "given twice"},
                                                        {job + "--strategies gpipe,1f1b", "exactly one"},
                                                        {"infer --workload sd15 --gpu a100", "exactly one"},
                                                        {"tune --workload sd15", "run or infer"}};
  std::string table = "arguments\n";
  for (const auto& [arguments, message] : faults) table += '"' + arguments + "\"\n";
  const Json rows = predicted_rows(table);
  for (std::size_t row = 0; row < std::size(faults); ++row)
    EXPECT_THAT(rows.at(row)["error"].get<std::string>(), HasSubstr(faults[row].second));
}

TEST(Validate, KernelsAreTheGpusOwnUnderEveryStack) {
  const Json products = predicted_rows(
      "gpu,dtype,m,n,k,options\nh100,bf16,8192,8192,8192,\nh100,bf16,8192,8192,8192,stack=torchtitan\n"
      "h100,fp8,8192,8192,8192,\na100,fp8,64,64,64,\n");
  const auto seconds = [](const Json& row) { return row.at("predicted_seconds").get<double>(); };
  const double share_of_peak = 2 * 0x1p39 / seconds(products[0]) / 989e12;
  EXPECT_THAT(share_of_peak, ::testing::AllOf(::testing::Gt(0.65), ::testing::Lt(0.9)));
  EXPECT_EQ(seconds(products[1]), seconds(products[0]));
  EXPECT_LT(seconds(products[2]), 0.75 * seconds(products[0]));
  EXPECT_THAT(products[3]["error"].get<std::string>(), HasSubstr("no fp8"));

  const Json attentions = predicted_rows(
      "gpu,kernel,heads,tokens,head_dim\nh100,fa2,24,32768,128\nh100,fa3,24,32768,128\na100,fa3,24,1024,128\n");
  EXPECT_NEAR(4 * 24 * 128 * 0x1p30 / seconds(attentions[0]) / 989e12, 0.33, 0.01);
  EXPECT_LT(seconds(attentions[1]), 0.65 * seconds(attentions[0]));
  EXPECT_THAT(attentions[2]["error"].get<std::string>(), HasSubstr("FlashAttention 3 does not run"));
}

TEST(Validate, AColumnThatIsNotReadIsNamed) {
  const testing::Scratch scratch;
  const testing::Finished run =
      testing::program({"validate", scratch.write("runs.csv", "gpu,gpus,bytes,tiem_us,notes\nA100,2,1024,9,x\n")});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err,
              HasSubstr("runs.csv:1: left out of every row: unknown column 'tiem_us' (did you mean 'time_us'?)"));
  EXPECT_THAT(run.err, ::testing::Not(HasSubstr("notes")));
}

TEST(Validate, WhatMayBeMisreadBesideArgumentsIsNamed) {
  const testing::Scratch scratch;
  const auto warning = [&](const std::string& table) {
    return testing::program({"validate", scratch.write("runs.csv", table)}).err;
  };
  const std::string run = "run --workload sd15 --gpu a100 --strategy ddp";
  EXPECT_THAT(warning("seconds,arguments,note\n1," + run + " --offload optimizer,activations"),
              HasSubstr("quote a cell"));
  EXPECT_THAT(warning("seconds,,arguments\n1,2," + run), HasSubstr("column 2 has no heading"));
  EXPECT_THAT(warning("Time (ms),arguments\n1," + run), HasSubstr("time_ms"));
  EXPECT_EQ(predicted_rows("Iter (s),arguments\n1," + run)[0]["measured_seconds"], 1);
}

TEST(Validate, CudaGraphsAreNeverSlowerThanEager) {
  const std::string image = "infer --workload flux --gpus 1 --strategy single --steps 2 --guidance off --gpu a100";
  const Json rows = predicted_rows("arguments\n" + image + '\n' + image + " --stack cuda-graphs");
  EXPECT_LE(rows[1]["predicted_seconds"], rows[0]["predicted_seconds"]);
}

TEST(Validate, TellsTf32FromPlain32Bits) {
  const Json rows = predicted_rows(
      "layers,hidden,heads,seq,gpu,global_batch,dtype,options\n"
      "2,1024,16,512,A100,4,TF32,\n2,1024,16,512,A100,4,,precision=tf32\n"
      "2,1024,16,512,A100,4,fp32,\n2,1024,16,512,A100,4,,precision=32\n");
  EXPECT_EQ(rows[0]["predicted_seconds"], rows[1]["predicted_seconds"]);
  EXPECT_EQ(rows[2]["predicted_seconds"], rows[3]["predicted_seconds"]);
  EXPECT_GT(rows[2]["predicted_seconds"].get<double>(), 2 * rows[0]["predicted_seconds"].get<double>());
}

TEST(Validate, AnAllReduceFollowsTheRingsClosedForm) {
  const Json rows = predicted_rows("gpu,gpus,bytes,time_us,options\nA100,4,1000000000,,collectives=ring\n");
  EXPECT_EQ(rows[0]["id"], "1");
  EXPECT_NEAR(rows[0]["predicted_seconds"].get<double>(), 6 * 4e-6 + 1.5e9 / (12 * 19.6e9), 1e-8);
}

TEST(Validate, ReadsCollectivesWithTheSizesOfNcclTests) {
  const Json rows = predicted_rows(
      "gpu,gpus,collective,bytes,options\n"
      "A100,4,AllGather,1e9,collectives=ring\n"
      "A100,4,alltoall,1e9,collectives=ring\n"
      "A100,4,gather,1e9,\n");
  const double flowing = 0.75e9 / (12 * 19.6e9);
  EXPECT_NEAR(rows[0]["predicted_seconds"].get<double>(), 3 * 4e-6 + flowing, 1e-8);
  EXPECT_NEAR(rows[1]["predicted_seconds"].get<double>(), 4e-6 + flowing, 1e-8);
  EXPECT_THAT(rows[2]["error"].get<std::string>(), HasSubstr("unknown collective 'gather'"));
}

TEST(Validate, ABadRowLeavesTheOthersAlone) {
  const Json rows = predicted_rows(
      "id,model,resolution,steps,gpu,gpus,method,ulysses\n"
      "unknown,SDXL,1024,2,TPU,1,single,\n"
      "unsuited,SD1.5,512,2,A100,2,xDiT,2\n"
      "\"good, this\",FLUX.1-dev,512,2,H100,8,xDiT,8\n");
  EXPECT_TRUE(rows[0]["predicted_seconds"].is_null());
  EXPECT_THAT(rows[0]["error"].get<std::string>(), HasSubstr("runs.csv:2: gpu: unknown GPU 'TPU'"));
  EXPECT_TRUE(rows[1]["predicted_seconds"].is_null());
  EXPECT_EQ(rows[2]["id"], "good, this");
  EXPECT_GT(rows[2]["predicted_seconds"].get<double>(), 0);
}

TEST(Validate, CellsAreUnderstoodOrRefused) {
  const Json rows = predicted_rows(
      "model,resolution,gpu,gpus,gpus_per_node,global_batch,sharding,inter_node\n"
      "sd21_base,64,NVIDIA A100 80GB,2,1,2,FSDP2 FULL_SHARD,25GbE\n"
      "Hunyuan-DiT 3B,64,RTX 3090,2,1,2,ZeRO-1,8 x 100 Gb/s NICs\n"
      "FLUX.2-dev,64,A100,2,1,2,,\n"
      "SD1.5,64,RTX A1000,2,1,2,,\n"
      "SD1.5,64,A100,2,1,2,FSDP HYBRID_SHARD,\n"
      "SD1.5,64,A100,2,1,2,,10gbps\n");
  using ::testing::AllOf;
  const auto text = [&](int row, const char* field) { return rows[row][field].get<std::string>(); };
  EXPECT_THAT(text(0, "read_as"), AllOf(HasSubstr("2 nodes of 1 a100, each with 1 NIC of 2.81 GB/s"),
                                        HasSubstr("=zero3"), HasSubstr("=sd21")));
  EXPECT_THAT(text(1, "read_as"),
              AllOf(HasSubstr("rtx3090, each with 1 NIC of 90.0 GB/s"), HasSubstr("=zero1"), HasSubstr("=hunyuan-3b")));
  EXPECT_THAT(text(2, "error"), HasSubstr("model:"));
  EXPECT_THAT(text(3, "error"), HasSubstr("gpu:"));
  EXPECT_THAT(text(4, "read_as"), HasSubstr("=hsdp"));
  EXPECT_THAT(text(5, "error"), HasSubstr("bits or bytes"));
}

TEST(Validate, ThePageNeverReplacesTheMeasurements) {
  const testing::Scratch scratch;
  const std::string table = scratch.write("runs.csv", "gpu,gpus,bytes,time_us\nA100,4,1000,50\n");
  const testing::Finished run = testing::program({"validate", scratch.path(), "--page", table});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("--page: would replace a table of runs"));
}

TEST(Validate, ErrorsAndOrderAreCountedPerSet) {
  std::vector<validate::RunOutcome> runs = validate::read_runs(
      "model,gpu,gpus,use,latency_s\nm,g,1,fit,10\nm,g,2,held-out,5\nm,g,4,held-out,4\nm,g,8,,4.01", "t.csv");
  runs[0].predicted = {.seconds = 11, .range = TimeRange{9, 12}, .kind = "inference"};
  runs[1].predicted = {.seconds = 4, .speedup = 1, .range = TimeRange{3, 4.5}};
  runs[2].predicted = {.seconds = 4.4, .speedup = 1};
  runs[3].predicted = {.seconds = 4.01};
  validate::add_speedups(runs);
  const std::vector<validate::Accuracy> sets = validate::measure_accuracy(runs);
  ASSERT_EQ(sets.size(), 2);
  EXPECT_NEAR(sets[0].all.mean().value_or(0), 0.1, 1e-12);
  EXPECT_NEAR(sets[0].held_out.mean().value_or(0), 0.15, 1e-12);
  EXPECT_NEAR(sets[0].all.worst, -0.2, 1e-12);
  EXPECT_EQ(std::pair(sets[0].held_ranges, sets[0].ranges), std::pair(1, 2));
  EXPECT_EQ(sets[0].pairs, 5);
  EXPECT_EQ(sets[0].ordered_pairs, 3);
  EXPECT_NEAR(sets[1].all.mean().value_or(0), 0.375 / 2, 1e-12);
}

}  // namespace
}  // namespace bubblesim
