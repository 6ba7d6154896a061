#include "sim/models/parts/products.hpp"

#include <algorithm>
#include <cmath>

#include "sim/models/parts/pointwise.hpp"

namespace bubblesim::models {
namespace {

/// The product that turns `x` into `like`, each of whose elements sums `depth` terms. Saves `x` if it is trained.
Tensor product(Tape& tape, OpKind kind, const Tensor& x, const Tensor& like, double depth, bool trained) {
  const double read = x.scattered && !like.scattered ? x.bytes() * tape.tp() : x.bytes();
  const Tensor y = tape.record({.kind = kind,
                                .flops = 2 * like.elements() * depth,
                                .activation_bytes = read + like.bytes(),
                                .weight_bytes = depth * like.width * tape.element_bytes(),
                                .rows = like.rows,
                                .depth = depth,
                                .columns = like.width,
                                .weight_grad = trained ? 1.0 : 0.0},
                               {x}, like);
  if (trained) tape.save(x);
  return y;
}

bool has_adapter(const Tape& tape, LinearRole role) {
  const WorkloadRequest& request = tape.request();
  if (request.lora_rank == 0 || tape.layer_frozen() || role == LinearRole::other) return false;
  return role == LinearRole::attention || request.lora_targets == LoraTargets::attention_and_feed_forward;
}

/// y + scale · B(A(x))
Tensor add_adapter(Tape& tape, const Tensor& x, const Tensor& y) {
  const double rank = tape.request().lora_rank;
  tape.layer().parameters += rank * (x.width + y.width);
  const Tensor narrow = product(tape, OpKind::matmul, x, y.shaped(y.rows, rank), x.width, true);
  return add(tape, y, copy(tape, product(tape, OpKind::matmul, narrow, y, rank, true)));
}

}  // namespace

double share_of(const Tape& tape, double width) { return std::ceil(width / tape.tp()); }

Tensor reduce_from_tensor_parallel(Tape& tape, const Tensor& partial) {
  if (tape.tp() == 1) return partial;
  std::vector<LayerCollective>& collectives = tape.layer().collectives;
  if (tape.scatters()) {
    collectives.push_back({Collective::reduce_scatter, partial.bytes(), false});
    return scatter_rows(tape, partial);
  }
  collectives.push_back({Collective::all_reduce, partial.bytes(), false});
  return partial;
}

Tensor scatter_rows(Tape& tape, const Tensor& x) {
  if (!tape.scatters()) return x;
  if (x.gradient) tape.layer().collectives.push_back({Collective::all_gather, x.bytes(), true});
  return tape.narrow(x);
}

Tensor linear(Tape& tape, const Tensor& x, double width, const Linear& options) {
  Tensor like = x.shaped(x.rows, width);
  if (options.split == Split::columns) {
    tape.copy_to_tensor_parallel(x);
    like = x.shaped(x.scattered ? std::round(x.rows * tape.tp()) : x.rows, share_of(tape, width));
    like.scattered = false;
  }
  const double weights = (x.width + (options.bias ? 1 : 0)) * like.width;
  bool trained = false;
  if (options.tied_to < 0) {
    trained = tape.weights(weights);
  } else {
    tape.layer().tied_parameters += weights;
    tape.layer().tied_to = options.tied_to;
    trained = tape.trains_layer(options.tied_to);
  }
  if (tape.request().weights && options.tied_to < 0 && (!trained || tape.request().inference)) {
    tape.layer().quantised_parameters += x.width * like.width;
    Op restore = dequantising(tape.request(), x.width * like.width);
    tape.record(restore, {x}, x);
  }
  Tensor y = product(tape, OpKind::matmul, x, like, x.width, trained);
  if (has_adapter(tape, options.role)) y = add_adapter(tape, x, y);
  return options.split == Split::rows ? reduce_from_tensor_parallel(tape, y) : y;
}

Tensor embedding(Tape& tape, const Tensor& ids, double entries, double width) {
  const bool trained = tape.weights(entries * width);
  const Tensor like{ids.rows, width, tape.element_bytes()};
  const Tensor y = tape.record({.activation_bytes = 2 * like.bytes(), .weight_grad = trained ? 2.0 : 0.0}, {ids}, like);
  if (trained) tape.save(ids);
  return y;
}

Image convolve(Tape& tape, const Image& x, double channels, const Convolution& options) {
  const double padding = options.padding < 0 ? options.kernel - 1 : options.padding;
  const auto side = [&](double length) {
    return std::max(0.0, std::floor((length + padding - options.kernel) / options.stride) + 1);
  };
  Image y{.height = side(x.height), .width = side(x.width)};
  const double depth = x.channels() * options.kernel * (options.over_time ? 1 : options.kernel);
  const Tensor like = x.tensor.shaped(x.frames() * y.height * y.width, channels);
  const Tensor unbiased = product(tape, OpKind::convolution, x.tensor, like, depth, tape.weights(depth * channels));
  // Unlike a linear layer, a convolution saves its input even when frozen.
  if (unbiased.gradient) tape.save(x.tensor);
  y.tensor = unbiased;
  if (options.bias && tape.fused()) tape.weights(channels);
  // cuDNN leaves the bias to a kernel of its own.
  if (options.bias && !tape.fused()) y.tensor = add_weights(tape, unbiased, channels);
  if (!options.over_time && options.kernel > options.stride) {
    SpatialTraffic& spatial = tape.layer().spatial;
    ++spatial.convolutions;
    spatial.border_bytes += std::floor(options.kernel / 2) * x.tensor.bytes() / x.height;
  }
  return y;
}

}  // namespace bubblesim::models
