#include <gmock/gmock.h>

#include "sim/models/load.hpp"
#include "sim/workload/trace.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace bubblesim {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string request_error(const WorkloadRequest& request) {
  return testing::input_error([&] { (void)load_workload(request); });
}

std::string change_error(const std::string& preset, const std::string& change) {
  return request_error({.source = preset, .sets = {change}});
}

std::string config_error(const std::string& text) {
  return testing::input_error([&] { (void)build_workload(text, {.source = "config.json"}); });
}

const std::string small_unet = R"({"_class_name": "UNet2DConditionModel", "sample_size": 8)";

TEST(ModelConfig, RefusesAContextGradientThatHasNowhereToGo) {
  const testing::Scratch folder;
  const std::string frozen = folder.write(
      "frozen.yaml", workload::trace_text(*load_workload({.source = "sd21", .freeze = {"conv_in", "down_blocks"}})));
  EXPECT_THAT(request_error({.source = frozen, .context_gradient = true}), HasSubstr("has no backward in this trace"));
  const std::string trace = folder.write("plain.yaml", "layers: [{name: a, forward_time: 1ms}]");
  EXPECT_THAT(request_error({.source = "gpt2-large", .context_gradient = true}), HasSubstr("reads no text embedding"));
  EXPECT_THAT(request_error({.source = trace, .context_gradient = true}),
              HasSubstr("no conditioning tensor named text"));
  EXPECT_THAT(request_error({.source = "sd21", .freeze = {"*"}, .context_gradient = true}),
              HasSubstr("no weight is left"));
}

TEST(ModelConfig, IsFoundInAModelsOrAPipelinesFolder) {
  const testing::Scratch folder;
  const std::string file = folder.write("my model/unet/config.json", small_unet + "}");
  const std::string index = folder.write("my model/model_index.json", "{}");
  const Workload expected = *load_workload({.source = file});
  EXPECT_EQ(expected.name, "my model");
  for (const std::string& source : {folder.path("my model"), folder.path("my model/unet/"), index}) {
    EXPECT_TRUE(*load_workload({.source = source}) == expected) << source;
  }
  EXPECT_THAT(request_error({.source = folder.path()}), HasSubstr("has no config.json"));
}

TEST(ModelConfig, TakesNullsMetadataAndAnyLayout) {
  const double expected = parameter_count(*build_workload(small_unet + "}", {}));
  for (const char* rest :
       {R"(, "_name_or_path": "D:\\模型\/\ud83d\ude00", "layers_per_block": null, "newer_key": null})",
        ",\n\t\"decay\":0.9999,\n\t\"dropout\":0e0\n}\n",
        R"(,"layers_per_block":[2,2,2,2.0],"downsample_padding":1.0})"}) {
    EXPECT_EQ(parameter_count(*build_workload(small_unet + rest, {})), expected) << rest;
  }
}

TEST(ModelConfig, ChangesTakeListsAsPeopleWriteThem) {
  const auto changed = [](const std::string& value) {
    return *load_workload({.source = "sdxl", .sets = {"transformer_layers_per_block=" + value}});
  };
  const Workload expected = changed("[1, 2, 4]");
  EXPECT_EQ(expected.layer_count(), 163 - 6 * 6 * 2);
  for (const char* value : {"1,2,4", "1+2+4", "(1, 2, 4)", " [1+2+4] "})
    EXPECT_TRUE(changed(value) == expected) << value;
}

