#include "sim/models/traces/measured_times.hpp"

#include <algorithm>

#include "sim/models/traces/training.hpp"

namespace bubblesim::models {
namespace {

/// Of each pass, as the bytes that the GPU could move meanwhile.
struct PassWork {
  double forward = 0, input_grad = 0, weight_grad = 0;

  bool operator==(const PassWork&) const = default;
};

/// A trace does not say on which GPU it was timed, so this takes the proportions of an A100.
PassWork work_of(const Layer& layer, double batch) {
  constexpr double flops_per_byte = 150;
  constexpr double bytes_per_kernel = 7.5e6;
  PassWork work;
  for (const Op& op : layer.ops) {
    const double once = std::max(batch * op.flops / flops_per_byte, batch * op.activation_bytes + op.weight_bytes) +
                        op.kernels * bytes_per_kernel;
    work.forward += once;
    work.input_grad += op.input_grad * once;
    work.weight_grad += op.weight_grad * once;
  }
  return work;
}

/// Says whether anything had to be scaled.
bool scale_timing(const Layer& before, const Layer& after, Timing& timing) {
  const PassWork old = work_of(before, timing.batch);
  const PassWork now = work_of(after, timing.batch);
  if (old == now || old.forward == 0) return false;
  // A pass that was not there goes by the forward.
  const auto scaled = [&](double seconds, double PassWork::*pass) {
    return old.*pass > 0 ? seconds * now.*pass / old.*pass : timing.forward * now.*pass / old.forward;
  };
  const double weight_grad = scaled(timing.weight_grad, &PassWork::weight_grad);
  timing.backward = scaled(timing.backward - timing.weight_grad, &PassWork::input_grad) + weight_grad;
  timing.weight_grad = weight_grad;
  timing.forward = scaled(timing.forward, &PassWork::forward);
  if (weight_grad == 0) timing.splitting = 0;
  return true;
}

}  // namespace

void scale_measured_times(const std::vector<Layer>& measured, Workload& changed) {
  bool scaled = false;
  for (std::size_t i = 0; i < changed.layers.size(); ++i) {
    if (!has_operations(measured[i])) continue;
    for (Timing& timing : changed.layers[i].timings) scaled |= scale_timing(measured[i], changed.layers[i], timing);
  }
  if (!scaled) return;
  changed.assumptions.emplace_back(
      "The trace was timed without these options, so each pass's time is scaled by the change in its modelled work.");
}

}  // namespace bubblesim::models
