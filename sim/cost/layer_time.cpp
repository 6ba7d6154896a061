#include "sim/cost/layer_time.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/text.hpp"
#include "sim/cost/passes.hpp"

namespace bubblesim {
namespace {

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
          std::max(a.splitting, b.splitting), std::max(a.deferring, b.deferring)};
}

LayerTime layer_time(const Workload& workload, int layer, const GpuProfile& gpu, double samples) {
  const Layer& timed = workload.layers[layer];
  return timed.timings.empty()
             ? cost::modelled_time(workload, timed.ops, cost::tensor_collective_calls(workload, timed), gpu, samples)
             : measured_time(timed.timings, samples);
}

LayerTime operations_time(const Workload& workload, std::span<const Op> ops, const GpuProfile& gpu, double samples) {
  return cost::modelled_time(workload, ops, {}, gpu, samples);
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
  const auto seconds = [&](const Recompute& part) {
    return cost::repeated_forward(workload, workload.layers[layer].ops, part, gpu, samples).seconds();
  };
  // As a share, so that it also holds for a measured forward. Without operations, any unit costs the whole of it.
  const double all = seconds({.whole = true});
  return all > 0 ? time.forward * seconds(recompute) / all : time.forward;
}

std::optional<std::string> arithmetic_fault(const Workload& workload, const GpuProfile& gpu) {
  if (workload.flash_attention > gpu.kernels.newest_flash) {
    return fmt::format("FlashAttention {} does not run on the GPU profile {}; give --attention {}",
                       workload.flash_attention, in_quotes(gpu.name),
                       gpu.kernels.newest_flash == 2 ? "flash2" : "fused");
  }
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
  const double moved = parameters * (bytes.gradient + 2 * bytes.optimizer + bytes.weight);
  if (workload.runtime && workload.runtime->step_rate > 0) return moved / workload.runtime->step_rate;
  return gpu.optimizer_passes * gpu.software.kernel_factor * moved / (gpu.memory_bandwidth * gpu.memory_efficiency);
}

}  // namespace bubblesim
