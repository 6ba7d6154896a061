#pragma once

#include <string>
#include <vector>

namespace bubblesim {

/// A GPU type, and how well software uses it. Read from platforms/gpus/ and platforms/stacks/ (docs/costs.md).
struct GpuProfile {
  std::string name;
  /// The GPU types whose constants it takes from a software stack: the first that the stack has.
  std::vector<std::string> measured_as;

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
  /// Output tiles of 128 × 128 that the GPU could have computed while a product's last wave left it partly idle.
  double idle_tiles = 0;
  double optimizer_passes = 1;  ///< The optimizer's memory traffic, over that of one fused kernel.
  /// How much longer than its counted work a backward kernel takes, unless it is a matrix product.
  double backward_factor = 1;

  // What published runs leave unsaid. Only validation reads these; a user's links and times are used as written.
  double network_efficiency = 0.9;  ///< The share of a NIC's nominal rate that transfers reach.
  double decode_efficiency = 0.2;   ///< The share of the peak at which a latent becomes an image.

  bool operator==(const GpuProfile&) const = default;
};

}  // namespace bubblesim
