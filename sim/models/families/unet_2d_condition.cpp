#include <cmath>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/k_unet.hpp"
#include "sim/models/parts/unet.hpp"

namespace bubblesim::models {
namespace {

constexpr double clip_text_tokens = 77;

/// The channels tell the autoencoder: three are pixels, and the 4× upscaler reads them beside its latent's four.
SampleRules conditional_unet_rules(double in_channels, double out_channels) {
  SampleRules rules = image_rules("sample_size", std::nullopt);
  if (in_channels <= 3) rules.compression.space = 1;
  if (in_channels == 7 && out_channels == 4) rules.compression.space = 4;
  rules.usual_channels = in_channels <= 3 || out_channels == 4;
  return rules;
}

UNetDefaults conditional_unet_defaults() {
  return {.down_types = {{"DownBlock2D", {}},
                         {"CrossAttnDownBlock2D", {Mixer::transformer}},
                         {"AttnDownBlock2D", {Mixer::attention}},
                         {"ResnetDownsampleBlock2D", {Mixer::none, true}}},
          .up_types = {{"UpBlock2D", {}},
                       {"CrossAttnUpBlock2D", {Mixer::transformer}},
                       {"AttnUpBlock2D", {Mixer::attention}},
                       {"ResnetUpsampleBlock2D", {Mixer::none, true}}},
          .down = {"CrossAttnDownBlock2D", "CrossAttnDownBlock2D", "CrossAttnDownBlock2D", "DownBlock2D"},
          .up = {"UpBlock2D", "CrossAttnUpBlock2D", "CrossAttnUpBlock2D", "CrossAttnUpBlock2D"},
          .channels = {320, 640, 1280, 1280}};
}

double read_odd_kernel(Config& config, const std::string& key) {
  const double kernel = config.size(key, 3);
  if (std::fmod(kernel, 2) == 0) config.fail(key, "an even kernel shrinks the latent; give an odd one");
  return kernel;
}

UNet read_conditional_unet(Config& config, const WorkloadRequest& request) {
  UNet unet = read_unet(config, request, conditional_unet_defaults());
  const std::size_t levels = unet.down.size();
  read_resnet_options(config, unet);

  unet.style.linear_projection = config.flag("use_linear_projection", false);
  unet.style.float_softmax = config.flag("upcast_attention", false);

  if (!config.is_null("mid_block_type")) {
    const bool attends =
        config.one_of("mid_block_type", {"UNetMidBlock2DCrossAttn", "UNetMidBlock2D", ""}) == "UNetMidBlock2DCrossAttn";
    unet.middle = {.type = {attends ? Mixer::transformer : Mixer::none},
                   .channels = unet.down.back().channels,
                   .resnets = attends ? 2 : 1};
  }

  // In this class `attention_head_dim` is the number of heads, except in blocks of bare attention.
  const std::vector<double> head_dims = config.size_per_block("attention_head_dim", levels, {8});
  const std::string heads_key = config.has("num_attention_heads") ? "num_attention_heads" : "attention_head_dim";
  read_transformers(config, unet, heads_key, config.size_per_block(heads_key, levels, {8}), true);

  const std::vector<bool> only_cross = config.flag_per_block("only_cross_attention", levels);
  const bool skips_time_activation = config.flag("resnet_skip_time_act", false);
  for (std::size_t i = 0; i < levels; ++i) {
    unet.down[i].only_cross_attention = only_cross[i];
    unet.up[i].only_cross_attention = only_cross[levels - 1 - i];
    for (UNetBlock* block : {&unet.down[i], &unet.up[i]}) {
      set_head_width(config, *block, head_dims[i]);
      block->activates_time = !(skips_time_activation && block->type.resnet_sampler);
    }
  }
  return unet;
}

std::optional<Tensor> embed_class(Config& config, Tape& tape, double step_width, double width) {
  const std::string type =
      config.one_of("class_embed_type", {"", "timestep", "identity", "projection", "simple_projection"});
  const double classes = config.size("num_class_embeds", 0);
  if (type == "timestep") return mlp(tape, sinusoids(tape, step_width), width, width);
  if (type == "identity") return tape.input(1, width);
  if (type.empty()) {
    if (classes == 0) return std::nullopt;
    return embedding(tape, tape.input(1, 1, index_bytes), classes, width);
  }
  const Tensor labels = tape.input(1, config.size("projection_class_embeddings_input_dim"));
  return type == "projection" ? mlp(tape, labels, width, width) : linear(tape, labels, width);
}

Tensor embed_conditions(Config& config, Tape& tape, const UNet& unet) {
  const double channels = unet.down.front().channels;
  const bool fourier = config.one_of("time_embedding_type", {"positional", "fourier"}) == "fourier";
  const double width = config.size("time_embedding_dim", channels * (fourier ? 2 : 4));
  Tensor step = sinusoids(tape, fourier ? width : channels);
  if (fourier) tape.fixed_weights(std::floor(width / 2));
  if (config.has("time_cond_proj_dim")) {
    const Tensor guidance = tape.input(1, config.size("time_cond_proj_dim"));
    step = add(tape, step, linear(tape, guidance, step.width, {.bias = false}));
  }
  Tensor time = mlp(tape, step, width, width, unet.style.activation);
  if (config.has("timestep_post_act")) time = activate(tape, time, read_unet_activation(config, "timestep_post_act"));

  const std::optional<Tensor> label = embed_class(config, tape, step.width, width);
  const bool joins = config.flag("class_embeddings_concat", false);
  const bool adds_text = !config.one_of("addition_embed_type", {"", "text_time"}).empty();
  if (joins && (!label || adds_text)) {
    config.fail("class_embeddings_concat", "needs a class embedding, and no addition_embed_type; set it to false");
  }
  if (label) time = joins ? concat_columns(tape, time, *label) : add(tape, time, *label);
  if (adds_text) {
    const Tensor pooled_and_sizes = sinusoids(tape, config.size("projection_class_embeddings_input_dim"));
    time = add(tape, time, mlp(tape, pooled_and_sizes, width, width));
  }
  if (config.has("time_embedding_act_fn")) {
    time = activate(tape, time, read_unet_activation(config, "time_embedding_act_fn"));
  }
  return time;
}

Tensor embed_text(Config& config, Tape& tape, const UNet& unet) {
  const double tokens = read_context(tape.request(), clip_text_tokens);
  const double width = read_context_width(config, unet, 1280);
  const bool projects = !config.one_of("encoder_hid_dim_type", {"", "text_proj"}).empty();
  if (!config.has("encoder_hid_dim") && !projects) return tape.context(tokens, width);
  return linear(tape, tape.context(tokens, config.size("encoder_hid_dim")), width);
}

}  // namespace

Outcome<Workload> build_unet_2d_condition(Config& config, Tape& tape) {
  const bool k_blocks = has_k_blocks(config);
  UNet unet = k_blocks ? read_k_unet(config, tape.request()) : read_conditional_unet(config, tape.request());
  unet.in_kernel = read_odd_kernel(config, "conv_in_kernel");
  unet.out_kernel = read_odd_kernel(config, "conv_out_kernel");
  config.require_off("dual_cross_attention");
  config.one_of("attention_type", {"default"});
  // Only block types and embeddings that are refused read these.
  config.ignore({"mid_block_only_cross_attention", "cross_attention_norm", "addition_embed_type_num_heads"});
  config.ignore({"resnet_out_scale_factor", "addition_time_embed_dim", "projection_class_embeddings_input_dim"});

  const double channels = config.size("in_channels", 4);
  const Sample sample = read_sample(config, tape.request(), conditional_unet_rules(channels, unet.out_channels));
  const Image latent = start_unet(tape, sample.latent, channels);
  unet.style.time = tape.conditioning("time", embed_conditions(config, tape, unet));
  unet.style.context = tape.conditioning("text", embed_text(config, tape, unet));
  if (!k_blocks) read_inner_blocks(config, unet);
  return with_sample(k_blocks ? finish_k_unet(config, tape, unet, latent) : finish_unet(tape, unet, latent), sample,
                     read_context(tape.request(), clip_text_tokens));
}

}  // namespace bubblesim::models
