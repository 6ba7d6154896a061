#include "sim/workload/workload.hpp"

namespace bubblesim {

double forward_flops(const Layer& layer) {
  double sum = 0;
  for (const Op& op : layer.ops) sum += op.flops;
  return sum;
}

double forward_flops(const Workload& workload) {
  double sum = 0;
  for (const Layer& layer : workload.layers) sum += forward_flops(layer);
  return sum;
}

double parameter_count(const Workload& workload) {
  double sum = 0;
  for (const Layer& layer : workload.layers) sum += layer.parameters;
  return sum;
}

double saved_bytes(const Workload& workload) {
  double sum = 0;
  for (const Layer& layer : workload.layers) sum += layer.saved_bytes - layer.loss_bytes;
  return sum;
}

double loss_bytes(const Workload& workload) {
  double sum = 0;
  for (const Layer& layer : workload.layers) sum += layer.loss_bytes;
  return sum;
}

}  // namespace bubblesim
