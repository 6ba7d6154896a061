#pragma once

#include <optional>
#include <span>
#include <string>

#include "sim/cost/recompute.hpp"
#include "sim/platform/gpu_profile.hpp"
#include "sim/workload/workload.hpp"

/// Seconds of GPU work, without any communication. `samples` is the microbatch size; a fraction stands for a patch of
/// one sample.
namespace bubblesim {

struct LayerTime {
  double forward = 0;
  double input_grad = 0;
  double weight_grad = 0;
  double splitting = 0;  ///< What the input gradient takes on top if the weight gradient is put off.
  double deferring = 0;  ///< What the weight gradient then takes on top.

  double backward() const { return input_grad + weight_grad; }
  void operator+=(const LayerTime& more) {
    *this = {forward + more.forward, input_grad + more.input_grad, weight_grad + more.weight_grad,
             splitting + more.splitting, deferring + more.deferring};
  }
  bool operator==(const LayerTime&) const = default;
};

/// The longer of each pass, for GPUs that work in lockstep.
LayerTime slower_of(const LayerTime& a, const LayerTime& b);

/// From the layer's measured timings if it has any, on any GPU; otherwise from its operations.
LayerTime layer_time(const Workload& workload, int layer, const GpuProfile& gpu, double samples);

/// Of any operations, as one layer of `workload`.
LayerTime operations_time(const Workload& workload, std::span<const Op> ops, const GpuProfile& gpu, double samples);

/// Of one of the workload's encoders, at its own precision.
double encoder_time(const Workload& workload, const Encoder& encoder, const GpuProfile& gpu, double samples);

/// What `recompute` adds to the layer's backward.
double recompute_time(const Workload& workload, int layer, const Recompute& recompute, const GpuProfile& gpu,
                      double samples);

/// Why the GPU cannot run the workload's 8-bit or TF32 products or its attention kernel, with a remedy; nothing if it
/// can. The functions above time such operations as if the workload did not ask for them.
std::optional<std::string> arithmetic_fault(const Workload& workload, const GpuProfile& gpu);

/// One optimizer step over that many trained parameters, and in proportion to them.
double optimizer_time(const Workload& workload, double parameters, const GpuProfile& gpu);

}  // namespace bubblesim
