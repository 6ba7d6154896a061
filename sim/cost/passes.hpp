#pragma once

#include <span>

#include "sim/cost/kernel_time.hpp"
#include "sim/cost/layer_time.hpp"

/// What software makes of a layer's kernels: slower or faster ones, and the host's time to launch them.
namespace bubblesim::cost {

/// The host launches kernels while the GPU runs earlier ones, so a pass lasts as long as the slower of the two.
struct PassTime {
  double device = 0, host = 0;

  double seconds() const { return device > host ? device : host; }
};

/// The collectives that a layer launches in its forward and in its input gradient.
struct CollectiveCalls {
  double forward = 0, backward = 0;
};
CollectiveCalls tensor_collective_calls(const Workload& workload, const Layer& layer);

/// Of `ops` as one layer of `workload`.
LayerTime modelled_time(const Workload& workload, std::span<const Op> ops, CollectiveCalls calls, const GpuProfile& gpu,
                        double samples);

/// Of the forward of those of `ops` whose units `recompute` has.
PassTime repeated_forward(const Workload& workload, std::span<const Op> ops, const Recompute& recompute,
                          const GpuProfile& gpu, double samples);

/// By how much a layer's passes grow if they also run `added` and launch `calls`. Nothing if its times are measured.
LayerTime added_time(const Workload& workload, int layer, std::span<const Op> added, CollectiveCalls calls,
                     const GpuProfile& gpu, double samples);

/// The GPU's `overlap_slowdown`, or 0 for a workload with measured times.
double overlap_slowdown(const Workload& workload, const GpuProfile& gpu);

/// What compute loses to collectives that start with it, since their kernels take multiprocessors and memory bandwidth.
inline double overlap_loss(double slowdown, double compute_seconds, double collective_seconds) {
  return slowdown * (compute_seconds < collective_seconds ? compute_seconds : collective_seconds);
}

}  // namespace bubblesim::cost
