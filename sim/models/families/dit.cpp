#include <fmt/core.h>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/blocks.hpp"

namespace bubblesim::models {
namespace {

constexpr int first_dit_block = 1;  ///< Its layer.

/// The published configs name the general Transformer2DModel, and have its keys too.
void check_dit_keys(Config& config) {
  config.one_of("norm_type", {"ada_norm_zero"});
  config.one_of("attention_type", {"default"});
  for (const char* key : {"num_vector_embeds", "cross_attention_dim", "caption_channels"}) config.one_of(key, {""});
  for (const char* key : {"only_cross_attention", "double_self_attention", "use_additional_conditions"}) {
    config.require_off(key);
  }
  config.ignore({"norm_num_groups", "norm_eps", "interpolation_scale", "use_linear_projection"});
}

/// The head embeds the step and the class once more, with the first block's weights.
Tensor embed_as_first_block(Tape& tape, const Tensor& label, double classes, double width) {
  tape.unit("embeddings");
  const Linear tied{.tied_to = first_dit_block};
  const Tensor step =
      linear(tape, activate(tape, linear(tape, sinusoids(tape, step_frequencies), width, tied)), width, tied);
  tape.layer().tied_parameters += classes * width;
  return add(tape, step, pointwise(tape, {label}, step));
}

}  // namespace

Outcome<Workload> build_dit(Config& config, Tape& tape) {
  check_dit_keys(config);
  reject_context(tape.request());
  const Attention attention{.heads = config.size("num_attention_heads", 16),
                            .head_width = config.size("attention_head_dim", 72),
                            .bias = config.flag("attention_bias", true),
                            .float_softmax = config.flag("upcast_attention", false)};
  const double width = attention.heads * attention.head_width;
  const Norm norm = config.flag("norm_elementwise_affine", false) ? Norm::layer : Norm::layer_bare;
  FeedForward feed = read_feed_forward(config, "gelu-approximate", 4 * width);
  feed.dropout = read_dropout(config, "dropout");
  const double patch = config.size("patch_size", 2);
  const double channels = config.size("in_channels", 4);
  const double out_channels = read_out_channels(config, channels, channels);
  const double classes = config.size("num_embeds_ada_norm", 1000) + 1;  // One more stands for no class.

  SampleRules rules = image_rules("sample_size", 32, patch);
  if (channels <= 3) rules.compression.space = 1;  // It works on pixels.
  rules.usual_channels = channels <= 4;
  const Sample sample = read_sample(config, tape.request(), rules);
  if (sample.latent.height != sample.latent.width) {
    throw InputError(size_place(config, tape.request(), "sample_size"), "DiT makes only square images; give one side");
  }
  Tensor x = scatter_rows(tape, copy(tape, embed_patches(tape, "pos_embed", sample.latent, channels, patch, width)));
  const Tensor label = tape.conditioning("time and class", tape.input(1, 2, index_bytes)).shaped(1, 1);

  // In diffusers every block has its own embeddings of the step and the class.
  const int blocks = config.count("num_layers", 28);
  for (int i = 0; i < blocks; ++i) {
    const std::string path = fmt::format("transformer_blocks.{}", i);
    tape.cut({x}, Boundary::block, path, "attn");
    tape.unit("embeddings");
    const Tensor step = embed_step(tape, width);
    const Tensor vectors = modulation(tape, add(tape, step, embedding(tape, label, classes, width)), 6, width);
    const Tensor normed = modulate(tape, norm_unit(tape, x, Norm::layer_bare), vectors);
    x = add_gated(tape, x, dropout(tape, attention_module(tape, attention, normed), feed.dropout), vectors);
    // The feed-forward's half of the vectors crosses a cut, so it is a tensor of its own.
    const Tensor half = vectors.shaped(1, 3 * width);
    const Tensor rest = pointwise(tape, {half}, half, {.kernels = 0});
    tape.cut({x, rest}, Boundary::continuation, path, "ff");
    x = add_modulated_feed_forward(tape, feed, x, norm, rest);
  }

  tape.cut({x}, Boundary::outside_blocks, "norm_out");
  const Tensor vectors = modulation(tape, embed_as_first_block(tape, label, classes, width), 2, width);
  x = modulate(tape, norm_unit(tape, x, Norm::layer_bare), vectors);
  return with_sample(tape.finish(copy(tape, linear(tape, x, sample.patch * out_channels))), sample, 0);
}

}  // namespace bubblesim::models
