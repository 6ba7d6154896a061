#include "sim/models/parts/k_unet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace bubblesim::models {
namespace {

constexpr double k_group_size = 32;
constexpr double k_filter_taps = 16;

Tensor modulated_group_norm(Tape& tape, const UNetStyle& style, const Tensor& x, const std::string& unit) {
  tape.unit("modulation");
  const Tensor vectors = linear(tape, style.time, 2 * x.width);
  tape.unit(unit);
  return modulate(tape, group_norm(tape, x, x.width / k_group_size, false), vectors);
}

/// The layer must be open already.
Image k_resnet(Tape& tape, const UNetStyle& style, const Image& x, double inner_channels, double channels) {
  Tensor y = modulated_group_norm(tape, style, x.tensor, "first norm");
  tape.unit("first activation");
  y = activate(tape, y, style.activation);
  tape.unit("first convolution");
  y = modulated_group_norm(tape, style, convolve(tape, x.with(y), inner_channels).tensor, "second norm");
  tape.unit("second activation");
  y = dropout(tape, activate(tape, y, style.activation), style.dropout);
  y = convolve(tape, x.with(y), channels).tensor;
  const Image shortcut = x.channels() == channels ? x : convolve(tape, x, channels, {.kernel = 1, .bias = false});
  return x.with(copy(tape, add(tape, y, shortcut.tensor)));
}

Image k_attention(Tape& tape, const UNetStyle& style, const std::string& path, const Image& x, double head_width,
                  bool self) {
  tape.cut({x.tensor}, Boundary::block, path);
  Attention attention{.heads = std::floor(x.channels() / head_width), .head_width = head_width, .bias = true};
  Tensor y = x.tensor;
  const auto add_attended = [&](const std::optional<Tensor>& context) {
    const Tensor normed = copy(tape, modulated_group_norm(tape, style, y, attention.prefix + "norm"));
    y = add(tape, y, copy(tape, dropout(tape, attention_module(tape, attention, normed, context), style.dropout)));
  };
  if (self) add_attended(std::nullopt);
  attention.prefix = "cross ";
  add_attended(style.context ? std::optional(norm_unit(tape, *style.context, Norm::layer, "text ")) : std::nullopt);
  return x.with(y);
}

/// Diffusers builds the filter anew as a dense convolution at every call, and autograd saves it with the input.
Image k_resample(Tape& tape, const std::string& path, const Image& x, double factor) {
  tape.cut({x.tensor}, Boundary::block, path);
  tape.unit("filter");
  const Image padded = resized(tape, x, x.height + 2, x.width + 2);
  Image y{.height = x.height * factor, .width = x.width * factor};
  const Tensor like = x.tensor.shaped(y.height * y.width, x.channels());
  const double rows = factor < 1 ? like.rows : padded.tensor.rows;
  const double depth = k_filter_taps * x.channels();
  const double filter_bytes = depth * x.channels() * tape.element_bytes();
  y.tensor = tape.record({.kind = OpKind::convolution,
                          .flops = 2 * rows * depth * x.channels(),
                          .activation_bytes = padded.tensor.bytes() + like.bytes(),
                          .weight_bytes = filter_bytes,
                          .rows = rows,
                          .depth = depth,
                          .columns = x.channels()},
                         {padded.tensor}, like);
  tape.layer().spatial = {.convolutions = 1, .border_bytes = x.tensor.bytes() / x.height};
  if (y.tensor.gradient) {
    tape.save(x.tensor);
    tape.save(padded.tensor);
    tape.save_extra(filter_bytes);
  }
  return y;
}

}  // namespace

bool has_k_blocks(Config& config) {
  const std::vector<std::string> types = config.words("down_block_types", {});
  return !types.empty() && types.front().starts_with('K');
}

