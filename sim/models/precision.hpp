#pragma once

#include <optional>

#include "sim/models/request.hpp"
#include "sim/workload/workload.hpp"

/// What a parameter costs under a precision, a format of weights and an optimizer.
namespace bubblesim::models {

/// Sets `parameter_bytes` and `tf32` as the request's precision, weights and optimizer have them. The workload's
/// `precision_bits` are those of the request already.
void set_parameter_bytes(const WorkloadRequest& request, Workload& workload);

/// Changes only what the request's gradient precision and EMA, and `optimizer`, decide.
void apply_optimizer(const WorkloadRequest& request, std::optional<Optimizer> optimizer, ParameterBytes& bytes);

}  // namespace bubblesim::models
