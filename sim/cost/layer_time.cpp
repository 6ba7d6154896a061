#include "sim/cost/layer_time.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/core/text.hpp"

namespace bubblesim {
namespace {

constexpr double tile_side = 128;
/// Libraries split a longer sum among more tiles, so no tile takes longer than one of this depth.
constexpr double deepest_tile = 4096;
/// Fused attention pads a head's width to a multiple of this.
constexpr double head_step = 32;

enum class Part : std::uint8_t { forward, input_grad, weight_grad };

/// The FLOPs of one output tile; 0 if the operation's shape is unknown.
double tile_flops(const Op& op, Part part, double samples) {
  if (op.kind == OpKind::memory || op.rows == 0) return 0;
  if (op.kind == OpKind::attention) return 4 * tile_side * std::min(op.depth, deepest_tile) * op.columns;
  // Each gradient is a product that sums over another of the three sides.
  const double depth = part == Part::forward ? op.depth : part == Part::input_grad ? op.columns : op.rows * samples;
  return 2 * tile_side * tile_side * std::min(depth, deepest_tile);
}

/// The work done over the work counted.
double executed_share(const Op& op) {
  const bool padded = op.kind == OpKind::attention && op.columns > 0;
  return (op.causal ? 0.5 : 1) * (padded ? std::ceil(op.columns / head_step) * head_step / op.columns : 1);
}

/// The peak for the operation's operands over the 16-bit peak. Unless it is told otherwise, PyTorch uses TF32 for
/// convolutions alone.
double peak_share(const Op& op, const Workload& workload, const GpuProfile& gpu) {
  if (op.fp8 && gpu.fp8_share > 0) return gpu.fp8_share;
  if (workload.precision_bits <= 16) return 1;
  const bool tf32 = gpu.tf32 && (workload.tf32 || op.kind == OpKind::convolution);
  return tf32 || gpu.plain_fp32_share == 0 ? gpu.fp32_share : std::min(gpu.fp32_share, gpu.plain_fp32_share);
}

/// The host launches kernels while the GPU runs earlier ones, so a pass lasts as long as the slower of the two.
class Pass {
 public:
  Pass(const Workload& workload, const GpuProfile& gpu, double samples, Part part = Part::forward)
      : workload_(workload), gpu_(gpu), samples_(samples), part_(part) {}

  void run(const Op& op, double times) {
    if (times <= 0) return;
    const double flops = op.flops * samples_ + gpu_.idle_tiles * tile_flops(op, part_, samples_);
    const double peak = gpu_.peak_flops * peak_share(op, workload_, gpu_);
    const double arithmetic = flops * executed_share(op) / (peak * efficiency(op.kind));
    const double traffic =
        (op.activation_bytes * samples_ + op.weight_bytes) / (gpu_.memory_bandwidth * gpu_.memory_efficiency);
    const double factor = part_ == Part::forward || op.kind == OpKind::matmul ? 1 : gpu_.backward_factor;
    device_ += times * factor * std::max(arithmetic, traffic) + op.kernels * gpu_.kernel_seconds;
    host_ += op.kernels * gpu_.launch_seconds;
  }

  double seconds() const { return std::max(device_, host_); }

 private:
  double efficiency(OpKind kind) const {
    if (kind == OpKind::attention) return gpu_.attention_efficiency;
    return kind == OpKind::convolution ? gpu_.convolution_efficiency : gpu_.matmul_efficiency;
  }

  const Workload& workload_;
  const GpuProfile& gpu_;
  double samples_;
  Part part_;
  double device_ = 0;
  double host_ = 0;
};

/// Linear between the measured batch sizes, and in proportion to the batch beyond them.
LayerTime measured_time(const std::vector<Timing>& timings, double samples) {
  const auto above = std::ranges::find_if(timings, [&](const Timing& t) { return t.batch >= samples; });
  const bool between = above != timings.begin() && above != timings.end();
  const Timing& high = above == timings.end() ? timings.back() : *above;
  const Timing low = between ? *(above - 1) : Timing{.batch = 0};
  const double share = (samples - low.batch) / (high.batch - low.batch);
  const auto mix = [&](double Timing::*part) { return (1 - share) * low.*part + share * high.*part; };
  const double backward = mix(&Timing::backward);
  return {mix(&Timing::forward), backward - mix(&Timing::weight_grad), mix(&Timing::weight_grad),
          backward > 0 ? mix(&Timing::splitting) : 0};
}

}  // namespace

LayerTime slower_of(const LayerTime& a, const LayerTime& b) {
  return {std::max(a.forward, b.forward), std::max(a.input_grad, b.input_grad), std::max(a.weight_grad, b.weight_grad),
          std::max(a.splitting, b.splitting)};
}

LayerTime layer_time(const Workload& workload, int layer, const GpuProfile& gpu, double samples) {
  const Layer& timed = workload.layers[layer];
  return timed.timings.empty() ? operations_time(workload, timed.ops, gpu, samples)
                               : measured_time(timed.timings, samples);
}

LayerTime operations_time(const Workload& workload, std::span<const Op> ops, const GpuProfile& gpu, double samples) {
  Pass forward(workload, gpu, samples);
  Pass input_grad(workload, gpu, samples, Part::input_grad);
  Pass weight_grad(workload, gpu, samples, Part::weight_grad);
  for (const Op& op : ops) {
    forward.run(op, 1);
    input_grad.run(op, op.input_grad);
    weight_grad.run(op, op.weight_grad);
  }
  return {forward.seconds(), input_grad.seconds(), weight_grad.seconds()};
}

double encoder_time(const Workload& workload, const Encoder& encoder, const GpuProfile& gpu, double samples) {
  const Workload arithmetic{.precision_bits = encoder.precision_bits, .tf32 = workload.tf32};
  return operations_time(arithmetic, encoder.ops, gpu, samples).forward;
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

std::optional<std::string> arithmetic_fault(const Workload& workload, const GpuProfile& gpu) {
  if (workload.tf32 && !gpu.tf32) {
    return fmt::format(
        "the GPU profile {} has no tf32 arithmetic; give --precision 32 or 16, or choose a GPU that has "
        "it, such as a100",
        in_quotes(gpu.name));
  }
  const auto has_fp8 = [](const auto& part) { return std::ranges::any_of(part.ops, &Op::fp8); };
  if (gpu.fp8_share > 0 ||
      (std::ranges::none_of(workload.layers, has_fp8) && std::ranges::none_of(workload.encoders, has_fp8)))
    return std::nullopt;
  return fmt::format(
      "the GPU profile {} has no fp8 arithmetic; give --precision 16 (--weights fp8 only stores weights "
      "in 8 bits), choose a GPU that has it, such as h100, or add 'fp8_share: 2' to a profile of your own",
      in_quotes(gpu.name));
}

double optimizer_time(const Workload& workload, double parameters, const GpuProfile& gpu) {
  const ParameterBytes& bytes = workload.parameter_bytes;
  return gpu.optimizer_passes * parameters * (bytes.gradient + 2 * bytes.optimizer + bytes.weight) /
         (gpu.memory_bandwidth * gpu.memory_efficiency);
}

}  // namespace bubblesim
