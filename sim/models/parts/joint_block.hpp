#pragma once

#include <string>

#include "sim/models/parts/blocks.hpp"

/// The blocks of SD3, FLUX and their successors, in which image and text have weights of their own and attend together.
namespace bubblesim::models {

struct Streams {
  Tensor image, text;
};

struct JointBlock {
  Attention attention;
  FeedForward feed_forward;
  bool second_attention = false;   ///< Of the image alone, as in SD3.5 Medium.
  bool ends_text = false;          ///< The text is attended to and then dropped.
  bool complex_rotation = false;   ///< In place of the attention's own rotation.
  bool shared_vectors = false;     ///< The block is given its shifts, scales and gates in place of the time embedding.
  bool vectors_per_token = false;  ///< The image's are chosen token by token from those of two time steps.
  bool rejoins_streams = false;    ///< A single block's attention makes its own copy of its input.
};

/// The pipelines of FLUX and Qwen-Image pack each 2 × 2 pixels of the latent into one token before the model sees them.
constexpr int pipeline_packing = 2;

/// Two layers: the attention and the feed-forwards. Each makes the shifts, scales and gates that it uses.
/// A second row of `time` is the step of the tokens that hold a given image, and does not reach the text.
Streams joint_block(Tape& tape, const std::string& path, const JointBlock& block, Streams x, const Tensor& time);

/// Attention and feed-forward run side by side on both streams and into one projection, so the block is one layer.
Streams single_block(Tape& tape, const std::string& path, const JointBlock& block, const Streams& streams,
                     const Tensor& time);

/// The embedding of the time step plus that of the pooled text.
Tensor embed_step_and_pooled_text(Tape& tape, double pooled_width, double width);

}  // namespace bubblesim::models
