#include "sim/models/parts/unet.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace bubblesim::models {
namespace {

/// Every level halves the latent, so more than this cannot be of use.
constexpr std::size_t max_unet_levels = 32;

std::vector<BlockType> read_block_types(Config& config, const std::string& key,
                                        const std::vector<Named<BlockType>>& known,
                                        const std::vector<std::string>& fallback, std::size_t levels) {
  const std::vector<std::string> names = config.words(key, fallback);
  if (names.size() != levels) {
    config.fail(key,
                fmt::format("has {} blocks, but block_out_channels has {}; make them as long", names.size(), levels));
  }
  std::vector<BlockType> types;
  for (const std::string& name : names) {
    constexpr std::string_view old_prefix = "UNetRes";
    types.push_back(
        config.row_for(key, known, name.substr(name.starts_with(old_prefix) ? old_prefix.size() : 0)).value);
  }
  return types;
}

void set_depths(const Config& config, const std::string& key, UNetBlock& block, const std::vector<int>& depths,
                int stacks) {
  if (block.type.mixer == Mixer::transformer && depths.size() > 1 && static_cast<int>(depths.size()) < stacks) {
    config.fail(key, fmt::format("an inner list has {} depths for a block of {} attention modules; give one for each",
                                 depths.size(), stacks));
  }
  block.depths = depths;
}

Image mix(Tape& tape, const UNetStyle& style, const UNetBlock& block, const std::string& path, int index,
          const Image& x) {
  if (block.type.mixer == Mixer::none) return x;
  const std::string module = fmt::format("{}.attentions.{}", path, index);
  if (block.type.mixer == Mixer::attention) {
    return attention_block(tape, module, x, block.head_width, block.attention_groups);
  }
  return transformer_stack(tape, style, module, x,
                           {.depth = block.depths[block.depths.size() > 1 ? index : 0],
                            .heads = block.heads,
                            .only_cross_attention = block.only_cross_attention});
}

Image block_resnet(Tape& tape, const UNetStyle& style, const UNetBlock& block, const std::string& module,
                   const Image& x, Resnet options = {}) {
  options.channels = block.channels;
  options.activates_time = block.activates_time;
  return resnet(tape, style, module, x, options);
}

Image downsample(Tape& tape, const UNet& unet, const UNetBlock& block, const std::string& module, const Image& x) {
  const bool rounds_down = block.type.resnet_sampler || unet.downsample_padding == 0;
  if (rounds_down && std::min(x.height, x.width) < 2) reject_latent(unet);
  if (block.type.resnet_sampler) return block_resnet(tape, unet.style, block, module, x, {.resize = Resize::halve});
  tape.cut({x.tensor}, Boundary::block, module);
  if (unet.downsample_padding > 0) {
    return convolve(tape, x, block.channels, {.stride = 2, .padding = 2 * unet.downsample_padding});
  }
  return convolve(tape, resized(tape, x, x.height + 1, x.width + 1), block.channels, {.stride = 2, .padding = 0});
}

Image upsample(Tape& tape, const UNet& unet, const UNetBlock& block, const std::string& module, const Image& x,
               const Image& skip) {
  const bool doubles = !unet.any_size || block.type.resnet_sampler || block.type.mixer == Mixer::attention;
  if (doubles && (skip.height != 2 * x.height || skip.width != 2 * x.width)) reject_latent(unet);
  if (block.type.resnet_sampler) return block_resnet(tape, unet.style, block, module, x, {.resize = Resize::twice});
  tape.cut({x.tensor}, Boundary::block, module);
  tape.unit("interpolation");
  return convolve(tape, resized(tape, x, skip.height, skip.width), block.channels);
}

}  // namespace

