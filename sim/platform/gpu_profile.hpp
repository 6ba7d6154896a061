#pragma once

#include <string>

namespace bubblesim {

/// A GPU type, and how well software uses it. Read from platforms/gpus/NAME.yaml.
struct GpuProfile {
  std::string name;

  // From the data sheet. A platform's own `speed` and `memory` override the first two.
  double peak_flops = 0;  ///< Dense, at 16 bits.
  double memory_bytes = 0;
  double memory_bandwidth = 0;
  double fp32_share = 0.5;  ///< The peak of 32-bit matrix products (TF32 where it exists) over `peak_flops`.

  // Shares of the peak that large kernels reach.
  double matmul_efficiency = 0.7;
  double convolution_efficiency = 0.6;
  double attention_efficiency = 0.45;
  double memory_efficiency = 0.75;
  double kernel_seconds = 5e-6;   ///< GPU time that every kernel takes on top of its work.
  double launch_seconds = 12e-6;  ///< Host time per kernel.

  bool operator==(const GpuProfile&) const = default;
};

}  // namespace bubblesim
