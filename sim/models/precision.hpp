#pragma once

#include <optional>

#include "sim/models/config.hpp"
#include "sim/models/request.hpp"
#include "sim/workload/workload.hpp"

/// What a parameter costs under a precision, a format of weights and an optimizer (docs/precision.md).
namespace bubblesim::models {

constexpr double float_bytes = 4;

/// The request with the `weights` that the config's `quantization_config` names, unless it has its own.
/// Throws InputError for a method or a type that is not modelled.
WorkloadRequest with_config_quantisation(Config& config, WorkloadRequest request);

/// Sets `parameter_bytes` and `tf32` as the request's precision, weights and optimizer have them, and for inference
/// freezes every parameter. The workload's `precision_bits` and `quantised_parameters` are those of the request
/// already. Throws InputError if the request has `weights` and nothing is quantised.
void set_parameter_bytes(const WorkloadRequest& request, Workload& workload);

bool holds_quantised_weights(const Workload& workload);

/// The part of `set_parameter_bytes` that the request's `weights` decide.
void set_quantised_bytes(const WorkloadRequest& request, Workload& workload);

/// Throws InputError if the request is for training, and its `freeze` or LoRA have left nothing to train.
void require_trained_weights(const Workload& workload, const WorkloadRequest& request);

/// Changes only what the request's gradient precision and EMA, and `optimizer`, decide. Adafactor's factored moments
/// depend on the shapes of the weights, so only `set_parameter_bytes` counts them.
void apply_optimizer(const WorkloadRequest& request, std::optional<Optimizer> optimizer, ParameterBytes& bytes);

/// Of one weight in the request's `weights`, with its share of the scales; 0 if it has none.
double quantised_bytes(const WorkloadRequest& request);

/// What turns `weights` quantised weights into the operand of a product, and runs before it. The copy is not kept, so
/// the backward makes it again; set `input_grad` to 0 if the product's input needs no gradient.
Op dequantising(const WorkloadRequest& request, double weights);

/// Takes the version of FlashAttention from the request, if it names one. Throws InputError at 32 bits.
void set_attention_kernel(const WorkloadRequest& request, Workload& workload);

}  // namespace bubblesim::models