UNet read_unet(Config& config, const WorkloadRequest& request, const UNetDefaults& defaults) {
  const std::vector<double> channels = config.sizes("block_out_channels", defaults.channels);
  const std::size_t levels = channels.size();
  if (levels > max_unet_levels) {
    config.fail("block_out_channels", fmt::format("over the limit of {} levels; give fewer", max_unet_levels));
  }
  const auto down = read_block_types(config, "down_block_types", defaults.down_types, defaults.down, levels);
  const auto up = read_block_types(config, "up_block_types", defaults.up_types, defaults.up, levels);
  const std::vector<double> resnets = config.size_per_block("layers_per_block", levels, {2});

  UNet unet{.out_channels = config.size("out_channels", defaults.out_channels),
            .size_place = size_place(config, request, "sample_size")};
  for (std::size_t i = 0; i < levels; ++i) {
    const std::size_t mirror = levels - 1 - i;
    unet.down.push_back({.type = down[i], .channels = channels[i], .resnets = static_cast<int>(resnets[i])});
    unet.up.push_back({.type = up[i], .channels = channels[mirror], .resnets = static_cast<int>(resnets[mirror]) + 1});
    unet.down.back().resamples = unet.up.back().resamples = i + 1 < levels;
  }
  return unet;
}

double read_context_width(Config& config, const UNet& unet, double fallback) {
  const std::vector<double> widths = config.size_per_block("cross_attention_dim", unet.down.size(), {fallback});
  if (std::adjacent_find(widths.begin(), widths.end(), std::not_equal_to()) != widths.end()) {
    config.fail("cross_attention_dim", "all blocks read one context, so different widths are not modelled; give one");
  }
  return widths.front();
}

Activation read_unet_activation(Config& config, const std::string& key) {
  return config.one_of(key, {"silu", "swish", "mish", "gelu", "relu"}) == "relu" ? Activation::relu
                                                                                 : Activation::smooth;
}

void read_resnet_options(Config& config, UNet& unet) {
  UNetStyle& style = unet.style;
  style.groups = config.size("norm_num_groups", 32);
  style.activation = read_unet_activation(config, "act_fn");
  style.scale_shift = config.one_of("resnet_time_scale_shift", {"default", "scale_shift"}) == "scale_shift";
  style.dropout = read_dropout(config, "dropout");
  unet.downsample_padding = config.count("downsample_padding", 1, 0);
  if (unet.downsample_padding > 1) config.fail("downsample_padding", "more than 1 is not modelled; give 0 or 1");
  for (std::vector<UNetBlock>* blocks : {&unet.down, &unet.up}) {
    for (UNetBlock& block : *blocks) {
      require_multiple(config, "block_out_channels", block.channels, style.groups, "norm_num_groups");
      block.attention_groups = style.groups;
    }
  }
  config.ignore({"center_input_sample", "flip_sin_to_cos", "freq_shift", "mid_block_scale_factor", "norm_eps"});
}

void read_transformers(Config& config, UNet& unet, const std::string& heads_key, const std::vector<double>& heads,
                       bool may_reverse) {
  const std::size_t levels = unet.down.size();
  const std::string key = "transformer_layers_per_block";
  const std::string reverse_key = may_reverse && config.has("reverse_" + key) ? "reverse_" + key : key;
  const auto depths = config.counts_per_block(key, levels, 1);
  auto up_depths = config.counts_per_block(reverse_key, levels, 1);
  if (reverse_key == key) std::ranges::reverse(up_depths);

  const auto set_heads = [&](UNetBlock& block, double count) {
    if (block.type.mixer == Mixer::transformer && count > block.channels) {
      config.fail(heads_key, fmt::format("{} heads are too many for {} channels; give fewer", count, block.channels));
    }
    block.heads = count;
  };
  for (std::size_t i = 0; i < levels; ++i) {
    set_depths(config, key, unet.down[i], depths[i], unet.down[i].resnets);
    set_depths(config, reverse_key, unet.up[i], up_depths[i], unet.up[i].resnets);
    set_heads(unet.down[i], heads[i]);
    set_heads(unet.up[i], heads[levels - 1 - i]);
  }
  if (unet.middle) {
    unet.middle->depths = {depths.back().front()};
    set_heads(*unet.middle, heads.back());
  }
}

