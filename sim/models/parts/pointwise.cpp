#include "sim/models/parts/pointwise.hpp"

#include <algorithm>

namespace bubblesim::models {
namespace {

/// A backward kernel reads the input and the result's gradient and writes one gradient: three tensors against two.
constexpr double unary_backward = 1.5;

/// A pointwise operation that also has weights. Their gradient is made together with the input's, if there is one.
Tensor weighted(Tape& tape, const Tensor& x, double weights, const KernelCost& cost) {
  const bool trained = weights > 0 && tape.weights(weights);
  return tape.record({.activation_bytes = 2 * x.bytes() + cost.extra_bytes,
                      .weight_bytes = std::min(weights, x.elements()) * tape.element_bytes(),
                      .kernels = cost.kernels,
                      .input_grad = cost.backward,
                      .weight_grad = trained && !x.gradient ? 1.0 : 0.0},
                     {x}, x);
}

/// A norm with a kernel of its own, which saves its input and `statistics` numbers.
Tensor native_norm(Tape& tape, const Tensor& x, double weights, double statistics, KernelCost cost = {}) {
  cost.backward = weights > 0 && tape.trains_layer(tape.layer_index()) ? unary_backward + 1 : unary_backward;
  const Tensor y = weighted(tape, x, weights, cost);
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
  if (norm != Norm::rms_float) unit = cast(tape, unit, x.element_bytes);
  const Tensor scaled = weighted(tape, unit, width, {.backward = 2});
  if (tape.trains_layer(tape.layer_index())) tape.save(unit);
  return cast(tape, scaled, x.element_bytes);
}

}  // namespace

Tensor pointwise(Tape& tape, const std::vector<Tensor>& inputs, const Tensor& like, const KernelCost& cost) {
  double bytes = like.bytes() + cost.extra_bytes;
  for (const Tensor& input : inputs) bytes += input.bytes();
  return tape.record({.activation_bytes = bytes, .kernels = cost.kernels, .input_grad = cost.backward}, inputs, like);
}

Tensor copy(Tape& tape, const Tensor& x) { return pointwise(tape, {x}, x); }

Tensor cast(Tape& tape, const Tensor& x, double element_bytes) {
  if (x.element_bytes == element_bytes) return x;
  Tensor like = x;
  like.element_bytes = element_bytes;
  return pointwise(tape, {x}, like);
}

// The sum's own backward is free, but it pays for adding up the gradients where its two branches parted.
Tensor add(Tape& tape, const Tensor& a, const Tensor& b) { return pointwise(tape, {a, b}, a); }

Tensor add_weights(Tape& tape, const Tensor& x, double count) { return weighted(tape, x, count, {.backward = 0.5}); }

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
  double temporaries = 0;
  if (!tape.fused() && activation == Activation::gelu_formula) {
    cost = {.extra_bytes = 16 * x.bytes(), .kernels = 8, .backward = unary_backward};
    temporaries = 3;
  } else if (!tape.fused() && activation == Activation::gelu_sigmoid) {
    cost = {.extra_bytes = 5 * x.bytes(), .kernels = 3, .backward = 2};
    temporaries = 1;
  }
  const Tensor y = pointwise(tape, {x}, x, cost);
  if (y.gradient) {
    tape.save(activation == Activation::relu ? y : x);
    if (temporaries > 0) tape.save_extra(temporaries * x.bytes());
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
      return native_norm(tape, x, 0, 2 * runs);
    case Norm::layer:
    case Norm::layer_float: {
      const Tensor wide = norm == Norm::layer_float && !tape.fused() ? cast(tape, x, float_bytes) : x;
      return cast(tape, native_norm(tape, wide, 2 * width, 2 * runs), x.element_bytes);
    }
    case Norm::rms:
    case Norm::rms_float:
    case Norm::rms_mixed:
      break;
  }
  return tape.fused() ? native_norm(tape, x, width, runs) : written_out_rms(tape, x, norm, width);
}

Tensor group_norm(Tape& tape, const Tensor& x, double groups, bool has_weights) {
  // One kernel takes the moments, one folds them into the weights, and one applies the result.
  return native_norm(tape, x, has_weights ? 2 * x.width : 0, 2 * groups,
                     {.extra_bytes = x.bytes(), .kernels = tape.fused() ? 1 : 3});
}

Tensor modulate(Tape& tape, const Tensor& x, const Tensor& modulation) {
  const Tensor row = modulation.shaped(modulation.rows, x.width);
  if (!tape.fused()) return add(tape, multiply(tape, x, copy(tape, row)), row);
  return multiply(tape, x, row);
}

Tensor rotate(Tape& tape, const Tensor& x, double element_bytes) {
  if (tape.fused()) return copy(tape, x);
  // Negate a half, interleave, two products and a sum move ten tensors; two conversions come on top in 32 bits.
  const double wide = x.elements() * element_bytes;
  if (element_bytes == x.element_bytes) return pointwise(tape, {x}, x, {.extra_bytes = 8 * wide, .kernels = 5});
  return pointwise(tape, {x}, x, {.extra_bytes = 10 * wide + 4 * x.bytes(), .kernels = 8});
}

}  // namespace bubblesim::models
