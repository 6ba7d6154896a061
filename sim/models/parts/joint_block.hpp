#pragma once

#include <string>

#include "sim/models/parts/blocks.hpp"

/// The blocks of SD3 and FLUX, in which image and text have weights of their own and attend together.
namespace bubblesim::models {

struct Streams {
  Tensor image, text;
};

struct JointBlock {
  Attention attention;
  bool second_attention = false;  ///< Of the image alone, as in SD3.5 Medium.
  bool ends_text = false;         ///< The text is attended to and then dropped.
};

/// Two layers: the attention and the feed-forwards. Each makes the shifts, scales and gates that it uses.
Streams joint_block(Tape& tape, const std::string& path, const JointBlock& block, Streams x, const Tensor& time);

/// The embedding of the time step plus that of the pooled text.
Tensor embed_step_and_pooled_text(Tape& tape, double pooled_width, double width);

}  // namespace bubblesim::models
