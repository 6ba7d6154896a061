#include <fmt/core.h>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/blocks.hpp"

namespace bubblesim::models {
namespace {

/// The patches, then a token for the time step, and one for the class or several for the text.
Tensor embed_uvit_tokens(Config& config, Tape& tape, const Tensor& patches) {
  const double width = patches.width;
  Tensor step = sinusoids(tape, width);
  if (config.flag("mlp_time_embed", false)) step = mlp(tape, step, 4 * width, width);
  Tensor x = concat_rows(tape, patches, step);

  const double classes = config.number("num_classes", -1, -1, max_model_dimension);
  if (classes >= 1) {
    x = concat_rows(tape, x, embedding(tape, tape.input(1, 1, index_bytes), static_cast<int>(classes), width));
  }
  if (config.word("name") == "uvit_t2i" || config.has("clip_dim") || config.has("num_clip_token")) {
    const double tokens = read_context(tape.request(), config.size("num_clip_token", 77));
    x = concat_rows(tape, x, linear(tape, tape.context(tokens, config.size("clip_dim", 768)), width));
  } else {
    reject_context(tape.request());
  }
  return add_weights(tape, x, x.elements());  // A learned position for every token.
}

}  // namespace

Outcome<Workload> build_uvit(Config& config, Tape& tape) {
  const double width = config.size("embed_dim", 768);
  const double heads = config.size("num_heads", 12);
  require_multiple(config, "embed_dim", width, heads, "num_heads");
  const Attention attention{
      .heads = heads, .head_width = width / heads, .bias = config.flag("qkv_bias", false), .packed = true};
  const FeedForward feed{.inner_width = read_inner_width(config, width)};
  const double patch = config.size("patch_size", 16);
  const double channels = config.size("in_chans", 3);
  const bool has_skips = config.flag("skip", true);
  const int half = config.count("depth", 12) / 2;
  config.ignore({"qk_scale", "use_checkpoint"});

  const Latent latent = read_latent(config, tape.request(), "img_size", 224, patch);
  const Tensor patches = embed_patches(tape, "patch_embed", latent, channels, patch, width);
  Tensor x = scatter_rows(tape, embed_uvit_tokens(config, tape, patches));

  const auto block = [&](const std::string& path, const std::optional<Tensor>& skip) {
    tape.cut({x}, Boundary::block, path, "attn");
    if (skip) x = merge_skip(tape, x, *skip, Norm::none);
    x = add(tape, x, attention_module(tape, attention, norm_unit(tape, x, Norm::layer)));
    tape.cut({x}, Boundary::continuation, path, "ff");
    x = add(tape, x, feed_forward(tape, feed, norm_unit(tape, x, Norm::layer)));
  };
  std::vector<Tensor> skips;
  for (int i = 0; i < half; ++i) {
    block(fmt::format("in_blocks.{}", i), std::nullopt);
    skips.push_back(x);
  }
  block("mid_block", std::nullopt);
  for (int i = 0; i < half; ++i) {
    block(fmt::format("out_blocks.{}", i), has_skips ? std::optional(skips[half - 1 - i]) : std::nullopt);
  }

  tape.cut({x}, Boundary::outside_blocks, "norm");
  x = norm_unit(tape, x, Norm::layer);
  tape.unit("projection");
  x = linear(tape, x, patch * patch * channels);
  Image image{.height = static_cast<double>(latent.height), .width = static_cast<double>(latent.width)};
  image.tensor = pointwise(tape, {x}, {image.height * image.width, channels, x.element_bytes});
  return tape.finish(config.flag("conv", true) ? convolve(tape, image, channels).tensor : image.tensor);
}

}  // namespace bubblesim::models
