#pragma once

#include "sim/models/parts/attention.hpp"
#include "sim/models/parts/products.hpp"

/// The two modules by which Sana's work grows only in proportion to its tokens (Xie et al., arXiv 2410.10629).
namespace bubblesim::models {

/// relu(Q) (relu(K)ᵀ V), normalised, in 32 bits. It has no scores, so `--attention` does not change it.
Tensor linear_attention(Tape& tape, const Attention& attention, const Projections& heads);

/// A gated feed-forward of 1 × 1 convolutions around a depthwise 3 × 3 one, back to the width of `x`. The tokens form
/// an image of `height` rows. A tensor-parallel group splits the inner channels.
Tensor convolutional_feed_forward(Tape& tape, const Tensor& x, double inner_width, double height);

}  // namespace bubblesim::models
