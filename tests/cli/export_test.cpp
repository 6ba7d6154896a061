#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "sim/core/files.hpp"
#include "sim/core/text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Export : public ::testing::Test {
 protected:
  /// Returns the first result's `runs_in`, joined by spaces.
  std::string exported(const std::string& line, const std::vector<std::string>& more = {}) {
    std::filesystem::remove_all(folder);
    std::vector<std::string> words = split(line, " ");
    words.insert(words.end(), more.begin(), more.end());
    words.insert(words.end(), {"--export", folder});
    return join(testing::program_json(words).at("results")[0].at("runs_in"), " ");
  }
  std::string file(const std::string& name) const { return read_text(folder + '/' + name); }
  std::string note() const { return file("LAUNCH.md"); }

  testing::Scratch scratch;
  std::string folder = scratch.path("it's $(out)");
  std::string train =
      "run --workload sd15 --platform a100-2x8-ethernet --global-batch 64 --microbatch-size 2 --strategy ";
  std::string infer = "infer --workload sd3 --gpu h100 --gpus 4 --steps 6 --strategy ";
};

TEST_F(Export, GivesAccelerateTheDataParallelPlans) {
  EXPECT_EQ(exported(train + "ddp --precision autocast"), "accelerate");
  EXPECT_THAT(file("accelerate.yaml"),
              HasSubstr("MULTI_GPU\nmixed_precision: bf16\nnum_machines: 2\nnum_processes: 16"));
  EXPECT_THAT(note(), HasSubstr("gradient_accumulation_steps=2"));

  EXPECT_EQ(exported(train + "hsdp --shard-group 4 --recompute full"), "accelerate");
  EXPECT_THAT(file("accelerate.yaml"), HasSubstr("replicate_size: 4, parallelism_config_dp_shard_size: 4"));
  EXPECT_THAT(note(), HasSubstr("enable_gradient_checkpointing"));

  EXPECT_EQ(exported(train + "zero2 --sharding-style fsdp"), "accelerate");
  EXPECT_THAT(file("accelerate.yaml"), HasSubstr("fsdp_reshard_after_forward: false"));
  EXPECT_EQ(exported(train + "fsdp"), "accelerate deepspeed");

  exported("run --workload sd15 --platform v100-2x8 --strategy fsdp");
  EXPECT_THAT(file("accelerate.yaml"), HasSubstr("mixed_precision: fp16"));
}

TEST_F(Export, GivesDeepSpeedTheZeroStages) {
  EXPECT_EQ(exported(train + "zero1"), "deepspeed bubblesim_torch");
  EXPECT_EQ(Json::parse(file("deepspeed.json")).at("zero_optimization").at("stage"), 1);
  for (const bool defaults : {false, true}) {
    EXPECT_EQ(exported(train + "zero2 --bucket 20MB --sharding-style " + (defaults ? "deepspeed" : "ideal")),
              "deepspeed");
    const Json config = Json::parse(file("deepspeed.json"));
    EXPECT_EQ(config.at("train_micro_batch_size_per_gpu"), 2);
    EXPECT_EQ(config.at("gradient_accumulation_steps"), 2);
    EXPECT_EQ(config.at("bf16").at("enabled"), true);
    EXPECT_EQ(config.at("zero_optimization"), (Json{{"stage", 2},
                                                    {"overlap_comm", !defaults},
                                                    {"reduce_scatter", true},
                                                    {"reduce_bucket_size", 10'000'000},
                                                    {"use_multi_rank_bucket_allreduce", defaults}}));
  }
}

