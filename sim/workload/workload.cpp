#include "sim/workload/workload.hpp"

#include <algorithm>
#include <functional>

namespace bubblesim {
namespace {

template <class Items, class Amount>
double sum_over(const Items& items, const Amount& amount) {
  double sum = 0;
  for (const auto& item : items) sum += std::invoke(amount, item);
  return sum;
}

}  // namespace

double forward_flops(const Layer& layer) { return sum_over(layer.ops, &Op::flops); }
double forward_flops(const Encoder& encoder) { return sum_over(encoder.ops, &Op::flops); }
double parameter_count(const Workload& workload) { return sum_over(workload.layers, &Layer::parameters); }
double loss_bytes(const Workload& workload) { return sum_over(workload.layers, &Layer::loss_bytes); }

double forward_flops(const Workload& workload) {
  return sum_over(workload.layers, [](const Layer& layer) { return forward_flops(layer); });
}

bool has_measured_times(const Workload& workload) {
  return std::ranges::any_of(workload.layers, [](const Layer& layer) { return !layer.timings.empty(); });
}

int block_count(const Workload& workload) {
  int last = -1;
  for (const Layer& layer : workload.layers) last = std::max(last, layer.block);
  return last + 1;
}

double trained_parameter_count(const Workload& workload) {
  return sum_over(workload.layers, [](const Layer& layer) { return layer.parameters - layer.frozen_parameters; });
}

double weight_bytes(const Layer& layer, const ParameterBytes& bytes) {
  const double frozen = bytes.frozen > 0 ? bytes.frozen : bytes.weight;
  return layer.parameters * bytes.weight + layer.frozen_parameters * (frozen - bytes.weight) +
         layer.quantised_parameters * (bytes.quantised - frozen);
}

double saved_bytes(const Workload& workload) {
  return sum_over(workload.layers, [](const Layer& layer) { return layer.saved_bytes - layer.loss_bytes; });
}

}  // namespace bubblesim
