#pragma once

#include <cstdint>
#include <vector>

#include "sim/models/precision.hpp"
#include "sim/models/tape.hpp"

/// Operations that are bound by memory bandwidth. Each saves what PyTorch's autograd saves for it. Where two inputs
/// differ in size, the result has the shape of the first. Under autocast it has the widest type of its inputs and
/// weights.
namespace bubblesim::models {

struct KernelCost {
  double extra_bytes = 0;  ///< Besides reading each input and writing the result once.
  int kernels = 1;
  double backward = 1;  ///< As a multiple of the forward.
};

/// An operation that saves nothing by itself.
Tensor pointwise(Tape& tape, const std::vector<Tensor>& inputs, const Tensor& like, const KernelCost& cost = {});

/// A change of layout, or arithmetic with a constant.
Tensor copy(Tape& tape, const Tensor& x);
/// No operation if `x` has such elements already.
Tensor cast(Tape& tape, const Tensor& x, double element_bytes);
/// What autocast does to the input of a product, and to that of a norm or softmax; without it, nothing. It keeps no
/// copy of an activation, so each call makes another.
Tensor autocast_down(Tape& tape, const Tensor& x);
Tensor autocast_up(Tape& tape, const Tensor& x);
Tensor add(Tape& tape, const Tensor& a, const Tensor& b);
/// Adds a learned table of `count` weights, of which a sample reads at most as many as `x` has.
Tensor add_weights(Tape& tape, const Tensor& x, double count);
/// Likewise for the bias of a product, which autocast casts with the product's weights.
Tensor add_bias(Tape& tape, const Tensor& x, double count);
Tensor multiply(Tape& tape, const Tensor& a, const Tensor& b);
Tensor concat_columns(Tape& tape, const Tensor& a, const Tensor& b);
Tensor concat_rows(Tape& tape, const Tensor& a, const Tensor& b);
/// Keeps a mask of one byte per element. No operation unless `active`.
Tensor dropout(Tape& tape, const Tensor& x, bool active);

enum class Activation : std::uint8_t {
  smooth,        ///< GELU, SiLU or Mish as one kernel, which saves its input.
  relu,          ///< Saves its result.
  gelu_formula,  ///< The tanh formula written out in Python, as in GPT-2.
  gelu_sigmoid,  ///< x · sigmoid(1.702 x), likewise.
};
Tensor activate(Tape& tape, const Tensor& x, Activation activation = Activation::smooth);
/// value · activation(gate)
Tensor gate_with(Tape& tape, const Tensor& value, const Tensor& gate, Activation activation);

enum class Norm : std::uint8_t {
  none,
  layer,
  layer_bare,   ///< Without weights.
  layer_float,  ///< On a 32-bit copy of the input.
  rms,          ///< Written out in 32 bits, and scaled in 16, as in Llama.
  rms_float,    ///< Scaled in 32 bits too, as torch.nn.RMSNorm is where it has no kernel of its own.
  rms_mixed,    ///< Diffusers' RMSNorm, which keeps both the input and its 32-bit copy.
};
/// Over each run of `width` elements, or each row if that is 0.
Tensor normalize(Tape& tape, const Tensor& x, Norm norm, double width = 0);
/// `groups` counts those of all frames.
Tensor group_norm(Tape& tape, const Tensor& x, double groups, bool has_weights = true);

/// x · (1 + scale) + shift, with both taken from `modulation`.
Tensor modulate(Tape& tape, const Tensor& x, const Tensor& modulation);
/// A rotary position embedding, computed in elements of `element_bytes`.
Tensor rotate(Tape& tape, const Tensor& x, double element_bytes);

}  // namespace bubblesim::models
