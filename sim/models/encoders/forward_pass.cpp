#include "sim/models/encoders/forward_pass.hpp"

#include <algorithm>
#include <limits>

namespace bubblesim::models {

void ForwardPass::run_again(double times) {
  parameters_ = std::max(parameters_, run_parameters_);
  run_parameters_ = 0;
  times_ = times;
}

void ForwardPass::record(Op op) {
  op.flops *= times_;
  op.activation_bytes *= times_;
  op.weight_bytes *= times_;
  op.kernels = static_cast<int>(std::min<double>(op.kernels * times_, std::numeric_limits<int>::max()));
  op.input_grad = 0;
  ops_.push_back(op);
}

Live ForwardPass::hold(const Extent& extent, double element_bytes) {
  const double bytes = extent.elements() * (element_bytes > 0 ? element_bytes : element_bytes_);
  live_bytes_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, live_bytes_);
  return {extent, {this, [bytes](ForwardPass* pass) { pass->live_bytes_ -= bytes; }}};
}

void ForwardPass::in_place(const Extent& extent, int kernels) {
  record({.activation_bytes = 2 * extent.elements() * element_bytes_ * kernels, .kernels = kernels});
}

Live ForwardPass::pointwise(const Extent& result, double elements) {
  record({.activation_bytes = (elements + result.elements()) * element_bytes_});
  return hold(result);
}

Live ForwardPass::written_out(const Extent& x, int kernels) {
  in_place(x, kernels);
  const Live before = kernels > 1 ? hold(x) : Live{};
  return hold(x);
}

Live ForwardPass::product(OpKind kind, const Extent& x, const Extent& result, double depth, bool bias) {
  add_weights((depth + (bias ? 1 : 0)) * result.channels);
  record({.kind = kind,
          .flops = 2 * result.elements() * depth,
          .activation_bytes = (x.elements() + result.elements()) * element_bytes_,
          .weight_bytes = depth * result.channels * element_bytes_,
          .rows = result.positions(),
          .depth = depth,
          .columns = result.channels});
  // cuDNN leaves the bias to a kernel of its own.
  if (bias && kind == OpKind::convolution) in_place(result);
  return hold(result);
}

Live ForwardPass::linear(const Extent& x, double channels, bool bias) {
  return product(OpKind::matmul, x, x.with_channels(channels), x.channels, bias);
}

Live ForwardPass::activation_product(const Extent& result, double depth, double elements) {
  record({.kind = OpKind::matmul,
          .flops = 2 * result.elements() * depth,
          .activation_bytes = (elements + result.elements()) * element_bytes_,
          .rows = result.positions(),
          .depth = depth,
          .columns = result.channels});
  return hold(result);
}

Live ForwardPass::attend(const Extent& query, double keys, double head_width) {
  record({.kind = OpKind::attention,
          .flops = 4 * query.elements() * keys,
          .activation_bytes = 4 * query.elements() * element_bytes_,
          .rows = query.elements() / head_width,
          .depth = keys,
          .columns = head_width});
  return hold(query);
}

Encoder ForwardPass::encoder(const std::string& name, Encoder::Job job) const {
  const double parameters = std::max(parameters_, run_parameters_);
  return {name, job, parameters, parameters * element_bytes_, ops_, peak_bytes_, static_cast<int>(8 * element_bytes_)};
}

}  // namespace bubblesim::models