TEST(ModelConfig, ErrorsNameTheFileLineAndKey) {
  EXPECT_THAT(config_error(small_unet + ",\n\"dual_cross_attention\": true}"),
              StartsWith("config.json:2: dual_cross_attention: this is not modelled"));
  EXPECT_THAT(config_error(small_unet + ",\n\n\"layer_per_block\": 3}"),
              AllOf(StartsWith("config.json:3: layer_per_block:"), HasSubstr("did you mean 'layers_per_block'")));
  EXPECT_THAT(config_error(small_unet + ",\n\"sample_size\": 16}"), StartsWith("config.json:2: sample_size: repeats"));
  EXPECT_THAT(config_error(R"({"_class_name": "AutoencoderKL"})"), HasSubstr("UNet2DConditionModel, UNet2DModel"));
  EXPECT_THAT(config_error(R"({"architectures": ["MixtralForCausalLM"]})"), HasSubstr("LlamaForCausalLM"));
  EXPECT_THAT(config_error(R"({"hidden_size": 8})"), HasSubstr("names no class"));
  EXPECT_THAT(config_error(R"({"_class_name": "UNet2DModel"})"), HasSubstr("sample_size: the config gives no size"));
  EXPECT_THAT(config_error("[1]"), HasSubstr("expected a model's config"));
  EXPECT_THAT(config_error(small_unet), HasSubstr("not valid JSON"));
  EXPECT_THAT(config_error(small_unet + R"(, "x": )" + std::string(100000, '[')), HasSubstr("config.json:1"));
}

TEST(ModelConfig, NamesWhatItDoesNotModelOrCannotBuild) {
  const std::pair<const char*, std::string> changes[] = {
      {"sd15", "attention_type=gated"},
      {"sd15", "mid_block_type=UNetMidBlock2DSimpleCrossAttn"},
      {"sd15", "down_block_types=DownBlock2D,DownBlock2D,DownBlock2D,SimpleCrossAttnDownBlock2D"},
      {"sd15", "addition_embed_type=image"},
      {"sd15", "encoder_hid_dim_type=image_proj"},
      {"sd15", "resnet_time_scale_shift=spatial"},
      {"sd15", "cross_attention_dim=1,2,3,4"},
      {"sd15", "attention_head_dim=8,8"},
      {"sd15", "attention_head_dim=1000"},
      {"sd15", "block_out_channels=33,64,64,64"},
      {"sd15", "layers_per_block=0"},
      {"sd15", "layers_per_block=two"},
      {"sd15", "in_channels=1e30"},
      {"sd15", "in_channels=[4,"},
      {"sd15", "no_such_key=1"},
      {"sd15", "no_such_key=null"},
      {"sdxl", "reverse_transformer_layers_per_block=[[1,1],1,1]"},
      {"sd3", "qk_norm=l2"},
      {"sd3", "caption_projection_dim=100"},
      {"sd3", "num_layers=1000000"},
      {"hunyuan-dit", "num_layers=41"},
      {"hunyuan-dit", "mlp_ratio=0"},
      {"pixart", "norm_type=ada_norm_zero"},
      {"uvit-h", "img_size=33"},
      {"gpt2-large", "add_cross_attention=true"},
      {"gpt2-large", "n_embd=1281"},
      {"llama3-8b", "num_local_experts=8"},
  };
  for (const auto& [preset, change] : changes) {
    EXPECT_THAT(change_error(preset, change), StartsWith("--set " + change.substr(0, change.find('=')) + ": "));
  }
  EXPECT_THAT(change_error("sd15", "layers_per_block"), HasSubstr("KEY=VALUE"));
  EXPECT_THAT(config_error(R"({"model_type": "mistral", "sliding_window": 1024})"), HasSubstr("sliding_window: "));
}

TEST(ModelConfig, RefusesAbsurdSizes) {
  EXPECT_THAT(change_error("sd15", "layers_per_block=16000000"), HasSubstr("limit of 20000 layers"));
  EXPECT_THAT(change_error("gpt3-175b", "n_embd=12288000"), HasSubstr("parameters"));
}

