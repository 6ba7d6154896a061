#include "sim/models/parts/operands.hpp"

#include "sim/models/parts/pointwise.hpp"
#include "sim/models/precision.hpp"

namespace bubblesim::models {
namespace {

// The bytes that scaling a 16-bit element to 8 bits moves. One kernel finds the largest magnitude, and one writes the
// result by rows, by columns or both ways, since each of the three products sums over another side.
constexpr double scale_one_way = 2 + 2 + 1;
constexpr double scale_both_ways = scale_one_way + 1;
constexpr double scale_again = 2 + 1;
constexpr int scaling_kernels = 2;

/// An operation on weights alone. It has a backward only where that of `x`, or of the weights, is needed.
Tensor convert_weights(Tape& tape, const Op& op, const Tensor& x) {
  Tensor converted = tape.record(op, {x}, {});
  converted.gradient = false;
  return converted;
}

/// torchao keeps the 16-bit operands and scales them again in the backward. Transformer Engine, which fused kernels
/// stand for, writes both ways in the forward and keeps the 8-bit ones of a trained product.
void scale_to_fp8(Tape& tape, const WeightMatrix& matrix, double result_elements, bool scale_weights,
                  Operands& operands) {
  const bool keeps_fp8 = tape.fused() && matrix.trained && !tape.request().inference;
  const Tensor x = operands.input;
  const double input_traffic = x.elements() * (keeps_fp8 ? scale_both_ways : scale_one_way);
  // The result's gradient is scaled too. That has no forward, so it counts as this operation's backward.
  const double gradient = result_elements * (x.gradient && matrix.trained ? scale_both_ways : scale_one_way);
  const double for_weights = (x.gradient ? 0 : gradient) + (keeps_fp8 ? 0 : x.elements() * scale_again);
  Tensor like = x;
  like.element_bytes = 1;
  operands.input = tape.record_conversion({.activation_bytes = input_traffic,
                                           .kernels = scaling_kernels,
                                           .input_grad = gradient / input_traffic,
                                           .weight_grad = matrix.trained ? for_weights / input_traffic : 0},
                                          x, like);
  operands.input.gradient = false;
  operands.sources.push_back(operands.input);
  if (keeps_fp8) operands.kept = operands.input;
  operands.weight_bytes = matrix.count();
  if (!scale_weights) return;
  const Op scaling{.weight_bytes = matrix.count() * (keeps_fp8 ? scale_both_ways : scale_one_way),
                   .kernels = scaling_kernels,
                   .input_grad = keeps_fp8 ? 0 : scale_again / scale_one_way};
  operands.sources.push_back(convert_weights(tape, scaling, x));
}

}  // namespace

Operands prepare_operands(Tape& tape, const Tensor& x, const WeightMatrix& matrix, double result_elements) {
  const Tensor input = autocast_down(tape, x);
  Operands operands{input, input, {input}, matrix.count() * tape.element_bytes()};
  const bool stored_ready = matrix.fp8 && matrix.quantised && tape.request().weights == WeightFormat::fp8;
  if (matrix.quantised && !stored_ready) {
    operands.sources.push_back(convert_weights(tape, dequantising(tape.request(), matrix.count()), input));
    operands.brief_bytes = operands.weight_bytes;
  } else if (tape.autocast() && (matrix.adapter || tape.parameter_element_bytes() == float_bytes)) {
    // Autograd keeps the copy, and casts its gradient back.
    const Op narrowing{.weight_bytes = matrix.count() * (float_bytes + tape.element_bytes()),
                       .kernels = matrix.bias ? 2 : 1,
                       .input_grad = 0,
                       .weight_grad = matrix.trained ? 1.0 : 0.0};
    operands.sources.push_back(convert_weights(tape, narrowing, input));
  }
  if (matrix.fp8) scale_to_fp8(tape, matrix, result_elements, !stored_ready, operands);
  return operands;
}

}  // namespace bubblesim::models