UNet read_k_unet(Config& config, const WorkloadRequest& request) {
  UNet unet = read_unet(config, request,
                        {.down_types = {{"KDownBlock2D", {}}, {"KCrossAttnDownBlock2D", {Mixer::attention}}},
                         .up_types = {{"KUpBlock2D", {}}, {"KCrossAttnUpBlock2D", {Mixer::attention}}},
                         .channels = {320, 640, 1280, 1280}});
  read_resnet_options(config, unet);
  if (!config.is_null("mid_block_type")) config.fail("mid_block_type", "K blocks are modelled without one; give null");
  if (config.is_null("norm_num_groups")) unet.style.groups = 0;

  const std::size_t levels = unet.down.size();
  const std::vector<double> head_widths = config.size_per_block("attention_head_dim", levels, {8});
  for (std::size_t i = 0; i < levels; ++i) {
    require_multiple(config, "block_out_channels", unet.down[i].channels, k_group_size, "the size of a group");
    set_head_width(config, unet.down[i], head_widths[i]);
    // The last attention on the way up already has the channels of the next level.
    UNetBlock narrowest = unet.up[i];
    narrowest.channels = std::min(narrowest.channels, unet.up[std::min(i + 1, levels - 1)].channels);
    set_head_width(config, narrowest, head_widths[i]);
    unet.up[i].head_width = head_widths[i];
    --unet.up[i].resnets;
  }
  // K blocks are not given these.
  config.ignore({"num_attention_heads", "only_cross_attention", "resnet_skip_time_act", "upcast_attention",
                 "transformer_layers_per_block", "reverse_transformer_layers_per_block", "use_linear_projection"});
  return unet;
}

Outcome<Workload> finish_k_unet(Config& config, Tape& tape, const UNet& unet, const Image& latent) {
  const UNetStyle& style = unet.style;
  const std::size_t levels = unet.down.size();
  Image x = convolve(tape, latent, unet.down.front().channels, {.kernel = unet.in_kernel});

  std::vector<std::optional<Tensor>> skips;
  for (std::size_t level = 0; level < levels; ++level) {
    const UNetBlock& block = unet.down[level];
    const bool innermost = level + 1 == levels;
    const bool attends = block.type.mixer == Mixer::attention;
    const std::string path = fmt::format("down_blocks.{}", level);
    for (int i = 0; i < block.resnets; ++i) {
      tape.cut({x.tensor}, Boundary::block, fmt::format("{}.resnets.{}", path, i));
      x = k_resnet(tape, style, x, block.channels, block.channels);
      if (attends)
        x = k_attention(tape, style, fmt::format("{}.attentions.{}", path, i), x, block.head_width, innermost);
    }
    skips.push_back(innermost && attends ? std::nullopt : std::optional(x.tensor));
    if (innermost) break;
    if (std::fmod(x.height, 2) != 0 || std::fmod(x.width, 2) != 0) reject_latent(unet);
    x = k_resample(tape, path + ".downsamplers.0", x, 0.5);
  }

  for (std::size_t level = 0; level < levels; ++level) {
    const UNetBlock& block = unet.up[level];
    const bool attends = block.type.mixer == Mixer::attention;
    const double next_channels = unet.up[std::min(level + 1, levels - 1)].channels;
    const std::optional<Tensor>& skip = skips[levels - 1 - level];
    // This is how diffusers recognises the innermost block, which has self-attention and no skip.
    const bool innermost = attends && block.channels == next_channels && block.channels == style.time.width;
    if (innermost == skip.has_value()) {
      config.fail("block_out_channels",
                  "with K blocks, the last two levels alone must be as wide as the time embedding; change the widths");
    }
    const std::string path = fmt::format("up_blocks.{}", level);
    for (int i = 0; i < block.resnets; ++i) {
      tape.cut({x.tensor}, Boundary::block, fmt::format("{}.resnets.{}", path, i));
      if (i == 0 && skip) x.tensor = concat_columns(tape, x.tensor, tape.skip(*skip));
      const double channels = i + 1 == block.resnets ? next_channels : block.channels;
      x = k_resnet(tape, style, x, attends ? block.channels : channels, channels);
      if (attends)
        x = k_attention(tape, style, fmt::format("{}.attentions.{}", path, i), x, block.head_width, innermost);
    }
    if (level + 1 < levels) x = k_resample(tape, path + ".upsamplers.0", x, 2);
  }
  return finish_with_convolution(tape, unet, x);
}

}  // namespace bubblesim::models
