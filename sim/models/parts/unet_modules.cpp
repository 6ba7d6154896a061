#include "sim/models/parts/unet_modules.hpp"

#include <fmt/core.h>

#include <cmath>

namespace bubblesim::models {
namespace {

Image resized(Tape& tape, const Image& x, Resize resize) {
  if (resize == Resize::none) return x;
  const double factor = resize == Resize::twice ? 2 : 0.5;
  const Image y = resized(tape, x, std::floor(x.height * factor), std::floor(x.width * factor));
  if (resize == Resize::halve && y.tensor.gradient) tape.save(x.tensor);
  return y;
}

/// Two convolutions, over space or over time, with the time embedding between them and a shortcut around them.
Image resnet_branches(Tape& tape, const UNetStyle& style, Image x, const Resnet& options, bool over_time) {
  const double groups = style.groups * (over_time ? 1 : x.frames());
  const Convolution convolution{.over_time = over_time};

  tape.unit("first norm");
  Tensor y = group_norm(tape, x.tensor, groups);
  tape.unit("first activation");
  const Image first = resized(tape, x.with(activate(tape, y, style.activation)), options.resize);
  x = resized(tape, x, options.resize);

  tape.unit("time projection");
  Tensor time = options.activates_time ? activate(tape, style.time, style.activation) : style.time;
  time = linear(tape, time, options.channels * (style.scale_shift ? 2 : 1));

  tape.unit("first convolution");
  y = convolve(tape, first, options.channels, convolution).tensor;
  if (!style.scale_shift) y = add(tape, y, time);
  tape.unit("second norm");
  y = group_norm(tape, y, groups);
  if (style.scale_shift) y = modulate(tape, y, time);
  tape.unit("second activation");
  y = dropout(tape, activate(tape, y, style.activation), style.dropout);

  tape.unit("second convolution");
  y = convolve(tape, x.with(y), options.channels, convolution).tensor;
  if (x.channels() != options.channels) x = convolve(tape, x, options.channels, {.kernel = 1});
  y = add(tape, y, x.tensor);
  // Diffusers divides by an output scale even where it is 1.
  return x.with(over_time || tape.fused() ? y : copy(tape, y));
}

/// α · spatial + (1 − α) · temporal, with a learned α, which is counted only if it is `own`.
Tensor blend(Tape& tape, const Tensor& spatial, const Tensor& temporal, bool own = true) {
  Tensor alpha = tape.input(1, 1);
  alpha.gradient = own ? tape.weights(1) : tape.trains_layer(tape.layer_index());
  const Tensor first = multiply(tape, spatial, alpha);
  return add(tape, first, multiply(tape, temporal, alpha));
}

/// x + attention(norm(x)), within `context` if there is one.
Tensor add_attention(Tape& tape, Attention attention, const std::string& prefix, const Tensor& x,
                     const std::optional<Tensor>& context) {
  attention.prefix = prefix;
  Tensor y = attention_module(tape, attention, norm_unit(tape, x, Norm::layer, prefix), context);
  if (!tape.fused()) y = copy(tape, y);  // The division by an output scale.
  return add(tape, x, y);
}

Tensor add_geglu(Tape& tape, const Tensor& x, const std::string& prefix = "") {
  const FeedForward options{.inner_width = 4 * x.width, .gated = true, .prefix = prefix};
  return add(tape, x, feed_forward(tape, options, norm_unit(tape, x, Norm::layer, prefix)));
}

/// A block in which each pixel attends over the frames, blended with its input. `frame_embedding` is made on first use.
Tensor temporal_block(Tape& tape, const UNetStyle& style, const std::string& path, const Image& x, Attention attention,
                      std::optional<Tensor>& frame_embedding) {
  tape.cut({x.tensor}, Boundary::module, path, "attn");
  const int first_layer = tape.layer_index();
  const bool first_of_stack = !frame_embedding;
  if (!frame_embedding) {
    tape.unit("frame embedding");
    const Tensor positions = sinusoids(tape, x.channels(), x.frames());
    frame_embedding = tape.conditioning(path + ".frames", mlp(tape, positions, 4 * x.channels(), x.channels()));
  }
  attention.sequences = x.height * x.width;
  attention.over_space = false;
  tape.unit("input");
  Tensor y = add_geglu(tape, copy(tape, add(tape, x.tensor, *frame_embedding)), "input ");
  y = add_attention(tape, attention, "", y, std::nullopt);
  if (style.context) {
    const double tokens = style.context->rows / x.frames();
    attention.copies_context = tokens > 1;
    y = add_attention(tape, attention, "cross ", y,
                      style.context->shaped(attention.sequences * tokens, style.context->width));
  }
  tape.cut({y}, Boundary::continuation, path, "ff");
  y = copy(tape, add_geglu(tape, y));
  return blend(tape, tape.residual(x.tensor, first_layer), y, first_of_stack);
}

Tensor project_pixels(Tape& tape, const UNetStyle& style, const Image& x, double channels) {
  return style.linear_projection ? linear(tape, x.tensor, channels) : convolve(tape, x, channels, {.kernel = 1}).tensor;
}

}  // namespace

Image resized(Tape& tape, const Image& x, double height, double width) {
  return {pointwise(tape, {x.tensor}, x.tensor.shaped(x.frames() * height * width, x.channels())), height, width};
}

Image resnet(Tape& tape, const UNetStyle& style, const std::string& path, const Image& input, const Resnet& options) {
  tape.cut({input.tensor}, Boundary::block, path, style.video ? "spatial" : "");
  Image x = input;
  if (options.skip) x.tensor = concat_columns(tape, x.tensor, tape.skip(*options.skip));
  x = resnet_branches(tape, style, x, options, false);
  if (!style.video) return x;

  tape.cut({x.tensor}, Boundary::continuation, path, "temporal");
  const Image temporal = resnet_branches(tape, style, x, {.channels = options.channels}, true);
  return x.with(copy(tape, blend(tape, x.tensor, temporal.tensor)));
}

Image transformer_stack(Tape& tape, const UNetStyle& style, const std::string& path, const Image& x,
                        const TransformerStack& stack) {
  const Attention attention{.heads = stack.heads,
                            .head_width = std::floor(x.channels() / stack.heads),
                            .sequences = x.frames(),
                            .float_softmax = style.float_softmax};
  tape.cut({x.tensor}, Boundary::block, path, stack.depth > 0 ? "transformer_blocks.0.attn" : "");
  const int first_layer = tape.layer_index();
  tape.unit("group norm");
  Tensor y = group_norm(tape, x.tensor, style.groups * x.frames());
  if (style.linear_projection) y = copy(tape, y);
  tape.unit("input projection");
  y = project_pixels(tape, style, x.with(y), attention.heads * attention.head_width);
  if (!style.linear_projection) y = copy(tape, y);

  std::optional<Tensor> frame_embedding;
  for (int i = 0; i < stack.depth; ++i) {
    const std::string block = fmt::format("{}.transformer_blocks.{}", path, i);
    if (i > 0) tape.cut({y}, Boundary::module, block, "attn");
    y = add_attention(tape, attention, "", y, stack.only_cross_attention ? style.context : std::nullopt);
    y = add_attention(tape, attention, "cross ", y, style.context);
    tape.cut({y}, Boundary::continuation, block, "ff");
    y = add_geglu(tape, y);
    if (!style.video) continue;
    y = temporal_block(tape, style, fmt::format("{}.temporal_transformer_blocks.{}", path, i), x.with(y), attention,
                       frame_embedding);
  }

  if (!style.linear_projection) y = copy(tape, y);
  y = project_pixels(tape, style, x.with(y), x.channels());
  if (style.linear_projection) y = copy(tape, y);
  return x.with(add(tape, y, tape.residual(x.tensor, first_layer)));
}

Image attention_block(Tape& tape, const std::string& path, const Image& x, double head_width, double groups) {
  tape.cut({x.tensor}, Boundary::block, path);
  tape.unit("group norm");
  const Tensor normed = copy(tape, groups > 0 ? group_norm(tape, x.tensor, groups) : x.tensor);
  const Attention attention{
      .heads = std::floor(x.channels() / head_width), .head_width = head_width, .bias = true, .float_softmax = true};
  return x.with(copy(tape, add(tape, x.tensor, attention_module(tape, attention, normed))));
}

}  // namespace bubblesim::models