TEST(ModelConfig, IgnoresAToolsTagWithAWarningAndSendsAnUnknownClassToTheProfiler) {
  const Workload tagged = *build_workload(R"({"model_type": "gpt2", "n_layer": 1, "axolotl_version": "0.9.2"})", {});
  EXPECT_EQ(tagged.layers, build_workload(R"({"model_type": "gpt2", "n_layer": 1})", {})->layers);
  EXPECT_THAT(workload_warnings(tagged), ::testing::ElementsAre(HasSubstr("'axolotl_version'")));
  EXPECT_THAT(config_error(R"({"model_type": "gpt2", "n_experts": 4})"), HasSubstr("n_experts"));
  EXPECT_THAT(config_error(R"({"architectures": ["MixtralForCausalLM"]})"),
              AllOf(HasSubstr("scripts/profile"), ::testing::Not(HasSubstr("did you mean"))));
  EXPECT_THAT(config_error(R"({"_class_name": "WanTransfromer3DModel"})"), HasSubstr("did you mean 'WanTransformer"));
}

TEST(ModelRequest, PixelsAndFramesAreCountedAsUsersCountThem) {
  const auto layers = [](const WorkloadRequest& request) { return load_workload(request)->layers; };
  EXPECT_EQ(layers({.source = "flux", .resolution = Latent{512, 768}}),
            layers({.source = "flux", .latent = Latent{64, 96}}));
  EXPECT_EQ(layers({.source = "sana", .resolution = Latent{512, 512}}),
            layers({.source = "sana", .latent = Latent{16, 16}}));
  const Workload video = *load_workload({.source = "wan-1.3b", .frames = 17, .resolution = Latent{240, 320}});
  EXPECT_EQ(video.sample, (SampleSize{240, 320, 17, 512}));
  EXPECT_EQ(video.layers[1].output_bytes, 5 * 15 * 20 * 1536 * 2);

  EXPECT_THAT(request_error({.source = "wan-1.3b", .frames = 80}), HasSubstr("give 77 or 81"));
  EXPECT_THAT(request_error({.source = "wan-1.3b", .resolution = Latent{1080, 1920}}), HasSubstr("1072 or 1088"));
  EXPECT_THAT(request_error({.source = "flux", .latent = Latent{8, 8}, .resolution = Latent{64, 64}}),
              HasSubstr("drop one"));
}

TEST(ModelRequest, APipelinesAutoencoderDecidesTheLatent) {
  const testing::Scratch folder;
  folder.write("unet/config.json", small_unet + "}");
  folder.write("vae/config.json", R"({"block_out_channels": [32, 64, 64]})");
  EXPECT_EQ(load_workload({.source = folder.path(), .resolution = Latent{64, 64}})->input_bytes, 4 * 16 * 16 * 2);
}

TEST(ModelRequest, RefusesOptionsThatDoNotApply) {
  EXPECT_THAT(request_error({.source = "gpt2-large", .latent = Latent{8, 8}}), StartsWith("--latent: "));
  EXPECT_THAT(request_error({.source = "tiny-unet", .latent = Latent{8, 8}}), StartsWith("--latent: "));
  EXPECT_THAT(request_error({.source = "flux", .latent = Latent{64, 65}}), HasSubstr("multiple of 2"));
  EXPECT_THAT(request_error({.source = "sd15", .latent = Latent{4, 4}, .sets = {"downsample_padding=0"}}),
              HasSubstr("multiple of 8"));
  EXPECT_THAT(request_error({.source = "uvit-h", .context = 77}), StartsWith("--context: "));
  EXPECT_THAT(request_error({.source = "sd15", .context = 0}), StartsWith("--context: "));
  EXPECT_THAT(request_error({.source = "sd15", .frames = 8}), StartsWith("--frames: "));
  EXPECT_THAT(request_error({.source = "sd15", .freeze = {"encoder"}}), HasSubstr("matches no layer"));
  EXPECT_THAT(request_error({.source = "sd15", .freeze = {"*"}}), HasSubstr("no weight is left"));
  EXPECT_THAT(request_error({.source = "sdlx"}), HasSubstr("did you mean"));
  EXPECT_THAT(request_error({.source = "absent/config.json"}), HasSubstr("no such file"));
}

}  // namespace
}  // namespace bubblesim
