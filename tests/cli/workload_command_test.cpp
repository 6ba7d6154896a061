#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace bubblesim {
namespace {

using ::testing::HasSubstr;

TEST(WorkloadCommand, ListsThePresets) {
  const testing::Finished listed = testing::program({"workload"});
  EXPECT_EQ(listed.status, 0);
  for (const char* name : {"sd15", "sd21", "sdxl", "hunyuan-dit", "uvit-h", "sd3", "flux", "gpt3-175b", "llama2-70b"}) {
    EXPECT_THAT(listed.out, HasSubstr(std::string("\n") + name + " "));
  }
}

TEST(WorkloadCommand, ShowsLayersAndSkips) {
  const std::string table = testing::program({"workload", "sd15"}).out;
  EXPECT_THAT(table, HasSubstr("mid_block.resnets.0"));
  EXPECT_THAT(table, HasSubstr("sd15: 62 layers, 12 skips"));

  const Json sdxl = testing::program_json({"workload", "sdxl", "--latent", "96x168"});
  EXPECT_EQ(sdxl["parameters"], 2567463684);
  EXPECT_EQ(sdxl["state_bytes"], 2567463684 * 16);
  EXPECT_EQ(sdxl["forward_flops"], 6644852326400);
  EXPECT_EQ(sdxl["layers"][0]["output_bytes"], 320 * 96 * 168 * 2);
  EXPECT_EQ(sdxl["skips"].size(), 9);
  EXPECT_EQ(sdxl["skips"][0]["from"], "conv_in");
  EXPECT_EQ(sdxl["skips"][0]["to"], "up_blocks.2.resnets.2");
  EXPECT_EQ(sdxl["skips"][0]["bytes"], 320 * 96 * 168 * 2);
}

TEST(WorkloadCommand, SavesATraceThatDescribesTheSameModel) {
  const testing::Scratch folder;
  const std::string trace = folder.path("model.yaml");
  const Json model = testing::program_json({"workload", "--workload", "hunyuan-dit", "--set", "num_layers=4", "--tp",
                                            "2", "--lora", "8", "--optimizer", "adam8", "--save-trace", trace});
  EXPECT_EQ(testing::program_json({"workload", trace}), model);
}

TEST(WorkloadCommand, AnswersThatAModelCannotBeSplit) {
  EXPECT_EQ(testing::program_json({"workload", "sdxl", "--tp", "2"})["status"], "infeasible");
}

TEST(WorkloadCommand, RefusesBadOptions) {
  const std::vector<std::vector<std::string>> bad = {{"workload", "sdxl", "--latent", "96x"},
                                                     {"workload", "sdxl", "--precision", "8"},
                                                     {"workload", "sdxl", "--lora-targets", "all"},
                                                     {"workload", "sdxl", "--workload", "sd15"},
                                                     {"workload", "--ema", "--latent", "64"}};
  for (const std::vector<std::string>& arguments : bad) {
    const testing::Finished run = testing::program(arguments);
    EXPECT_EQ(run.status, 2) << arguments[2];
    EXPECT_THAT(run.err, HasSubstr(arguments[1] == "sdxl" ? arguments[2] : arguments[1]));
  }
}

}  // namespace
}  // namespace bubblesim
