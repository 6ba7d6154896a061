#include <fmt/core.h>

#include <cmath>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/blocks.hpp"

namespace bubblesim::models {
namespace {

struct HunyuanConditions {
  Tensor time, text;
};

/// One query, the mean of the tokens, attends to them all. Every GPU of a group computes it whole.
Tensor attention_pool(Tape& tape, const Tensor& text, double positions, double width) {
  const Tensor tokens =
      add_weights(tape, pointwise(tape, {text}, text.shaped(text.rows + 1, text.width)), (positions + 1) * text.width);
  const Tensor query = linear(tape, tokens.shaped(1, text.width), text.width);
  const Tensor key = linear(tape, tokens, text.width);
  const Tensor value = linear(tape, tokens, text.width);
  constexpr double heads = 8;
  const Tensor pooled =
      fused_attention(tape, {.head_width = text.width / heads}, {query, key, value}, query.shaped(heads, tokens.rows));
  return linear(tape, pooled, width);
}

/// A projection whose SiLU works on a 32-bit copy.
Tensor float_silu_projection(Tape& tape, const Tensor& x, double inner_width, double width) {
  const Tensor inner = activate(tape, cast(tape, linear(tape, x, inner_width), float_bytes));
  return linear(tape, cast(tape, inner, x.element_bytes), width);
}

HunyuanConditions embed_hunyuan_conditions(Config& config, Tape& tape, double width) {
  const double clip_positions = config.size("text_len", 77);
  const double t5_positions = config.size("text_len_t5", 256);
  const double text_width = config.size("cross_attention_dim", 1024);
  const double t5_width = config.size("cross_attention_dim_t5", 2048);
  // Another length changes the T5 tokens, or both kinds if it is too short for all of CLIP's.
  const double tokens = read_context(tape.request(), clip_positions + t5_positions);
  const double t5_tokens = tokens > clip_positions ? tokens - clip_positions : std::ceil(tokens / 2);
  const Tensor t5 = tape.context(t5_tokens, t5_width);

  Tensor extra = attention_pool(tape, t5, t5_positions, config.size("pooled_projection_dim", 1024));
  if (config.flag("use_style_cond_and_image_meta_size", true)) {
    constexpr double image_sizes = 6;
    extra = concat_columns(tape, extra, sinusoids(tape, image_sizes * step_frequencies));
    extra = concat_columns(tape, extra, embedding(tape, tape.input(1, 1, index_bytes), 1, width));
  }
  const Tensor step = embed_step(tape, width);
  const Tensor time = add(tape, step, float_silu_projection(tape, extra, 4 * width, width));

  const Tensor clip = tape.context(tokens - t5_tokens, text_width);
  Tensor text = concat_rows(tape, clip, float_silu_projection(tape, t5, 4 * t5_width, text_width));
  text = add_weights(tape, text, (clip_positions + t5_positions) * text_width);  // Learned padding.
  return {tape.conditioning("time", time), tape.conditioning("text", text)};
}

Tensor add_hunyuan_attentions(Tape& tape, Attention attention, Tensor x, const HunyuanConditions& conditions) {
  const Tensor shift = modulation(tape, conditions.time, 1, x.width);
  x = add(tape, x, attention_module(tape, attention, add(tape, norm_unit(tape, x, Norm::layer_float), shift)));
  attention.prefix = "cross ";
  const Tensor normed = norm_unit(tape, x, Norm::layer_float, attention.prefix);
  return add(tape, x, attention_module(tape, attention, normed, conditions.text));
}

}  // namespace

Outcome<Workload> build_hunyuan_dit(Config& config, Tape& tape) {
  const Attention attention{.heads = config.size("num_attention_heads", 16),
                            .head_width = config.size("attention_head_dim", 88),
                            .bias = true,
                            .head_norm = Norm::layer,
                            .rotary_bytes = float_bytes};
  const double width = attention.heads * attention.head_width;
  require_width(config, "hidden_size", 1152, width);
  const FeedForward feed = read_feed_forward(config, "gelu-approximate", read_inner_width(config, width));
  const double patch = config.size("patch_size");
  const double channels = config.size("in_channels");
  config.ignore({"norm_type"});  // The class does not read it.
  const int blocks = config.count("num_layers", 28);
  if (blocks % 2 != 0 && blocks > 1) config.fail("num_layers", "the skips do not pair up; give an even number");

  SampleRules rules = image_rules("sample_size", 32, patch);
  rules.usual_channels = channels == 4;
  const Sample sample = read_sample(config, tape.request(), rules);
  Tensor x = scatter_rows(tape, embed_patches(tape, "pos_embed", sample.latent, channels, patch, width));
  const HunyuanConditions conditions = embed_hunyuan_conditions(config, tape, width);

  std::vector<Tensor> skips;
  for (int i = 0; i < blocks; ++i) {
    const std::string path = fmt::format("blocks.{}", i);
    tape.cut({x}, Boundary::block, path, "attn");
    if (i > blocks / 2) {
      x = merge_skip(tape, x, skips.back(), Norm::layer_float);
      skips.pop_back();
    }
    x = add_hunyuan_attentions(tape, attention, x, conditions);
    tape.cut({x}, Boundary::continuation, path, "ff");
    x = add(tape, x, feed_forward(tape, feed, norm_unit(tape, x, Norm::layer_float)));
    if (i < blocks / 2 - 1) skips.push_back(x);
  }
  const double out_channels = config.flag("learn_sigma", true) ? 2 * channels : channels;
  return with_sample(finish_with_modulated_head(tape, x, conditions.time, patch * patch * out_channels), sample,
                     conditions.text.rows);
}

}  // namespace bubblesim::models
