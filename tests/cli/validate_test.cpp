#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "study/validate/outcomes.hpp"
#include "study/validate/row_setup.hpp"
#include "tests/support/errors.hpp"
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

TEST(Validate, TablesAreReadAsSpreadsheetsWriteThem) {
  const validate::RunTable table =
      validate::parse_run_table("# Source\nGPU; Note ;gpus\n\n a100 ;\"x;\"\"y\"\"\nz\";8.0\n;;\nv100", "t.csv");
  ASSERT_EQ(table.rows.size(), 2);
  EXPECT_EQ(table.rows[0].text("note"), "x;\"y\"\nz");
  EXPECT_EQ(table.rows[0].text("gpus"), "8");
  EXPECT_EQ(table.rows[1].line, 7);
  const auto fault = [](const char* text) {
    return testing::input_error([&] { validate::layout_of(validate::parse_run_table(text, "t.csv")); });
  };
  EXPECT_THAT(fault("a,b\n1,\"2"), HasSubstr("t.csv:2: a quotation mark"));
  EXPECT_THAT(fault("a,b\n1,2,3"), HasSubstr("3 cells for 2 headings"));
  EXPECT_THAT(fault("a,A"), HasSubstr("two columns"));
  EXPECT_THAT(fault("a,b"), HasSubstr("not the headings"));
}

TEST(Validate, SimilarNamesOfGpusAreToldApart) {
  const auto profile = [](const std::string& cell) {
    return validate::row_profile(validate::parse_run_table("gpu,gpus\n" + cell + ",1", "t.csv").rows.at(0));
  };
  const std::pair<const char*, const char*> cells[] = {{"A10", "a10"},
                                                       {"A100", "a100"},
                                                       {"8xA100", "a100"},
                                                       {"NVIDIA A40", "a40"},
                                                       {"NVIDIA 40GB A100", "a100-40gb"},
                                                       {"L4", "l4"},
                                                       {"L40", "l40"},
                                                       {"L40S", "l40s"},
                                                       {"dual 4 x L20", "l20"},
                                                       {"H20", "h20"},
                                                       {"H200-SXM", "h200"},
                                                       {"GH200-96GB", "gh200"},
                                                       {"HGX B200", "b200"},
                                                       {"GB200 NVL72", "gb200"},
                                                       {"A100 80 GB 200 Gb/s", "a100"},
                                                       {"V100 32GB 300W", "v100"},
                                                       {"H100 NVL", "h100-nvl"},
                                                       {"H100 NVLink", "h100"},
                                                       {"RTX A6000", "a6000"},
                                                       {"GeForceRTX 5090", "rtx5090"},
                                                       {"RTX PRO 6000 Blackwell", "rtx-pro-6000"},
                                                       {"AMD Instinct MI300X", "mi300x"}};
  for (const auto& [cell, name] : cells) EXPECT_EQ(profile(cell), name) << cell;
  for (const std::string& name : platform::profile_names()) EXPECT_EQ(profile(name), name);
  for (const char* cell : {"A10G", "RTX A4000", "RTX 6000 Ada"})
    EXPECT_THAT(testing::input_error([&] { profile(cell); }), HasSubstr("unknown GPU")) << cell;
}

TEST(Validate, ClustersFollowTheirDescriptions) {
  const validate::RunTable table = validate::parse_run_table(
      "gpu,gpus,inter_node\nV100-SXM2-16GB,32,one 100 Gbit/s EDR port per node\nA100,16,800 Gbit/s per node\n"
      "A100-PCIe-40GB,12,25 GB/s per GPU",
      "t.csv");
  const testing::Scratch scratch;
  const std::string stack = scratch.write("s.yaml", "gpus: {other: {network_efficiency: 0.5}}");
  const auto described = [&](int row) {
    const platform::ClusterSpec cluster = validate::row_cluster(table.rows[row], stack);
    return std::tuple(cluster.gpu, cluster.nodes, cluster.nics.value_or(0), cluster.nic_rate.value_or(0));
  };
  EXPECT_EQ(described(0), std::tuple("v100-16gb", 4, 1, 6.25e9));
  EXPECT_EQ(described(1), std::tuple("a100", 2, 4, 12.5e9));
  EXPECT_EQ(described(2), std::tuple("a100-pcie-40gb", 2, 8, 12.5e9));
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
  std::vector<validate::RunOutcome> runs = validate::read_runs(validate::parse_run_table(
      "model,gpu,gpus,use,latency_s\nm,g,1,fit,10\nm,g,2,held-out,5\nm,g,4,held-out,4\nm,g,8,,4.01", "t.csv"));
  runs[0].predicted = {.seconds = 11};
  runs[1].predicted = {.seconds = 4, .speedup = 1};
  runs[2].predicted = {.seconds = 4.4, .speedup = 1};
  runs[3].predicted = {.seconds = 4.01};
  validate::add_speedups(runs);
  const std::vector<validate::Accuracy> sets = validate::measure_accuracy(runs);
  ASSERT_EQ(sets.size(), 2);
  EXPECT_NEAR(sets[0].all.mean().value_or(0), 0.1, 1e-12);
  EXPECT_NEAR(sets[0].held_out.mean().value_or(0), 0.15, 1e-12);
  EXPECT_NEAR(sets[0].all.worst, -0.2, 1e-12);
  EXPECT_EQ(sets[0].pairs, 5);
  EXPECT_EQ(sets[0].ordered_pairs, 3);
  EXPECT_NEAR(sets[1].all.mean().value_or(0), 0.375 / 2, 1e-12);
}

}  // namespace
}  // namespace bubblesim
