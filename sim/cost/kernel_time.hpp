#pragma once

#include <cstdint>

#include "sim/platform/gpu_profile.hpp"
#include "sim/workload/workload.hpp"

/// The GPU time of single kernels, before software adds anything (docs/costs.md).
namespace bubblesim::cost {

enum class Part : std::uint8_t { forward, input_grad, weight_grad };

struct Arithmetic {
  int bits = 16;
  bool tf32 = false;
  bool flash2 = false;  ///< Attention is FlashAttention 2, and not the GPU's fastest kernel.
};

/// The work of one forward's worth of `op` in that part of an iteration, on `samples`.
double working_seconds(const Op& op, Part part, double samples, const Arithmetic& arithmetic, const GpuProfile& gpu);

/// The same at the data sheet's peak, which no software beats.
double peak_seconds(const Op& op, double samples, const Arithmetic& arithmetic, const GpuProfile& gpu);

/// What the operation's kernels take on top of their work.
double starting_seconds(const Op& op, const GpuProfile& gpu);

/// Finding the largest magnitude of a 16-bit matrix and writing it in 8 bits, as vLLM does before an 8-bit product.
double scaling_seconds(double rows, double width, const GpuProfile& gpu);

}  // namespace bubblesim::cost
