#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/blocks.hpp"
#include "sim/models/parts/heads.hpp"

namespace bubblesim::models {
namespace {

constexpr double max_lumina_time_width = 1024;

struct LuminaBlock {
  Attention attention;
  FeedForward feed_forward;
};

LuminaBlock read_lumina_block(Config& config, double width) {
  const double heads = config.size("num_attention_heads", 24);
  const double key_value_heads = config.size("num_kv_heads", config.is_null("num_kv_heads") ? heads : 8);
  require_multiple(config, "hidden_size", width, heads, "num_attention_heads");
  require_multiple(config, "num_attention_heads", heads, key_value_heads, "num_kv_heads");
  const double multiple = config.size("multiple_of", 256);
  const double inner_width = std::floor(config.number("ffn_dim_multiplier", 1, 0, 1024) * (4 * width));
  if (inner_width < 1) config.fail("ffn_dim_multiplier", "leaves the feed-forward no width; raise it");
  return {.attention = {.heads = heads,
                        .head_width = width / heads,
                        .key_value_heads = key_value_heads,
                        .output_bias = false,
                        .head_norm = Norm::rms_mixed},
          .feed_forward = {.inner_width = std::ceil(inner_width / multiple) * multiple,
                           .gated = true,
                           .separate_gate = true,
                           .float_gate = true,
                           .bias = false}};
}

Tensor lumina_attention(Tape& tape, const Attention& attention, const Tensor& x) {
  Projections heads = rotate_heads(tape, project(tape, attention, x), Rotation::complex);
  if (!tape.fused()) {
    // Diffusers repeats the keys and values for every head.
    tape.unit("prepared key");
    heads.key = pointwise(tape, {heads.key}, heads.query);
    tape.unit("value");
    heads.value = pointwise(tape, {heads.value}, heads.query);
  }
  return project_output(tape, attention, attend(tape, attention, heads, true), x.width);
}

/// x · (1 + scale)
Tensor scale_by(Tape& tape, const Tensor& x, const Tensor& vectors) {
  const Tensor scale = vectors.shaped(1, x.width);
  return multiply(tape, x, tape.fused() ? scale : copy(tape, scale));
}

/// x + tanh(gate) · norm(branch(norm(x) · (1 + scale))), without gate and scale if there is no `time`.
template <class Branch>
Tensor add_between_norms(Tape& tape, const Tensor& x, const std::optional<Tensor>& time, const Branch& branch) {
  const auto normed_branch = [&](const Tensor& input) {
    return norm_unit(tape, branch(input), Norm::rms_mixed, "output ");
  };
  if (!time) return add(tape, x, normed_branch(norm_unit(tape, x, Norm::rms_mixed)));
  const Tensor vectors = modulation(tape, *time, 2, x.width);
  const Tensor gate = activate(tape, vectors.shaped(1, x.width), Activation::relu);  // Tanh, too, saves its result.
  return add_gated(tape, x, normed_branch(scale_by(tape, norm_unit(tape, x, Norm::rms_mixed), vectors)), gate);
}

Tensor add_lumina_attention(Tape& tape, const LuminaBlock& block, const Tensor& x, const std::optional<Tensor>& time) {
  return add_between_norms(tape, x, time,
                           [&](const Tensor& input) { return lumina_attention(tape, block.attention, input); });
}

Tensor add_lumina_feed_forward(Tape& tape, const LuminaBlock& block, const Tensor& x,
                               const std::optional<Tensor>& time) {
  return add_between_norms(tape, x, time,
                           [&](const Tensor& input) { return feed_forward(tape, block.feed_forward, input); });
}

/// Blocks over the text alone, which lie in layer 0.
Tensor refine_lumina_text(Tape& tape, LuminaBlock block, int blocks, const Tensor& caption, double width) {
  block.attention.over_space = false;
  Tensor x = scatter_rows(tape, linear(tape, normalize(tape, caption, Norm::rms_mixed), width));
  for (int i = 0; i < blocks; ++i) {
    x = add_lumina_feed_forward(tape, block, add_lumina_attention(tape, block, x, std::nullopt), std::nullopt);
  }
  return x;
}

}  // namespace

Outcome<Workload> build_lumina2(Config& config, Tape& tape) {
  const double width = config.size("hidden_size", 2304);
  const LuminaBlock block = read_lumina_block(config, width);
  const double channels = config.size("in_channels", 16);
  const double out_channels = read_out_channels(config, channels, channels);
  const double patch = config.size("patch_size", 2);
  const int refiners = config.count("num_refiner_layers", 2, 0);
  config.ignore({"norm_eps", "scaling_factor", "axes_dim_rope"});

  SampleRules rules = image_rules("sample_size", 128, patch);
  rules.usual_channels = out_channels == 16;
  const Sample sample = read_sample(config, tape.request(), rules);
  const std::vector<double> positions = config.sizes("axes_lens", {300, 512, 512});
  if (positions.size() != 3) config.fail("axes_lens", "give the positions of text, height and width");
  require_positions(config, "axes_lens", sample.latent.height / patch, positions[1]);
  require_positions(config, "axes_lens", sample.latent.width / patch, positions[2]);

  const Tensor latent = tape.start(Family::diffusion_transformer, "x_embedder", sample.tokens, sample.patch * channels);
  tape.unit("embeddings");
  Tensor x = scatter_rows(tape, linear(tape, copy(tape, latent), width));
  const Tensor time = tape.conditioning("time", embed_step(tape, std::min(width, max_lumina_time_width)));
  const Tensor caption = tape.context(read_context(tape.request(), 256), config.size("cap_feat_dim", 1024));
  const Tensor text = tape.conditioning("text", refine_lumina_text(tape, block, refiners, caption, width));

  const auto add_block = [&](const std::string& path, bool joins_text) {
    tape.cut({x}, Boundary::block, path, "attn");
    if (joins_text) x = concat_rows(tape, x, text);
    x = add_lumina_attention(tape, block, x, time);
    tape.cut({x}, Boundary::continuation, path, "ff");
    x = add_lumina_feed_forward(tape, block, x, time);
  };
  for (int i = 0; i < refiners; ++i) add_block(fmt::format("noise_refiner.{}", i), false);
  const int blocks = config.count("num_layers", 26);
  for (int i = 0; i < blocks; ++i) add_block(fmt::format("layers.{}", i), i == 0);

  // The head projects the text's tokens too, before it drops them.
  tape.cut({x}, Boundary::outside_blocks, "norm_out");
  const Tensor scale = modulation(tape, time, 1, width);
  x = linear(tape, scale_by(tape, norm_unit(tape, x, Norm::layer_bare), scale), sample.patch * out_channels);
  x = copy(tape, x.shaped(x.scattered ? sample.tokens / tape.tp() : sample.tokens, x.width));
  return with_sample(tape.finish(x), sample, caption.rows);
}

}  // namespace bubblesim::models
