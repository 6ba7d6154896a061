#include <fmt/core.h>

#include <cmath>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/blocks.hpp"

namespace bubblesim::models {
namespace {

void check_pixart_keys(Config& config) {
  config.one_of("norm_type", {"ada_norm_single"});
  config.one_of("attention_type", {"default"});
  config.one_of("num_vector_embeds", {""});
  config.require_off("only_cross_attention");
  config.require_off("double_self_attention");
  config.ignore({"norm_num_groups", "num_embeds_ada_norm", "norm_eps", "interpolation_scale", "use_linear_projection"});
}

Tensor embed_pixart_step(Config& config, Tape& tape, double width) {
  const Tensor step = embed_step(tape, width);
  if (!config.flag("use_additional_conditions", config.sizes("sample_size", {128}) == std::vector{128.0})) return step;
  if (std::fmod(width, 3) != 0) {
    config.fail("use_additional_conditions",
                fmt::format("three conditions cannot share a width of {}; set it to false", width));
  }
  const double third = width / 3;
  const Tensor resolution = mlp(tape, sinusoids(tape, step_frequencies, 2), third, third);
  return add(tape, step, concat_rows(tape, resolution, embed_step(tape, third)));
}

}  // namespace

Outcome<Workload> build_pixart(Config& config, Tape& tape) {
  check_pixart_keys(config);
  const Attention attention{.heads = config.size("num_attention_heads", 16),
                            .head_width = config.size("attention_head_dim", 72),
                            .bias = config.flag("attention_bias", true),
                            .float_softmax = config.flag("upcast_attention", false)};
  Attention cross_attention = attention;
  cross_attention.prefix = "cross ";
  const double width = attention.heads * attention.head_width;
  const Norm norm = config.flag("norm_elementwise_affine", false) ? Norm::layer : Norm::layer_bare;
  FeedForward feed = read_feed_forward(config, "gelu-approximate", 4 * width);
  feed.dropout = read_dropout(config, "dropout");
  const double patch = config.size("patch_size", 2);
  const double channels = config.size("in_channels", 4);
  const double out_channels = read_out_channels(config, channels, 8);

  SampleRules rules = image_rules("sample_size", 128, patch);
  rules.usual_channels = channels == 4;
  const Sample sample = read_sample(config, tape.request(), rules);
  Tensor x = scatter_rows(tape, copy(tape, embed_patches(tape, "pos_embed", sample.latent, channels, patch, width)));
  const Tensor time = tape.conditioning("time", embed_pixart_step(config, tape, width));
  const Tensor shared = tape.conditioning("modulation", linear(tape, activate(tape, time), 6 * width));

  const bool reads_text = !config.is_null("cross_attention_dim");
  const bool projects = config.has("caption_channels");
  if (!reads_text) reject_context(tape.request());
  if (reads_text && projects) require_width(config, "cross_attention_dim", 1152, width);
  const double text_width = config.size(projects ? "caption_channels" : "cross_attention_dim", 1152);
  Tensor text = reads_text ? tape.context(read_context(tape.request(), 300), text_width) : tape.input(1, text_width);
  if (projects) text = mlp(tape, text, width, width);
  tape.conditioning("text", text);

  const int blocks = config.count("num_layers", 28);
  for (int i = 0; i < blocks; ++i) {
    const std::string path = fmt::format("transformer_blocks.{}", i);
    tape.cut({x}, Boundary::block, path, "attn");
    const Tensor vectors = table_modulation(tape, shared, 3, width);
    const Tensor branch = attention_module(tape, attention, modulate(tape, norm_unit(tape, x, norm), vectors));
    x = add_gated(tape, x, dropout(tape, branch, feed.dropout), vectors);
    if (reads_text) x = add(tape, x, dropout(tape, attention_module(tape, cross_attention, x, text), feed.dropout));
    tape.cut({x}, Boundary::continuation, path, "ff");
    x = add_modulated_feed_forward(tape, feed, x, norm, table_modulation(tape, shared, 3, width));
  }

  tape.cut({x}, Boundary::outside_blocks, "norm_out");
  const Tensor vectors = table_modulation(tape, time, 2, width);
  x = modulate(tape, norm_unit(tape, x, Norm::layer_bare), vectors);
  return with_sample(tape.finish(copy(tape, linear(tape, x, patch * patch * out_channels))), sample,
                     reads_text ? text.rows : 0);
}

}  // namespace bubblesim::models
