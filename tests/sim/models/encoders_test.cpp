#include "sim/models/encoders/encoders.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "sim/cost/layer_time.hpp"
#include "sim/models/encoders/autoencoders.hpp"
#include "sim/models/encoders/transformers.hpp"
#include "sim/models/load.hpp"
#include "sim/platform/profile_file.hpp"
#include "tests/support/errors.hpp"

namespace bubblesim::models {
namespace {

/// What PyTorch 2.13 counts for the classes of diffusers 0.35.2 and transformers 5.17 on the meta device, without
/// autograd. docs/encoders.md has the method.
struct EncoderCounts {
  double parameters, flops, peak_bytes;
};

void expect_counts(const Encoder& encoder, const EncoderCounts& counts, double memory_share) {
  SCOPED_TRACE(encoder.name);
  EXPECT_EQ(encoder.parameters, counts.parameters);
  EXPECT_NEAR(forward_flops(encoder) / counts.flops, 1, 0.001);
  EXPECT_NEAR(encoder.working_bytes / counts.peak_bytes, 1, memory_share);
}

TEST(Encoders, TransformersMatchPyTorch) {
  struct Row {
    TransformerShape shape;
    double tokens;
    EncoderCounts counts;
  };
  const std::vector<Row> rows{
      {shapes::clip_l, 77, {123060480, 13298503680, 1892968}},
      {shapes::clip_l_projected, 77, {123650304, 13299683328, 1892968}},
      {shapes::clip_h, 77, {340387840, 45127233536, 1892968}},
      {shapes::clip_g, 77, {694659840, 97863106560, 2366056}},
      {shapes::clip_h_vision, 257, {632076800, 334590279680, 8196096}},
      {shapes::hunyuan_bert, 77, {352035840, 47091384320, 1735272}},
      {shapes::t5_xxl, 226, {4762310656, 2113075150848, 32459024}},
      {shapes::t5_xxl, 512, {4762310656, 4844723109888, 92278784}},
      {shapes::mt5_xl, 256, {1669958656, 605590388736, 18876416}},
      {shapes::umt5_xxl, 512, {5680910336, 4844723109888, 67112960}},
      {shapes::gemma2_2b, 300, {2614341888, 1233734937600, 87556800}},
      {shapes::llava_llama3, 351, {7505186816, 4964076793728, 174146544}},
      {shapes::qwen3_4b, 512, {4022468096, 4273425416192, 328077312}},
      {shapes::qwen3_8b, 512, {8190735360, 7904350502912, 386273280}},
      {shapes::qwen25_vl, 546, {8292166656, 7840418476800, 310866192}},
      {shapes::mistral_small, 512, {24011361280, 23622320193536, 433065984}},
  };
  for (const Row& row : rows) expect_counts(transformer_encoder(row.shape, row.tokens, 2), row.counts, 1.0 / 3);
}

TEST(Encoders, AutoencodersMatchPyTorch) {
  struct Row {
    AutoencoderShape shape;
    SampleSize size;
    double element_bytes;
    EncoderCounts encoder, decoder;
  };
  const std::vector<Row> rows{
      {shapes::kl_4, {512, 512, 1}, 2, {34163664, 1116658466816, 337117184}, {49490199, 2514518933504, 402718720}},
      {shapes::kl_4, {768, 1344, 1}, 4, {34163664, 4794261405696, 2654797824}, {49490199, 10298336993280, 3171409920}},
      {shapes::kl_16,
       {1024, 1024, 1},
       2,
       {34274208, 4882572509184, 1348468736},
       {49545475, 10472204009472, 1611137024}},
      {shapes::kl_32,
       {1024, 1024, 1},
       2,
       {34425856, 4887538565120, 1348468736},
       {49620259, 10474653483008, 1612709888}},
      {shapes::temporal,
       {576, 1024, 25},
       2,
       {34163664, 65227957862400, 6134169600},
       {63579183, 173574202982400, 9722142738}},
      {shapes::dc_ae,
       {1024, 1024, 1},
       2,
       {153027104, 5179598438400, 1885339648},
       {159223171, 8368611655680, 1746993152}},
      {shapes::dc_ae,
       {1024, 1024, 1},
       4,
       {153027104, 5179598438400, 2701131776},
       {159223171, 8368611655680, 2424438784}},
      {shapes::qwen, {1024, 1024, 1}, 2, {53596928, 7392544686080, 2028210432}, {73295603, 11682587869184, 3627813120}},
      {shapes::wan_21,
       {480, 832, 81},
       4,
       {53596928, 163749702205440, 6027604992},
       {73295603, 275352205639680, 8175363072}},
      {shapes::wan_22,
       {704, 1280, 33},
       4,
       {149637088, 105129568501760, 7180098560},
       {555051580, 551391811829760, 19743637504}},
      {shapes::cogvideo,
       {480, 720, 49},
       2,
       {92215456, 148964681318400, 6688396800},
       {123368451, 315027947520000, 15823814400}},
      {shapes::hunyuan,
       {320, 512, 61},
       2,
       {100342464, 188203818024960, 1527368704},
       {146136339, 356399769845760, 2643597312}},
  };
  for (const Row& row : rows) {
    const Extent pixels{3, 1.0 * row.size.frames, 1.0 * row.size.height, 1.0 * row.size.width};
    ForwardPass encoding(row.element_bytes), decoding(row.element_bytes);
    encode_pixels(encoding, row.shape, pixels);
    decode_pixels(decoding, row.shape, pixels);
    const std::string name(row.shape.name);
    expect_counts(encoding.encoder(name + " encoder", Encoder::Job::encodes_pixels), row.encoder, 0.06);
    const bool wide_dc_ae = name == shapes::dc_ae.name && row.element_bytes == 4;
    expect_counts(decoding.encoder(name + " decoder", Encoder::Job::decodes_latent), row.decoder,
                  wide_dc_ae ? 0.22 : 0.01);
  }
}

Workload with_encoders(const std::string& preset, EncoderUse use, WorkloadRequest request = {}) {
  request.source = preset;
  request.encoders = use;
  return *load_workload(request);
}

double encoder_sum(const Workload& workload, double Encoder::*figure) {
  double sum = 0;
  for (const Encoder& encoder : workload.encoders) sum += encoder.*figure;
  return sum;
}

/// The FLOPs of each encoder that runs.
std::vector<double> running_flops(const Workload& workload) {
  std::vector<double> flops;
  for (const Encoder& encoder : workload.encoders) {
    EXPECT_EQ(encoder.ops.empty(), encoder.working_bytes == 0) << encoder.name;
    if (!encoder.ops.empty()) flops.push_back(forward_flops(encoder));
  }
  return flops;
}

bool assumes(const Workload& workload, const std::string& words) {
  return std::ranges::any_of(workload.assumptions,
                             [&](const std::string& sentence) { return sentence.find(words) != std::string::npos; });
}

TEST(Encoders, EachPresetHoldsItsPipelinesModules) {
  // PyTorch's counts from above, with both halves of each autoencoder.
  const double clip_l = 123060480, clip_h = 340387840, clip_g = 694659840, vision = 632076800, t5 = 4762310656;
  const double kl_4 = 83653863, kl_16 = 83819683, wan = 126892531, gemma = 2614341888, umt5 = 5680910336;
  const std::vector<std::pair<const char*, double>> rows{
      {"sd15", clip_l + kl_4},
      {"sd21", clip_h + kl_4},
      {"sd2-1.7b", clip_h + kl_4},
      {"sdxl", clip_l + clip_g + kl_4},
      {"sdxl-refiner", clip_g + kl_4},
      {"svd", vision + 97742847},
      {"uvit-h", kl_4},
      {"pixart", t5 + kl_4},
      {"hunyuan-dit", 352035840.0 + 1669958656 + kl_4},
      {"sd35-medium", 123650304 + clip_g + t5 + kl_16},
      {"flux", clip_l + t5 + kl_16},
      {"flux2-klein", 8190735360.0 + 34425856 + 49620259},
      {"qwen-image", 8292166656 + wan},
      {"sana", gemma + 153027104 + 159223171},
      {"lumina2", gemma + kl_16},
      {"dit-xl", kl_4},
      {"wan-1.3b", umt5 + wan},
      {"wan-i2v-14b", umt5 + vision + wan},
      {"hunyuan-video", 7505186816 + clip_l + 100342464 + 146136339},
      {"cogvideox-5b", t5 + 92215456 + 123368451},
  };
  for (const auto& [preset, parameters] : rows) {
    const Workload workload = with_encoders(preset, EncoderUse::resident);
    EXPECT_EQ(encoder_sum(workload, &Encoder::parameters), parameters) << preset;
    EXPECT_TRUE(running_flops(workload).empty()) << preset;
  }
}

TEST(Encoders, TrainingEncodesAndInferenceDecodes) {
  const auto flops = [](const char* preset, const WorkloadRequest& request) {
    return running_flops(with_encoders(preset, EncoderUse::step, request));
  };
  using Flops = std::vector<double>;
  EXPECT_EQ(flops("flux", {}), (Flops{13298503680, 4844723109888, 4882572509184}));
  EXPECT_EQ(flops("flux", {.context = 226, .inference = true}), (Flops{13298503680, 2113075150848, 10472204009472}));
  // CLIP takes a long prompt in windows.
  EXPECT_EQ(flops("sd15", {.context = 154, .resolution = Latent{768, 1344}}), (Flops{2 * 13298503680, 4794261405696}));
  // The input image is one more frame to encode.
  const double frame = 65227957862400.0 / 25;
  EXPECT_EQ(flops("svd", {}), (Flops{334590279680, 26 * frame}));
  EXPECT_EQ(flops("svd", {.inference = true}), (Flops{334590279680, frame, 173574202982400}));
  // Wan encodes its input image as a video that is blank after it.
  EXPECT_EQ(flops("wan-i2v-14b", {.inference = true}),
            (Flops{4844723109888, 334590279680, 163749702205440, 275352205639680}));
}

TEST(Encoders, WeightsFollowThePrecisionUnlessThePipelineInsists) {
  const auto bytes = [](const char* preset, const WorkloadRequest& request) {
    return encoder_sum(with_encoders(preset, EncoderUse::resident, request), &Encoder::weight_bytes);
  };
  const double sd15 = 123060480 + 83653863;
  EXPECT_EQ(bytes("sd15", {}), 2 * sd15);
  EXPECT_EQ(bytes("sd15", {.precision = 32}), 4 * sd15);
  EXPECT_EQ(bytes("sd15", {.weights = WeightFormat::nf4, .inference = true}), 2 * sd15);
  EXPECT_EQ(bytes("sdxl-refiner", {.inference = true}), 2.0 * 694659840 + 4.0 * 83653863);
  EXPECT_TRUE(assumes(with_encoders("sd15", EncoderUse::resident, {.weights = WeightFormat::nf4, .inference = true}),
                      "--weights does not shrink them"));
}

TEST(Encoders, A32BitAutoencoderRunsAtThe32BitRate) {
  const Workload refiner = with_encoders("sdxl-refiner", EncoderUse::step, {.inference = true});
  Encoder decoder = refiner.encoders.back();
  std::erase_if(decoder.ops, [](const Op& op) { return op.kind != OpKind::convolution; });
  GpuProfile gpu = platform::load_profile("a100").profile;
  gpu.memory_bandwidth = 1e30;
  gpu.kernel_seconds = gpu.launch_seconds = gpu.kernels.boost = 0;
  const double wide = encoder_time(refiner, decoder, gpu, 1);
  decoder.precision_bits = 16;
  EXPECT_NEAR(wide / encoder_time(refiner, decoder, gpu, 1), 1 / gpu.fp32_share, 1e-9);
}

TEST(Encoders, AnAnswerSaysThatTheyAreLeftOut) {
  const Workload flux = with_encoders("flux", EncoderUse::none);
  EXPECT_TRUE(flux.encoders.empty());
  EXPECT_TRUE(assumes(flux, "T5-XXL, AutoencoderKL: 9.26 GiB of weights) are left out; --encoders"));
  EXPECT_FALSE(assumes(with_encoders("flux", EncoderUse::resident), "left out"));
}

TEST(Encoders, TheyFollowFromTheConfigsWidths) {
  const Workload wider = with_encoders("sd15", EncoderUse::resident, {.sets = {"cross_attention_dim=1024"}});
  EXPECT_EQ(wider.encoders, with_encoders("sd21", EncoderUse::resident).encoders);

  for (const char* change : {"cross_attention_dim=640", "in_channels=7", "encoder_hid_dim=4096"}) {
    const WorkloadRequest request{.sets = {change}};
    EXPECT_TRUE(assumes(with_encoders("sd15", EncoderUse::none, request), "--encoders does not know")) << change;
    const std::string error = testing::input_error([&] { with_encoders("sd15", EncoderUse::step, request); });
    EXPECT_TRUE(error.starts_with("--encoders: no known pipeline")) << error;
  }
}

TEST(Encoders, LanguageAndPixelModelsHaveNone) {
  for (const char* config : {R"({"model_type": "gpt2", "n_layer": 1})", R"({"name": "uvit", "depth": 2})",
                             R"({"_class_name": "UNet2DModel", "sample_size": 32})"}) {
    EXPECT_FALSE(assumes(*build_workload(config, {}), "encoder")) << config;
    const std::string error =
        testing::input_error([&] { (void)build_workload(config, {.encoders = EncoderUse::resident}); });
    EXPECT_TRUE(error.ends_with("--encoders: this model has no text encoder or autoencoder; drop the option")) << error;
  }
}

}  // namespace
}  // namespace bubblesim::models
