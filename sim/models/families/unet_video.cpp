#include "sim/models/families/families.hpp"
#include "sim/models/parts/unet.hpp"

namespace bubblesim::models {
namespace {

UNet read_video_unet(Config& config, const WorkloadRequest& request) {
  constexpr const char* down = "CrossAttnDownBlockSpatioTemporal";
  constexpr const char* up = "CrossAttnUpBlockSpatioTemporal";
  UNet unet = read_unet(config, request,
                        {.down_types = {{"DownBlockSpatioTemporal", {}}, {down, {Mixer::transformer}}},
                         .up_types = {{"UpBlockSpatioTemporal", {}}, {up, {Mixer::transformer}}},
                         .down = {down, down, down, "DownBlockSpatioTemporal"},
                         .up = {"UpBlockSpatioTemporal", up, up, up},
                         .channels = {320, 640, 1280, 1280}});
  unet.style.video = true;
  unet.style.linear_projection = true;
  unet.middle = {.type = {Mixer::transformer}, .channels = unet.down.back().channels, .resnets = 2};

  const std::string heads_key = "num_attention_heads";
  const std::vector<double> heads = config.size_per_block(heads_key, unet.down.size(), {5, 10, 20, 20});
  read_transformers(config, unet, heads_key, heads, false);

  const auto check = [&](const UNetBlock& block) {
    require_multiple(config, "block_out_channels", block.channels, unet.style.groups, "the norms' groups");
    if (block.type.mixer != Mixer::transformer) return;
    require_multiple(config, "block_out_channels", block.channels, block.heads, heads_key);
    for (const int depth : block.depths) {
      if (depth == 0) config.fail("transformer_layers_per_block", "a video UNet needs at least 1; give more");
    }
  };
  for (const UNetBlock& block : unet.down) check(block);
  for (const UNetBlock& block : unet.up) check(block);
  check(*unet.middle);
  return unet;
}

}  // namespace

Outcome<Workload> build_unet_video(Config& config, Tape& tape) {
  const WorkloadRequest& request = tape.request();
  UNet unet = read_video_unet(config, request);
  SampleRules rules = image_rules("sample_size", std::nullopt);
  rules.frames = config.count("num_frames", 25);
  rules.usual_channels = unet.out_channels == 4;
  const Sample sample = read_sample(config, request, rules);
  const double frames = sample.latent_frames;
  const Image latent = start_unet(tape, sample.latent, config.size("in_channels", 8), frames);
  const auto for_each_frame = [&](const Tensor& x) { return pointwise(tape, {x}, x.shaped(frames * x.rows, x.width)); };

  const double channels = unet.down.front().channels;
  const double width = 4 * channels;
  const Tensor step = mlp(tape, sinusoids(tape, channels), width, width);
  const Tensor motion = sinusoids(tape, config.size("projection_class_embeddings_input_dim", 768));
  config.ignore({"addition_time_embed_dim"});
  unet.style.time = tape.conditioning("time", for_each_frame(add(tape, step, mlp(tape, motion, width, width))));

  const Tensor image = tape.context(read_context(request, 1), read_context_width(config, unet, 1024));
  unet.style.context = tape.conditioning("image", for_each_frame(image));
  return with_sample(finish_unet(tape, unet, latent), sample, 0);
}

}  // namespace bubblesim::models
