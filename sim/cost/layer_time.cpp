#include "sim/cost/layer_time.hpp"

#include <algorithm>

namespace bubblesim {
namespace {

/// The host launches kernels while the GPU runs earlier ones, so a pass lasts as long as the slower of the two.
class Pass {
 public:
  Pass(const Workload& workload, const GpuProfile& gpu, double samples)
      : gpu_(gpu), peak_(gpu.peak_flops * (workload.precision_bits > 16 ? gpu.fp32_share : 1)), samples_(samples) {}

  void run(const Op& op, double times) {
    if (times <= 0) return;
    const double arithmetic = op.flops * samples_ * (op.causal ? 0.5 : 1) / (peak_ * efficiency(op.kind));
    const double traffic =
        (op.activation_bytes * samples_ + op.weight_bytes) / (gpu_.memory_bandwidth * gpu_.memory_efficiency);
    device_ += times * std::max(arithmetic, traffic) + op.kernels * gpu_.kernel_seconds;
    host_ += op.kernels * gpu_.launch_seconds;
  }

  double seconds() const { return std::max(device_, host_); }

 private:
  double efficiency(OpKind kind) const {
    if (kind == OpKind::attention) return gpu_.attention_efficiency;
    return kind == OpKind::convolution ? gpu_.convolution_efficiency : gpu_.matmul_efficiency;
  }

  const GpuProfile& gpu_;
  double peak_;
  double samples_;
  double device_ = 0;
  double host_ = 0;
};

/// Linear between the measured batch sizes, and in proportion to the batch beyond them.
LayerTime measured_time(const std::vector<Timing>& timings, double samples) {
  const auto above = std::find_if(timings.begin(), timings.end(), [&](const Timing& t) { return t.batch >= samples; });
  const bool between = above != timings.begin() && above != timings.end();
  const Timing& high = above == timings.end() ? timings.back() : *above;
  const Timing low = between ? *(above - 1) : Timing{.batch = 0};
  const double share = (samples - low.batch) / (high.batch - low.batch);
  const auto mix = [&](double Timing::*part) { return (1 - share) * low.*part + share * high.*part; };
  return {mix(&Timing::forward), mix(&Timing::backward) - mix(&Timing::weight_grad), mix(&Timing::weight_grad)};
}

}  // namespace

LayerTime layer_time(const Workload& workload, int layer, const GpuProfile& gpu, double samples) {
  const Layer& timed = workload.layers[layer];
  if (!timed.timings.empty()) return measured_time(timed.timings, samples);
  Pass forward(workload, gpu, samples);
  Pass input_grad = forward;
  Pass weight_grad = forward;
  for (const Op& op : timed.ops) {
    forward.run(op, 1);
    input_grad.run(op, op.input_grad);
    weight_grad.run(op, op.weight_grad);
  }
  return {forward.seconds(), input_grad.seconds(), weight_grad.seconds()};
}

double recompute_time(const Workload& workload, int layer, const Recompute& recompute, const GpuProfile& gpu,
                      double samples) {
  if (!recompute.any()) return 0;
  const LayerTime time = layer_time(workload, layer, gpu, samples);
  if (time.backward() == 0) return 0;
  if (recompute.whole) return time.forward;
  Pass all(workload, gpu, samples);
  Pass again = all;
  for (const Op& op : workload.layers[layer].ops) {
    all.run(op, 1);
    again.run(op, recompute.has(op.unit) ? 1 : 0);
  }
  // As a share, so that it also holds for a measured forward. Without operations, any unit costs the whole of it.
  return all.seconds() > 0 ? time.forward * again.seconds() / all.seconds() : time.forward;
}

double optimizer_time(const Workload& workload, double parameters, const GpuProfile& gpu) {
  const ParameterBytes& bytes = workload.parameter_bytes;
  return parameters * (bytes.gradient + 2 * bytes.optimizer + bytes.weight) /
         (gpu.memory_bandwidth * gpu.memory_efficiency);
}

}  // namespace bubblesim