TEST_F(Export, ListsWhatTheSoftwareCannotExpress) {
  const std::vector<std::pair<std::string, std::string>> gaps{
      {train + "zero2 --shard-group 8", "(--shard-group 8)"},
      {train + "fsdp --offload activations", "(--offload activations)"},
      {train + "zero2 --offload optimizer", "steps on the CPU"},
      {train + "hsdp --recompute selective", "takes whole blocks"},
      {train + "1f1b --transfers blocking --precision autocast", "--transfers overlap"},
      {train + "1f1b --transfers blocking --precision autocast", "no autocast"},
      {"run --workload pixart --platform h100-4x8 --strategy fsdp --cp 2", "(--cp 2)"},
      {train + "1f1b --optimizer adafactor --sharding optimizer", "Adafactor needs each weight whole"},
      {train + "zero1 --optimizer adafactor", "Adafactor needs each weight whole"},
      {"run --workload sd15 --platform v100-2x8 --strategy ddp --precision pure-16", "soon gives NaN"},
      {"infer --workload flux --gpu h100 --gpus 2 --steps 2 --strategy ulysses", "use --guidance off"},
      {infer + "asyncdiff", "its authors' own code"},
      {infer + "distrifusion", "its authors' own code"},
      {infer + "hybrid-cfg --tau-cap 1", "its authors' own code"},
      {infer + "pipefusion --cuts 2,9,20", "xDiT cuts between whole blocks"}};
  for (const auto& [command, gap] : gaps) {
    EXPECT_EQ(exported(command), "") << command;
    EXPECT_THAT(note(), HasSubstr(gap)) << command;
  }
  EXPECT_EQ(exported(train + "ddp"), "bubblesim_torch");
  EXPECT_THAT(note(), HasSubstr("simulate that with --precision autocast"));
  EXPECT_THAT(testing::program(split(train + "hsdp --recompute selective", " ")).out, HasSubstr("A - under 'runs in'"));
}

TEST_F(Export, GivesXditItsDegrees) {
  EXPECT_EQ(exported(infer + "ulysses --cfg-split on --ring 2 --resolution 512x768"), "xdit");
  EXPECT_EQ(file("xdit.args"), "--num_inference_steps 6 --height 512 --width 768 --use_cfg_parallel --ring_degree 2\n");
  const std::string fused = infer + "pipefusion --ulysses 2 --patches 8 --warmup 2 --guidance off --cuts ";
  EXPECT_EQ(exported(fused + "24"), "");
  EXPECT_THAT(note(), HasSubstr("with --cuts 25."));
  EXPECT_EQ(exported(fused + "25"), "xdit");
  EXPECT_THAT(file("xdit.args"), HasSubstr("--guidance_scale 1 --ulysses_degree 2 --pipefusion_parallel_degree 2 "
                                           "--num_pipeline_patch 8 --warmup_steps 2 --attn_layer_num_for_pp 12 12"));
  EXPECT_EQ(exported(infer + "single --images 4"), "diffusers xdit");
  EXPECT_THAT(file("xdit.args"), HasSubstr("--data_parallel_degree 4"));
}

TEST_F(Export, SavesAPipelineWithACommandInWhichPathsStayText) {
  EXPECT_EQ(exported(train + "1f1b --pp 2 --skips direct --sharding optimizer --latent 32"), "bubblesim_torch");
  EXPECT_EQ(testing::program({"run", "--plan", folder + "/plan.yaml"}).status, 0);
  const std::string text = note();
  const std::size_t start = text.find("```sh\n") + 6;
  const testing::Finished echoed =
      testing::shell("torchrun() { printf '%s|' \"$@\"; }; MODEL=m NODE_RANK=1 MASTER_ADDR=a; " +
                     text.substr(start, text.find("\n```", start) - start));
  EXPECT_EQ(echoed.out,
            "--nnodes|2|--nproc-per-node|8|--node-rank|1|--master-addr|a|-m|bubblesim_torch.train|m|--latent|32x32|"
            "--dtype|bfloat16|--device|cuda|--plan|" +
                folder + "/plan.yaml|");
  EXPECT_THAT(text, Not(HasSubstr("will not run")));
}

TEST_F(Export, RefusesAFolderThatItCannotUseAndWarnsOfOldFiles) {
  const auto finished = [&](const std::string& strategy, const std::string& target) {
    std::vector<std::string> words = split(train + strategy, " ");
    words.insert(words.end(), {"--export", target});
    return testing::program(words);
  };
  EXPECT_EQ(finished("ddp", scratch.write("a file", "")).status, 2);
  EXPECT_EQ(finished("hsdp", folder).err, "");
  EXPECT_THAT(finished("zero2", folder).err, HasSubstr("accelerate.yaml is not of this plan"));
}

}  // namespace
}  // namespace bubblesim
