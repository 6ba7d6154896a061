#include <fmt/core.h>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/blocks.hpp"

namespace bubblesim::models {
namespace {

double read_uvit_text_tokens(Config& config, const WorkloadRequest& request) {
  if (config.word("name") == "uvit_t2i" || config.has("clip_dim") || config.has("num_clip_token")) {
    return read_context(request, config.size("num_clip_token", 77));
  }
  reject_context(request);
  return 0;
}

/// The patches, then a token for the time step, and one for the class or several for the text.
Tensor embed_uvit_tokens(Config& config, Tape& tape, const Tensor& patches, double text_tokens) {
  const double width = patches.width;
  Tensor step = sinusoids(tape, width);
  if (config.flag("mlp_time_embed", false)) step = mlp(tape, step, 4 * width, width);
  Tensor x = concat_rows(tape, patches, step);

  const double classes = config.number("num_classes", -1, -1, max_model_dimension);
  if (classes >= 1) {
    x = concat_rows(tape, x, embedding(tape, tape.input(1, 1, index_bytes), static_cast<int>(classes), width));
  }
  if (text_tokens > 0) {
    x = concat_rows(tape, x, linear(tape, tape.context(text_tokens, config.size("clip_dim", 768)), width));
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

  SampleRules rules = image_rules("img_size", 224, patch);
  if (channels <= 3) rules.compression.space = 1;  // It works on pixels.
  rules.usual_channels = channels <= 4;
  const Sample sample = read_sample(config, tape.request(), rules);
  const Latent& latent = sample.latent;
  const Tensor patches = embed_patches(tape, "patch_embed", latent, channels, patch, width);
  const double text_tokens = read_uvit_text_tokens(config, tape.request());
  Tensor x = scatter_rows(tape, embed_uvit_tokens(config, tape, patches, text_tokens));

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
  if (config.flag("conv", true)) image = convolve(tape, image, channels);
  return with_sample(tape.finish(image.tensor), sample, text_tokens);
}

}  // namespace bubblesim::models
