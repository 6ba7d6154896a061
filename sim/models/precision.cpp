#include "sim/models/precision.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <vector>

#include "sim/core/text.hpp"

namespace bubblesim::models {
namespace {

/// Bytes of optimizer state per parameter, without master weights, where a moment has `moment` bytes.
double moment_bytes(Optimizer optimizer, double moment) {
  switch (optimizer) {
    case Optimizer::adam:
      return 2 * moment;
    case Optimizer::adam_8bit:
      return 2;
    case Optimizer::sgd_momentum:
      return moment;
    case Optimizer::sgd:
    case Optimizer::adafactor:
      break;
  }
  return 0;
}

/// The products whose weights, depth × columns, are trained.
std::vector<Op> trained_products(const Workload& workload) {
  std::vector<Op> products;
  for (const Layer& layer : workload.layers) {
    std::ranges::copy_if(layer.ops, std::back_inserter(products),
                         [](const Op& op) { return op.kind != OpKind::memory && op.weight_grad > 0; });
  }
  return products;
}

/// As in transformers: 32-bit row and column sums over a weight's last two dimensions. Those of a convolution are its
/// kernel, so it saves little there; one that cannot be 3 × 3 counts as 1 × 1, which takes the most. The step takes one
/// weight at a time, with two 32-bit temporaries, and 32-bit copies of a narrower weight and its gradient.
void add_adafactor_state(Workload& workload) {
  double sums = 0;
  double largest = 0;
  for (const Op& op : trained_products(workload)) {
    const double count = op.depth * op.columns;
    sums +=
        op.kind == OpKind::convolution ? count * (std::fmod(op.depth, 9) == 0 ? 6.0 / 9 : 2) : op.depth + op.columns;
    largest = std::max(largest, count);
  }
  const double trained = trained_parameter_count(workload);
  if (trained == 0) return;
  if (largest == 0) {
    workload.assumptions.emplace_back(
        "The trace gives no shapes of weights, so Adafactor's state is left out; it is small but for convolutions.");
  }
  ParameterBytes& bytes = workload.parameter_bytes;
  bytes.optimizer += float_bytes * sums / trained;
  bytes.stepping = (bytes.weight < float_bytes ? 4 : 2) * float_bytes * largest / trained;
}

/// Transformer Engine keeps a trained weight's 8-bit copy and its transpose. torchao makes them anew in each pass.
void add_fp8_copies(Workload& workload) {
  double count = 0;
  for (const Op& op : trained_products(workload)) count += op.fp8 ? op.depth * op.columns : 0;
  const double trained = trained_parameter_count(workload);
  if (trained > 0) workload.parameter_bytes.fp8 = 2 * count / trained;
}

/// The share of the frozen weights that the backward reads on its way to a trained layer.
double frozen_share_in_backward(const Workload& workload) {
  double frozen = 0;
  double read = 0;
  for (const Layer& layer : workload.layers) {
    frozen += layer.frozen_parameters;
    if (layer.output_gradient) read += layer.frozen_parameters;
  }
  return frozen > 0 ? read / frozen : 0;
}

/// As diffusers' training scripts run: DDP without `gradient_as_bucket_view`, and AdamW's `foreach` step, which takes
/// the roots of all second moments at once. The LoRA scripts cast the frozen model to 16 bits.
void add_autocast_copies(const WorkloadRequest& request, Workload& workload) {
  ParameterBytes& bytes = workload.parameter_bytes;
  const double narrow = workload.precision_bits / 8.0;
  if (request.lora_rank > 0) bytes.frozen = narrow;
  if (request.inference) return;
  bytes.cast = narrow;
  bytes.bucket = bytes.gradient;
  if (request.optimizer.value_or(Optimizer::adam) == Optimizer::adam) bytes.stepping = float_bytes;
  // A frozen 32-bit weight is cast too, and autograd keeps the copy.
  const double kept = frozen_share_in_backward(workload);
  if (request.lora_rank == 0 && kept > 0) bytes.frozen = float_bytes + narrow * kept;
}

}  // namespace

bool holds_quantised_weights(const Workload& workload) {
  return std::ranges::any_of(workload.layers, [](const Layer& layer) { return layer.quantised_parameters > 0; });
}

void set_quantised_bytes(const WorkloadRequest& request, Workload& workload) {
  if (!holds_quantised_weights(workload)) {
    const Place place = request.place_of("weights");
    const char* undo = place.key == "quantization_config" ? "add --set quantization_config=null" : "drop the option";
    if (request.inference || request.lora_rank > 0) {
      throw InputError(place, fmt::format("only linear layers are quantised, and none is frozen here; {}", undo));
    }
    throw InputError(place, fmt::format("quantised weights cannot be trained, and no linear layer is frozen; add "
                                        "--lora RANK or --freeze GLOB, or {}",
                                        undo));
  }
  workload.parameter_bytes.quantised = quantised_bytes(request);
  if (request.unquantised_modules.empty()) return;
  workload.assumptions.push_back(fmt::format(
      "The config leaves {} unquantised. Every frozen linear layer is counted as quantised, so the weights take more.",
      printable(join(request.unquantised_modules, ", ").substr(0, 200))));
}

double quantised_bytes(const WorkloadRequest& request) {
  // bitsandbytes has a 32-bit scale for each block of 4-bit weights. 8-bit ones have at most one for each row.
  constexpr double nf4_block = 64;
  constexpr double short_row = 1024;
  if (!request.weights) return 0;
  if (request.quantised_bytes > 0) return request.quantised_bytes;
  return *request.weights == WeightFormat::nf4 ? 0.5 + float_bytes / nf4_block : 1 + float_bytes / short_row;
}

Op dequantising(const WorkloadRequest& request, double weights) {
  return {.weight_bytes = weights * (quantised_bytes(request) + request.precision.value_or(16) / 8.0)};
}

void apply_optimizer(const WorkloadRequest& request, std::optional<Optimizer> optimizer, ParameterBytes& bytes) {
  if (request.gradient_precision) bytes.gradient = *request.gradient_precision / 8.0;
  if (optimizer && request.precision_mode == PrecisionMode::pure_16) {
    bytes.optimizer = moment_bytes(*optimizer, bytes.weight);
  } else if (optimizer) {
    bytes.optimizer = moment_bytes(*optimizer, float_bytes) + (bytes.weight < float_bytes ? float_bytes : 0);
  }
  if (request.ema) bytes.optimizer += float_bytes;
}

void require_trained_weights(const Workload& workload, const WorkloadRequest& request) {
  const auto trained = [](const Layer& layer) { return layer.parameters > layer.frozen_parameters; };
  if (request.inference || (workload.layers.back().output_gradient && std::ranges::any_of(workload.layers, trained))) {
    return;
  }
  throw InputError(request.place_of(request.freeze.empty() ? "lora" : "freeze"),
                   "no weight is left to train; freeze less, or give no LoRA rank to a model without attention");
}

void set_attention_kernel(const WorkloadRequest& request, Workload& workload) {
  if (request.attention != AttentionKernel::flash2 && request.attention != AttentionKernel::flash3) return;
  if (workload.precision_bits > 16)
    throw InputError(request.place_of("attention"), "FlashAttention has no 32-bit kernel; give fused, or 16 bits");
  workload.flash_attention = request.attention == AttentionKernel::flash2 ? 2 : 3;
}

void set_parameter_bytes(const WorkloadRequest& request, Workload& workload) {
  if (request.inference) {
    for (Layer& layer : workload.layers) layer.frozen_parameters = layer.parameters;
  }
  const PrecisionMode mode = request.precision_mode;
  workload.tf32 = mode == PrecisionMode::tf32;
  const double weight = mode == PrecisionMode::autocast ? float_bytes : workload.precision_bits / 8.0;
  ParameterBytes& bytes = workload.parameter_bytes;
  bytes = {.weight = weight, .gradient = weight};
  apply_optimizer(request, request.optimizer.value_or(Optimizer::adam), bytes);
  if (request.optimizer == Optimizer::adafactor) add_adafactor_state(workload);
  if (mode == PrecisionMode::autocast) add_autocast_copies(request, workload);
  if (mode == PrecisionMode::fp8 && request.kernels == KernelSet::fused) add_fp8_copies(workload);
  if (request.weights) set_quantised_bytes(request, workload);
}

}  // namespace bubblesim::models
