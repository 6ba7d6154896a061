#include <fmt/core.h>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/joint_block.hpp"

namespace bubblesim::models {
namespace {

/// FLUX's pipeline packs each 2 × 2 pixels of the latent into one token before the model sees them.
constexpr int flux_packing = 2;

/// Attention and feed-forward run side by side into one projection, so the block is one layer.
Streams single_block(Tape& tape, const std::string& path, const Attention& attention, const Streams& streams,
                     const Tensor& time) {
  tape.cut({streams.image, streams.text}, Boundary::block, path);
  const Tensor x = concat_rows(tape, streams.text, streams.image);
  const Tensor vectors = modulation(tape, time, 3, x.width);
  const Tensor normed = modulate(tape, norm_unit(tape, x, Norm::layer_bare), vectors);

  tape.unit("first projection");
  Tensor inner = linear(tape, normed, 4 * x.width, {.split = Split::columns, .role = LinearRole::feed_forward});
  tape.unit("activation");
  inner = activate(tape, inner);
  const Tensor attended =
      attend(tape, attention, rotate(tape, attention, project(tape, attention, normed), true), true);
  tape.unit("activation");
  inner = concat_columns(tape, attended, inner);

  tape.unit("second projection");
  const Tensor y = add_gated(
      tape, x, linear(tape, inner, x.width, {.split = Split::rows, .role = LinearRole::feed_forward}), vectors);
  return {y.shaped(streams.image.rows, y.width), y.shaped(streams.text.rows, y.width)};
}

}  // namespace

Outcome<Workload> build_flux(Config& config, Tape& tape) {
  const Attention attention{.heads = config.size("num_attention_heads", 24),
                            .head_width = config.size("attention_head_dim", 128),
                            .bias = true,
                            .head_norm = Norm::rms_float,
                            .rotary_bytes = float_bytes};
  const double width = attention.heads * attention.head_width;
  const double channels = config.size("in_channels", 64);
  const double patch = config.size("patch_size", 1);
  config.ignore({"axes_dims_rope"});

  SampleRules rules = image_rules("", 128, flux_packing);
  rules.usual_channels = config.size("out_channels", channels) == 64;
  const Sample sample = read_sample(config, tape.request(), rules);
  const Tensor packed = tape.start(Family::diffusion_transformer, "x_embedder", sample.tokens, channels);
  tape.unit("embeddings");
  Streams x{.image = scatter_rows(tape, linear(tape, packed, width))};
  Tensor time = embed_step_and_pooled_text(tape, config.size("pooled_projection_dim", 768), width);
  if (config.flag("guidance_embeds", false)) time = add(tape, time, embed_step(tape, width));
  tape.conditioning("time", time);
  const Tensor text = tape.context(read_context(tape.request(), 512), config.size("joint_attention_dim", 4096));
  x.text = scatter_rows(tape, linear(tape, text, width));

  const int double_blocks = config.count("num_layers", 19, 0);
  const int single_blocks = config.count("num_single_layers", 38, double_blocks > 0 ? 0 : 1);
  for (int i = 0; i < double_blocks; ++i) {
    x = joint_block(tape, fmt::format("transformer_blocks.{}", i), {.attention = attention}, x, time);
  }
  for (int i = 0; i < single_blocks; ++i) {
    x = single_block(tape, fmt::format("single_transformer_blocks.{}", i), attention, x, time);
  }
  Outcome<Workload> model =
      finish_with_modulated_head(tape, x.image, time, patch * patch * config.size("out_channels", channels));
  if (model) model->guidance_distilled = true;
  return with_sample(std::move(model), sample, text.rows);
}

}  // namespace bubblesim::models
