#include "sim/models/parts/pointwise.hpp"

#include <algorithm>

namespace bubblesim::models {
namespace {

/// A backward kernel reads the input and the result's gradient and writes one gradient: three tensors against two.
constexpr double unary_backward = 1.5;

Tensor with_elements(Tensor like, double element_bytes) {
  like.element_bytes = element_bytes;
  return like;
}

/// `like`, widened if autocast has mixed types. One whose type is not its first input's is a conversion, and stays.
Tensor promoted(const Tape& tape, const std::vector<Tensor>& inputs, const Tensor& like) {
  if (!tape.autocast() || inputs.empty() || like.element_bytes != inputs.front().element_bytes) return like;
  const bool wide = std::ranges::count(inputs, float_bytes, &Tensor::element_bytes) > 0;
  return wide ? with_elements(like, float_bytes) : like;
}

Tensor convert_for_autocast(Tape& tape, const Tensor& x, double element_bytes) {
  if (!tape.autocast() || x.element_bytes == element_bytes) return x;
  const Tensor like = with_elements(x, element_bytes);
  return tape.record_conversion({.activation_bytes = x.bytes() + like.bytes()}, x, like);
}

/// A pointwise operation that also has weights. Their gradient is made together with the input's, if there is one.
Tensor weighted(Tape& tape, const Tensor& x, double weights, const KernelCost& cost, bool promotes = true) {
  const bool trained = weights > 0 && tape.weights(weights);
  const double weight_element = promotes ? tape.parameter_element_bytes() : tape.element_bytes();
  const Tensor like = tape.autocast() && weights > 0 ? with_elements(x, std::max(x.element_bytes, weight_element)) : x;
  return tape.record({.activation_bytes = x.bytes() + like.bytes() + cost.extra_bytes,
                      .weight_bytes = std::min(weights, x.elements()) * weight_element,
                      .kernels = cost.kernels,
                      .input_grad = cost.backward,
                      .weight_grad = trained && !x.gradient ? 1.0 : 0.0},
                     {x}, like);
}

/// Autocast runs PyTorch's own norms in 32 bits. Fused ones widen only inside the kernel.
Tensor norm_input(Tape& tape, const Tensor& x) { return tape.fused() ? x : autocast_up(tape, x); }

/// A norm with a kernel of its own, which saves its input and `statistics` numbers.
Tensor native_norm(Tape& tape, const Tensor& x, double weights, double statistics, KernelCost cost = {}) {
  cost.backward = weights > 0 && tape.trains_layer(tape.layer_index()) ? unary_backward + 1 : unary_backward;
  const Tensor y = weighted(tape, x, weights, cost, !tape.fused());
  if (y.gradient) {
    tape.save(x);
    tape.save_extra(statistics * float_bytes);
  }
  return y;
}

Tensor written_out_rms(Tape& tape, const Tensor& x, Norm norm, double width) {
  const Tensor wide = cast(tape, x, float_bytes);
  // Square, mean, add, reciprocal root and multiply.
  Tensor unit = pointwise(tape, {wide}, wide, {.extra_bytes = 3 * wide.bytes(), .kernels = 5, .backward = 3});
  if (x.gradient) {
    tape.save(wide);
    tape.save_extra(x.elements() / width * float_bytes);
    if (norm == Norm::rms_mixed) tape.save(x);
  }
  // Llama's goes back to the type of its input before it is scaled, and diffusers' to that of its weights.
  if (norm == Norm::rms) unit = cast(tape, unit, x.element_bytes);
  if (norm == Norm::rms_mixed) {
    unit = cast(tape, unit, tape.autocast() ? tape.parameter_element_bytes() : x.element_bytes);
  }
  const Tensor scaled = weighted(tape, unit, width, {.backward = 2});
  if (tape.trains_layer(tape.layer_index())) tape.save(unit);
  return norm == Norm::rms_float ? cast(tape, scaled, x.element_bytes) : scaled;
}

}  // namespace

Tensor pointwise(Tape& tape, const std::vector<Tensor>& inputs, const Tensor& like, const KernelCost& cost) {
  const Tensor result = promoted(tape, inputs, like);
  double bytes = result.bytes() + cost.extra_bytes;
  for (const Tensor& input : inputs) bytes += input.bytes();
  return tape.record({.activation_bytes = bytes, .kernels = cost.kernels, .input_grad = cost.backward}, inputs, result);
}

Tensor copy(Tape& tape, const Tensor& x) { return pointwise(tape, {x}, x); }

Tensor cast(Tape& tape, const Tensor& x, double element_bytes) {
  return x.element_bytes == element_bytes ? x : pointwise(tape, {x}, with_elements(x, element_bytes));
}

Tensor autocast_down(Tape& tape, const Tensor& x) { return convert_for_autocast(tape, x, tape.element_bytes()); }
Tensor autocast_up(Tape& tape, const Tensor& x) { return convert_for_autocast(tape, x, float_bytes); }

// The sum's own backward is free, but it pays for adding up the gradients where its two branches parted.
Tensor add(Tape& tape, const Tensor& a, const Tensor& b) { return pointwise(tape, {a, b}, a); }

Tensor add_weights(Tape& tape, const Tensor& x, double count) { return weighted(tape, x, count, {.backward = 0.5}); }

Tensor add_bias(Tape& tape, const Tensor& x, double count) {
  return weighted(tape, x, count, {.backward = 0.5}, false);
}

Tensor multiply(Tape& tape, const Tensor& a, const Tensor& b) {
  const Tensor y = pointwise(tape, {a, b}, a, {.backward = a.gradient && b.gradient ? 2.0 : 1.0});
  if (a.gradient) tape.save(b);
  if (b.gradient) tape.save(a);
  return y;
}

Tensor concat_columns(Tape& tape, const Tensor& a, const Tensor& b) {
  return pointwise(tape, {a, b}, a.shaped(a.rows, a.width + b.width));
}

Tensor concat_rows(Tape& tape, const Tensor& a, const Tensor& b) {
  return pointwise(tape, {a, b}, a.shaped(a.rows + b.rows, a.width));
}

Tensor dropout(Tape& tape, const Tensor& x, bool active) {
  if (!active) return x;
  const Tensor y = pointwise(tape, {x}, x, {.extra_bytes = x.elements()});
  if (y.gradient) tape.save_extra(x.elements());
  return y;
}

Tensor activate(Tape& tape, const Tensor& x, Activation activation) {
  KernelCost cost{.backward = unary_backward};
  Tensor input = x;
  double temporary_bytes = 0;
  if (!tape.fused() && activation == Activation::gelu_formula) {
    // Autocast takes the cube in 32 bits, and so all that follows, but not the half of `x`.
    input = autocast_up(tape, x);
    cost = {.extra_bytes = 16 * input.bytes(), .kernels = 8, .backward = unary_backward};
    temporary_bytes = 2 * input.bytes() + x.bytes();
  } else if (!tape.fused() && activation == Activation::gelu_sigmoid) {
    cost = {.extra_bytes = 5 * x.bytes(), .kernels = 3, .backward = 2};
    temporary_bytes = x.bytes();
  }
  const Tensor y = pointwise(tape, {input}, input, cost);
  if (y.gradient) {
    tape.save(activation == Activation::relu ? y : input);
    if (temporary_bytes > 0) tape.save_extra(temporary_bytes);
  }
  return y;
}

Tensor gate_with(Tape& tape, const Tensor& value, const Tensor& gate, Activation activation) {
  if (!tape.fused()) return multiply(tape, value, activate(tape, gate, activation));
  // The backward reads three tensors and writes two.
  const Tensor y = pointwise(tape, {value, gate}, value, {.backward = 5.0 / 3});
  if (y.gradient) {
    tape.save(value);
    tape.save(gate);
  }
  return y;
}

Tensor normalize(Tape& tape, const Tensor& x, Norm norm, double width) {
  if (width == 0) width = x.width;
  const double runs = x.elements() / width;
  switch (norm) {
    case Norm::none:
      return x;
    case Norm::layer_bare:
      return native_norm(tape, norm_input(tape, x), 0, 2 * runs);
    case Norm::layer:
      return native_norm(tape, norm_input(tape, x), 2 * width, 2 * runs);
    case Norm::layer_float: {
      const Tensor wide = tape.fused() ? x : cast(tape, x, float_bytes);
      return cast(tape, native_norm(tape, wide, 2 * width, 2 * runs), x.element_bytes);
    }
    case Norm::rms:
    case Norm::rms_float:
    case Norm::rms_mixed:
      break;
  }
  if (tape.fused()) return native_norm(tape, x, width, runs);
  return written_out_rms(tape, norm == Norm::rms_float ? norm_input(tape, x) : x, norm, width);
}

Tensor group_norm(Tape& tape, const Tensor& x, double groups, bool has_weights) {
  const Tensor input = norm_input(tape, x);
  // One kernel takes the moments, one folds them into the weights, and one applies the result.
  return native_norm(tape, input, has_weights ? 2 * x.width : 0, 2 * groups,
                     {.extra_bytes = input.bytes(), .kernels = tape.fused() ? 1 : 3});
}

Tensor modulate(Tape& tape, const Tensor& x, const Tensor& modulation) {
  const Tensor row = modulation.shaped(modulation.rows, x.width);
  if (!tape.fused()) return add(tape, multiply(tape, x, copy(tape, row)), row);
  return multiply(tape, x, row);
}

Tensor rotate(Tape& tape, const Tensor& x, double element_bytes) {
  if (tape.fused()) return copy(tape, x);
  // Negate a half, interleave, two products and a sum move ten tensors; two conversions come on top in 32 bits.
  const double wide = x.elements() * std::max(element_bytes, x.element_bytes);
  if (element_bytes <= x.element_bytes) return pointwise(tape, {x}, x, {.extra_bytes = 8 * wide, .kernels = 5});
  return pointwise(tape, {x}, x, {.extra_bytes = 10 * wide + 4 * x.bytes(), .kernels = 8});
}

}  // namespace bubblesim::models
