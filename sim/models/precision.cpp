#include "sim/models/precision.hpp"

namespace bubblesim::models {
namespace {

/// Bytes of optimizer state per parameter, without master weights.
double moment_bytes(Optimizer optimizer) {
  switch (optimizer) {
    case Optimizer::adam:
      return 8;
    case Optimizer::adam_8bit:
      return 2;
    case Optimizer::sgd_momentum:
      return 4;
    case Optimizer::sgd:
    case Optimizer::adafactor:
      break;
  }
  return 0;
}

}  // namespace

void apply_optimizer(const WorkloadRequest& request, std::optional<Optimizer> optimizer, ParameterBytes& bytes) {
  constexpr double full_precision = 4;
  if (request.gradient_precision) bytes.gradient = *request.gradient_precision / 8.0;
  if (optimizer) bytes.optimizer = moment_bytes(*optimizer) + (bytes.weight < full_precision ? full_precision : 0);
  if (request.ema) bytes.optimizer += full_precision;
}

void set_parameter_bytes(const WorkloadRequest& request, Workload& workload) {
  const double weight = workload.precision_bits / 8.0;
  workload.parameter_bytes = {.weight = weight, .gradient = weight};
  apply_optimizer(request, request.optimizer.value_or(Optimizer::adam), workload.parameter_bytes);
}

}  // namespace bubblesim::models
