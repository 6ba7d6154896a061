#include "sim/models/families/families.hpp"
#include "sim/models/parts/unet.hpp"

namespace bubblesim::models {
namespace {

UNet read_unconditional_unet(Config& config, const WorkloadRequest& request) {
  // Only blocks with attention follow these two keys.
  const bool resnet_down = config.one_of("downsample_type", {"conv", "resnet"}) == "resnet";
  const bool resnet_up = config.one_of("upsample_type", {"conv", "resnet"}) == "resnet";
  UNet unet = read_unet(config, request,
                        {.down_types = {{"DownBlock2D", {}},
                                        {"AttnDownBlock2D", {Mixer::attention, resnet_down}},
                                        {"ResnetDownsampleBlock2D", {Mixer::none, true}}},
                         .up_types = {{"UpBlock2D", {}},
                                      {"AttnUpBlock2D", {Mixer::attention, resnet_up}},
                                      {"ResnetUpsampleBlock2D", {Mixer::none, true}}},
                         .down = {"DownBlock2D", "AttnDownBlock2D", "AttnDownBlock2D", "AttnDownBlock2D"},
                         .up = {"AttnUpBlock2D", "AttnUpBlock2D", "AttnUpBlock2D", "UpBlock2D"},
                         .channels = {224, 448, 672, 896},
                         .out_channels = 3});
  unet.any_size = false;
  read_resnet_options(config, unet);

  const bool one_head = config.is_null("attention_head_dim");
  const auto set_heads = [&](UNetBlock& block) {
    set_head_width(config, block, one_head ? block.channels : config.size("attention_head_dim", 8));
  };
  for (UNetBlock& block : unet.down) set_heads(block);
  for (UNetBlock& block : unet.up) set_heads(block);

  UNetBlock middle{.type = {config.flag("add_attention", true) ? Mixer::attention : Mixer::none},
                   .channels = unet.down.back().channels,
                   .resnets = 2};
  middle.attention_groups = config.size("attn_norm_num_groups", unet.style.scale_shift ? 0 : unet.style.groups);
  set_heads(middle);
  config.one_of("mid_block_type", {"UNetMidBlock2D", ""});
  if (!config.is_null("mid_block_type")) unet.middle = middle;
  return unet;
}

Tensor embed_step_and_class(Config& config, Tape& tape, double channels) {
  const double width = config.size("time_embedding_dim", 4 * channels);
  const std::string type = config.one_of("time_embedding_type", {"positional", "fourier", "learned"});
  config.ignore({"num_train_timesteps"});
  if (type == "fourier") tape.fixed_weights(channels);
  const Tensor step = type == "learned"
                          ? embedding(tape, tape.input(1, 1, index_bytes), config.size("num_train_timesteps"), channels)
                          : sinusoids(tape, type == "fourier" ? 2 * channels : channels);
  const Tensor time = mlp(tape, step, width, width);

  const std::string label = config.one_of("class_embed_type", {"", "timestep", "identity"});
  const double classes = config.size("num_class_embeds", 0);
  if (label == "timestep") return add(tape, time, mlp(tape, sinusoids(tape, step.width), width, width));
  if (label == "identity") return add(tape, time, tape.input(1, width));
  if (classes > 0) return add(tape, time, embedding(tape, tape.input(1, 1, index_bytes), classes, width));
  return time;
}

}  // namespace

Outcome<Workload> build_unet_2d(Config& config, Tape& tape) {
  reject_context(tape.request());
  UNet unet = read_unconditional_unet(config, tape.request());
  SampleRules rules = image_rules("sample_size", std::nullopt);
  rules.compression.space = 1;  // It works on pixels, unless its pipeline has an autoencoder.
  rules.usual_channels = config.size("in_channels", 3) <= 3;
  const Sample sample = read_sample(config, tape.request(), rules);
  const Image latent = start_unet(tape, sample.latent, config.size("in_channels", 3));
  unet.style.time = tape.conditioning("time", embed_step_and_class(config, tape, unet.down.front().channels));
  return with_sample(finish_unet(tape, unet, latent), sample, 0);
}

}  // namespace bubblesim::models
