#include "sim/models/parts/products.hpp"

#include <algorithm>
#include <cmath>

#include "sim/models/parts/operands.hpp"
#include "sim/models/parts/pointwise.hpp"

namespace bubblesim::models {
namespace {

/// The product that turns `x` into `like`, each of whose elements sums `matrix.depth` terms.
Tensor product(Tape& tape, OpKind kind, const Tensor& x, Tensor like, const WeightMatrix& matrix) {
  if (tape.autocast()) like.element_bytes = tape.element_bytes();
  const Operands operands = prepare_operands(tape, x, matrix, like.elements());
  const double read = operands.input.bytes() * (x.scattered && !like.scattered ? tape.tp() : 1);
  const Tensor y = tape.record({.kind = kind,
                                .flops = 2 * like.elements() * matrix.depth,
                                .activation_bytes = read + like.bytes(),
                                .weight_bytes = operands.weight_bytes,
                                .rows = like.rows,
                                .depth = matrix.depth,
                                .columns = like.width,
                                .weight_grad = matrix.trained ? 1.0 : 0.0,
                                .fp8 = matrix.fp8},
                               operands.sources, like);
  // Unlike a linear layer, a convolution saves its input even when frozen.
  if (matrix.trained || (kind == OpKind::convolution && y.gradient)) tape.save(operands.kept);
  if (operands.brief_bytes > 0) {
    double& workspace = tape.layer().workspace_bytes;
    workspace = std::max(workspace, operands.brief_bytes + operands.input.bytes() + y.bytes());
  }
  return y;
}

/// bitsandbytes, quanto and torchao replace every linear layer, and transformers spares a language model's head.
bool is_quantised(Tape& tape, bool trained) {
  const bool head = tape.family() == Family::language_model && tape.layer().block < 0;
  return tape.request().weights && !head && (!trained || tape.request().inference);
}

/// 8-bit kernels need sides that are multiples of 16, which rules out a product with one row for each sample.
bool runs_in_fp8(Tape& tape, const Tensor& x, const Tensor& like) {
  constexpr double step = 16;
  return tape.request().precision_mode == PrecisionMode::fp8 && tape.layer().block >= 0 && like.rows >= step &&
         std::fmod(x.width, step) == 0 && std::fmod(like.width, step) == 0;
}

bool has_adapter(const Tape& tape, LinearRole role) {
  const WorkloadRequest& request = tape.request();
  if (request.lora_rank == 0 || tape.layer_frozen() || role == LinearRole::other) return false;
  return role == LinearRole::attention || request.lora_targets == LoraTargets::attention_and_feed_forward;
}

/// y + scale · B(A(dropout(x))). PEFT first casts `x` to the adapter's type, so under autocast each adapter keeps its
/// own copy.
Tensor add_adapter(Tape& tape, const Tensor& x, const Tensor& y) {
  const double rank = tape.request().lora_rank;
  tape.layer().parameters += rank * (x.width + y.width);
  const auto adapt = [&](const Tensor& input, double width) {
    return product(tape, OpKind::matmul, input, y.shaped(y.rows, width),
                   {.depth = input.width, .columns = width, .trained = true, .adapter = true});
  };
  const Tensor input = dropout(tape, autocast_up(tape, x), tape.request().lora_dropout > 0);
  return add(tape, y, copy(tape, adapt(adapt(input, rank), y.width)));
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
  const WeightMatrix matrix{.depth = x.width,
                            .columns = like.width,
                            .trained = trained,
                            .bias = options.bias,
                            .quantised = options.tied_to < 0 && is_quantised(tape, trained),
                            .fp8 = runs_in_fp8(tape, x, like)};
  if (matrix.quantised) tape.layer().quantised_parameters += matrix.count();
  Tensor y = product(tape, OpKind::matmul, x, like, matrix);
  if (has_adapter(tape, options.role)) y = add_adapter(tape, x, y);
  return options.split == Split::rows ? reduce_from_tensor_parallel(tape, y) : y;
}

Tensor embedding(Tape& tape, const Tensor& ids, double entries, double width) {
  const bool trained = tape.weights(entries * width);
  const Tensor like{ids.rows, width, tape.parameter_element_bytes()};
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
  y.tensor = product(tape, OpKind::convolution, x.tensor, like,
                     {.depth = depth, .columns = channels, .trained = tape.weights(depth * channels)});
  if (options.bias && tape.fused()) tape.weights(channels);
  // cuDNN leaves the bias to a kernel of its own.
  if (options.bias && !tape.fused()) y.tensor = add_bias(tape, y.tensor, channels);
  if (!options.over_time && options.kernel > options.stride) {
    SpatialTraffic& spatial = tape.layer().spatial;
    ++spatial.convolutions;
    spatial.border_bytes += std::floor(options.kernel / 2) * x.tensor.elements() * y.tensor.element_bytes / x.height;
  }
  return y;
}

}  // namespace bubblesim::models
