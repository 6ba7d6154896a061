#include <fmt/core.h>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/blocks.hpp"
#include "sim/models/parts/heads.hpp"

namespace bubblesim::models {
namespace {

/// Wan 2.2's own autoencoder, of TI2V-5B, makes this many channels of 16 × 16 pixels. The older makes 16 of 8 × 8.
constexpr double wan22_latent_channels = 48;
constexpr double clip_image_tokens = 257;

struct WanBlock {
  Attention attention;
  FeedForward feed_forward;
  Norm cross_norm = Norm::none;
};

struct WanConditions {
  Tensor time, vectors, text;
  std::optional<Tensor> image;  ///< Has keys and values of its own.
};

Sample read_wan_sample(Config& config, const WorkloadRequest& request, double out_channels) {
  const std::vector<double> patch = config.sizes("patch_size", {1, 2, 2});
  if (patch.size() != 3) config.fail("patch_size", "give frames, height and width, as in [1,2,2]");
  const bool newer = out_channels == wan22_latent_channels;
  Sample sample = read_sample(config, request,
                              {.latent = newer ? Latent{44, 80} : Latent{60, 104},
                               .frames = newer ? 121 : 81,
                               .compression = {.space = newer ? 16 : 8, .time = 4},
                               .usual_channels = newer || out_channels == 16,
                               .patch_height = patch[1],
                               .patch_width = patch[2],
                               .patch_frames = patch[0]});
  for (const double patches :
       {sample.latent_frames / patch[0], sample.latent.height / patch[1], sample.latent.width / patch[2]}) {
    require_positions(config, "rope_max_seq_len", patches, config.size("rope_max_seq_len", 1024));
  }
  return sample;
}

/// Whether every token has a time step of its own. That is the pipeline's setting, which the config may override.
bool has_step_per_token(Config& config, double out_channels, Sample& sample) {
  const std::string key = "expand_timesteps";
  if (config.has(key)) return config.flag(key, false);
  if (std::optional<Config> index = pipeline_file(config, "model_index.json")) return index->flag(key, false);
  if (out_channels != wan22_latent_channels) return false;
  sample.assumptions.emplace_back(
      "Every token has a time step of its own, as in the pipeline of Wan 2.2 TI2V; --set expand_timesteps=false gives "
      "one to the whole sample.");
  return true;
}

/// CLIP's tokens of the first frame, or of the first and the last.
Tensor embed_wan_image(Config& config, Tape& tape, double width) {
  Tensor image = tape.input(config.size("pos_embed_seq_len", clip_image_tokens), config.size("image_dim"));
  if (config.has("pos_embed_seq_len")) image = add_weights(tape, image, image.elements());
  return normalize(tape, mlp(tape, normalize(tape, image, Norm::layer_float), image.width, width), Norm::layer_float);
}

WanConditions embed_wan_conditions(Config& config, Tape& tape, double steps, double text_tokens, double width) {
  Tensor step = sinusoids(tape, config.size("freq_dim", 256), steps);
  if (steps > 1) step = scatter_rows(tape, step);
  WanConditions conditions{.time = tape.conditioning("time", mlp(tape, step, width, width))};
  conditions.vectors = tape.conditioning("modulation", linear(tape, activate(tape, conditions.time), 6 * width));

  Tensor text = mlp(tape, tape.context(text_tokens, config.size("text_dim", 4096)), width, width);
  config.ignore({"pos_embed_seq_len"});
  if (config.has("added_kv_proj_dim")) {
    require_width(config, "added_kv_proj_dim", width, width);
    conditions.image = tape.conditioning("image", embed_wan_image(config, tape, width));
  } else if (config.has("image_dim")) {
    text = concat_rows(tape, text, embed_wan_image(config, tape, width));
  }
  conditions.text = tape.conditioning("text", text);
  return conditions;
}

/// Wan modulates, and adds its gated branches, in 32 bits. A fused kernel does so without writing them.
Tensor widened(Tape& tape, const Tensor& x) { return tape.fused() ? x : cast(tape, x, float_bytes); }

Tensor wan_vectors(Tape& tape, const Tensor& shared, double width) {
  tape.unit("modulation");
  return table_modulation(tape, widened(tape, shared.shaped(shared.rows, 3 * width)), 3, width);
}

Tensor wan_modulated_norm(Tape& tape, const Tensor& x, const Tensor& vectors) {
  tape.unit("norm");
  return cast(tape, modulate(tape, normalize(tape, widened(tape, x), Norm::layer_bare), vectors), x.element_bytes);
}

Tensor wan_add_gated(Tape& tape, const Tensor& x, const Tensor& branch, const Tensor& vectors) {
  return cast(tape, add_gated(tape, widened(tape, x), branch, vectors), x.element_bytes);
}

Tensor wan_self_attention(Tape& tape, const Attention& attention, const Tensor& x) {
  const Projections heads = normalize_across_heads(tape, attention, project(tape, attention, x), Norm::rms_float);
  const Tensor attended = attend(tape, attention, rotate_heads(tape, heads, Rotation::pairs), true);
  return project_output(tape, attention, attended, x.width);
}

/// The same queries attend to the text and, apart, to the image.
Tensor wan_cross_attention(Tape& tape, Attention attention, const Tensor& x, const WanConditions& conditions) {
  attention.prefix = "cross ";
  Projections heads =
      normalize_across_heads(tape, attention, project(tape, attention, x, conditions.text), Norm::rms_float);
  Tensor attended = attend(tape, attention, heads, false);
  if (conditions.image) {
    attention.prefix = "image ";
    const Linear options{.split = Split::columns, .role = LinearRole::attention};
    tape.unit("image key");
    heads.key = normalize_across_heads(tape, linear(tape, *conditions.image, x.width, options), Norm::rms_float);
    tape.unit("image value");
    heads.value = linear(tape, *conditions.image, x.width, options);
    const Tensor from_image = attend(tape, attention, heads, false);
    tape.unit("summed attentions");
    attended = add(tape, attended, from_image);
    attention.prefix = "cross ";
  }
  return project_output(tape, attention, attended, x.width);
}

Tensor wan_block(Tape& tape, const std::string& path, const WanBlock& block, Tensor x,
                 const WanConditions& conditions) {
  tape.cut({x}, Boundary::block, path, "attn");
  Tensor vectors = wan_vectors(tape, conditions.vectors, x.width);
  x = wan_add_gated(tape, x, wan_self_attention(tape, block.attention, wan_modulated_norm(tape, x, vectors)), vectors);
  x = add(tape, x,
          wan_cross_attention(tape, block.attention, norm_unit(tape, x, block.cross_norm, "cross "), conditions));

  tape.cut({x}, Boundary::continuation, path, "ff");
  vectors = wan_vectors(tape, conditions.vectors, x.width);
  const Tensor branch = feed_forward(tape, block.feed_forward, wan_modulated_norm(tape, x, vectors));
  return wan_add_gated(tape, x, widened(tape, branch), vectors);
}

}  // namespace

Outcome<Workload> build_wan(Config& config, Tape& tape) {
  const WanBlock block{.attention = {.heads = config.size("num_attention_heads", 40),
                                     .head_width = config.size("attention_head_dim", 128),
                                     .bias = true},
                       .feed_forward = {.inner_width = config.size("ffn_dim", 13824)},
                       .cross_norm = config.flag("cross_attn_norm", true) ? Norm::layer_float : Norm::none};
  const double width = block.attention.heads * block.attention.head_width;
  const double channels = config.size("in_channels", 16);
  const double out_channels = read_out_channels(config, channels, 16);
  config.ignore({"eps", "qk_norm"});  // The class takes its norm across the heads whatever the key says.

  Sample sample = read_wan_sample(config, tape.request(), out_channels);
  const double steps = has_step_per_token(config, out_channels, sample) ? sample.tokens : 1;
  const double text_tokens = read_context(tape.request(), 512);
  // Only Wan 2.2 reads an image without CLIP's tokens.
  if (pipeline_file(config, "transformer_2/config.json") || (channels == 36 && !config.has("image_dim"))) {
    sample.assumptions.emplace_back(
        "Only one of this pipeline's two experts is counted, since each step runs one and they are trained apart; "
        "keeping the other on the GPUs takes as much memory again for weights, and swapping them takes time.");
  }

  const Tensor patches = embed_video_patches(tape, "patch_embedding", sample.tokens, sample.patch * channels, width);
  Tensor x = scatter_rows(tape, copy(tape, patches));
  const WanConditions conditions = embed_wan_conditions(config, tape, steps, text_tokens, width);
  const int blocks = config.count("num_layers", 40);
  for (int i = 0; i < blocks; ++i) x = wan_block(tape, fmt::format("blocks.{}", i), block, x, conditions);

  tape.cut({x}, Boundary::outside_blocks, "norm_out");
  x = wan_modulated_norm(tape, x, table_modulation(tape, conditions.time, 2, width));
  return with_sample(tape.finish(copy(tape, linear(tape, x, sample.patch * out_channels))), sample, text_tokens);
}

}  // namespace bubblesim::models