void read_inner_blocks(Config& config, UNet& unet) {
  const int pairs = config.count("inner_block_pairs", 0, 0);
  const UNetBlock last = unet.down.back();
  unet.down.insert(unet.down.end(), pairs, {.channels = last.channels, .resnets = last.resnets, .skips_input = true});
  unet.up.insert(unet.up.begin(), pairs, {.channels = last.channels, .resnets = last.resnets + 1});
}

void set_head_width(const Config& config, UNetBlock& block, double head_width) {
  if (block.type.mixer == Mixer::attention && head_width > block.channels) {
    config.fail("attention_head_dim", fmt::format("a head of {} is wider than the {} channels; make it narrower",
                                                  head_width, block.channels));
  }
  block.head_width = head_width;
}

Image start_unet(Tape& tape, const Latent& latent, double channels, double frames) {
  if (tape.tp() > 1) tape.refuse("tensor parallelism is not modelled for UNets, whose convolutions it does not split");
  Image image{.height = static_cast<double>(latent.height), .width = static_cast<double>(latent.width)};
  image.tensor = tape.start(Family::unet, "conv_in", frames * image.height * image.width, channels);
  tape.unit("embeddings");
  return image;
}

Outcome<Workload> finish_unet(Tape& tape, const UNet& unet, const Image& latent) {
  const UNetStyle& style = unet.style;
  Image x = convolve(tape, latent, unet.down.front().channels, {.kernel = unet.in_kernel});
  std::vector<Image> skips = {x};

  for (std::size_t level = 0; level < unet.down.size(); ++level) {
    const UNetBlock& block = unet.down[level];
    const std::string path = fmt::format("down_blocks.{}", level);
    for (int i = 0; i < block.resnets; ++i) {
      const Image input = x;
      x = block_resnet(tape, style, block, fmt::format("{}.resnets.{}", path, i), input);
      if (i == 0 && block.skips_input) skips.push_back(input.with(tape.as_own_output(input.tensor)));
      x = skips.emplace_back(mix(tape, style, block, path, i, x));
    }
    if (block.resamples) x = skips.emplace_back(downsample(tape, unet, block, path + ".downsamplers.0", x));
  }

  for (int i = 0; unet.middle && i < unet.middle->resnets; ++i) {
    if (i > 0) x = mix(tape, style, *unet.middle, "mid_block", i - 1, x);
    x = block_resnet(tape, style, *unet.middle, fmt::format("mid_block.resnets.{}", i), x);
  }

  for (std::size_t level = 0; level < unet.up.size(); ++level) {
    const UNetBlock& block = unet.up[level];
    const std::string path = fmt::format("up_blocks.{}", level);
    for (int i = 0; i < block.resnets; ++i) {
      x = block_resnet(tape, style, block, fmt::format("{}.resnets.{}", path, i), x, {.skip = skips.back().tensor});
      skips.pop_back();
      x = mix(tape, style, block, path, i, x);
    }
    if (block.resamples) x = upsample(tape, unet, block, path + ".upsamplers.0", x, skips.back());
  }

  return finish_with_convolution(tape, unet, x);
}

void reject_latent(const UNet& unet) {
  const auto halvings = std::ranges::count(unet.down, true, &UNetBlock::resamples);
  throw InputError(unet.size_place, fmt::format("this UNet cannot halve the latent {} times and return to its size; "
                                                "make each side of the latent a multiple of {}",
                                                halvings, std::int64_t{1} << halvings));
}

Outcome<Workload> finish_with_convolution(Tape& tape, const UNet& unet, Image x) {
  const UNetStyle& style = unet.style;
  tape.cut({x.tensor}, Boundary::outside_blocks, style.groups > 0 ? "conv_norm_out" : "conv_out");
  if (style.groups > 0) {
    tape.unit("norm");
    x.tensor = group_norm(tape, x.tensor, style.groups * x.frames());
    tape.unit("activation");
    x.tensor = activate(tape, x.tensor, style.activation);
  }
  return tape.finish(convolve(tape, x, unet.out_channels, {.kernel = unet.out_kernel}).tensor);
}

}  // namespace bubblesim::models
