#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/models/parts/blocks.hpp"

/// The modules of diffusers' UNets. Those that take a `path` start a block of layers under that name.
namespace bubblesim::models {

/// What is the same in every module of a UNet.
struct UNetStyle {
  Tensor time;
  std::optional<Tensor> context;
  double groups = 32;
  Activation activation = Activation::smooth;
  bool scale_shift = false;  ///< The time embedding modulates the second norm, and is not added before it.
  bool dropout = false;
  bool linear_projection = false;
  bool float_softmax = false;
  bool video = false;  ///< Every resnet and transformer block is followed by one over time.
};

enum class Resize : std::uint8_t { none, halve, twice };

struct Resnet {
  double channels = 0;
  std::optional<Tensor> skip;  ///< Joined to the input.
  Resize resize = Resize::none;
  bool activates_time = true;
};

Image resnet(Tape& tape, const UNetStyle& style, const std::string& path, const Image& input, const Resnet& options);

/// A stack of `depth` blocks of self-attention, cross-attention and feed-forward, with a residual around it.
struct TransformerStack {
  int depth = 1;
  double heads = 1;
  bool only_cross_attention = false;
};

Image transformer_stack(Tape& tape, const UNetStyle& style, const std::string& path, const Image& x,
                        const TransformerStack& stack);

/// Self-attention alone, after a norm of `groups` unless that is 0.
Image attention_block(Tape& tape, const std::string& path, const Image& x, double head_width, double groups);

/// Nearest-neighbour interpolation, or average pooling.
Image resized(Tape& tape, const Image& x, double height, double width);

}  // namespace bubblesim::models
