#include "sim/models/parts/sana_modules.hpp"

#include <cmath>

namespace bubblesim::models {
namespace {

/// For each head, a product over the tokens or with each of them, whose other two sides are as small as a head. It is
/// bound by its operands' bytes, so it has no shape.
Tensor head_product(Tape& tape, const Tensor& left, const Tensor& right, Tensor like, double flops) {
  const Tensor a = autocast_down(tape, left);
  const Tensor b = autocast_down(tape, right);
  like.element_bytes = a.element_bytes;
  const Tensor y = tape.record({.kind = OpKind::matmul,
                                .flops = flops,
                                .activation_bytes = a.bytes() + b.bytes() + like.bytes(),
                                .input_grad = a.gradient && b.gradient ? 2.0 : 1.0},
                               {a, b}, like);
  if (a.gradient) tape.save(b);
  if (b.gradient) tape.save(a);
  return y;
}

/// Each channel is convolved with a 3 × 3 kernel of its own. That too is bound by bytes.
Tensor depthwise_convolution(Tape& tape, const Tensor& x, double height) {
  constexpr double taps = 9;
  const bool trained = tape.weights((taps + 1) * x.width);
  const Tensor y = tape.record({.kind = OpKind::convolution,
                                .flops = 2 * taps * x.elements(),
                                .activation_bytes = 2 * x.bytes(),
                                .weight_bytes = (taps + 1) * x.width * tape.element_bytes(),
                                .weight_grad = trained ? 1.0 : 0.0},
                               {x}, x);
  if (y.gradient) tape.save(x);
  SpatialTraffic& spatial = tape.layer().spatial;
  ++spatial.convolutions;
  spatial.border_bytes += x.bytes() / height;
  return y;
}

/// A 1 × 1 convolution, split as a linear layer would be. Unlike one, it is never quantised, and always saves its
/// input.
Tensor pointwise_convolution(Tape& tape, const Tensor& x, double width, bool bias, Split split) {
  const WorkloadRequest& request = tape.request();
  if (request.lora_rank > 0 && request.lora_targets == LoraTargets::attention_and_feed_forward) {
    // Only `linear` adds adapters.
    const double quantised = tape.layer().quantised_parameters;
    const Tensor y = linear(tape, x, width, {.bias = bias, .split = split, .role = LinearRole::feed_forward});
    tape.layer().quantised_parameters = quantised;
    if (x.gradient) tape.save(x);
    return y;
  }
  const auto convolved = [&](const Tensor& input, double channels) {
    return convolve(tape, {input, input.rows, 1}, channels, {.kernel = 1, .bias = bias}).tensor;
  };
  if (split == Split::rows) return reduce_from_tensor_parallel(tape, convolved(x, width));
  tape.copy_to_tensor_parallel(x);
  Tensor whole = x.shaped(x.scattered ? std::round(x.rows * tape.tp()) : x.rows, x.width);
  whole.scattered = false;
  return convolved(whole, share_of(tape, width));
}

}  // namespace

Tensor linear_attention(Tape& tape, const Attention& attention, const Projections& heads) {
  const double own_heads = share_of(tape, attention.heads);
  SpatialTraffic& spatial = tape.layer().spatial;
  ++spatial.attentions;
  spatial.heads = static_cast<int>(own_heads);
  spatial.query_bytes += heads.query.bytes();
  spatial.key_value_bytes += heads.key.bytes() + heads.value.bytes();

  tape.unit("attention", true);
  const auto wide = [&](const Tensor& x) { return tape.fused() ? x : cast(tape, x, float_bytes); };
  const Tensor query = wide(activate(tape, heads.query, Activation::relu));
  const Tensor key = wide(activate(tape, heads.key, Activation::relu));
  // Each head's values gain a column of ones, whose result is the divisor.
  const Tensor unpadded = wide(heads.value);
  const Tensor value = pointwise(tape, {unpadded}, unpadded.shaped(unpadded.rows, unpadded.width + own_heads));
  const double flops = 2 * value.elements() * attention.head_width;
  const Tensor state = head_product(tape, value, key, value.shaped(attention.head_width, value.width), flops);
  const Tensor sums = head_product(tape, state, query, value, flops);
  const Tensor quotient =
      pointwise(tape, {sums}, sums.shaped(query.rows, query.width), {.kernels = tape.fused() ? 1 : 2, .backward = 2});
  if (quotient.gradient) {
    tape.save(sums);
    tape.save_extra(sums.rows * own_heads * sums.element_bytes);
  }
  return cast(tape, quotient, heads.query.element_bytes);
}

Tensor convolutional_feed_forward(Tape& tape, const Tensor& x, double inner_width, double height) {
  const double own_width = share_of(tape, inner_width);
  tape.unit("first projection");
  const Tensor expanded = pointwise_convolution(tape, x, 2 * own_width * tape.tp(), true, Split::columns);
  tape.unit("depthwise convolution");
  const Tensor half = depthwise_convolution(tape, activate(tape, expanded), height).shaped(expanded.rows, own_width);
  tape.unit("activation");
  const Tensor gated = gate_with(tape, half, half, Activation::smooth);
  tape.unit("second projection");
  return pointwise_convolution(tape, gated, x.width, false, Split::rows);
}

}  // namespace bubblesim::models
