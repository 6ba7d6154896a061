#pragma once

#include <string>
#include <vector>

namespace bubblesim {

/// How a GPU type departs from the table of latencies and rates by which NCCL picks an algorithm. The defaults leave
/// that table as it is. Read from platforms/collectives.yaml (docs/collectives.md).
struct CollectiveConstants {
  double launch_factor = 1;  ///< On the latency that every collective starts with.
  double hop_factor = 1;     ///< On the latency of a hop over NVLink under the LL protocol.
  double ll_efficiency = 0.5;
  double switch_efficiency = 0;  ///< The share of a port's rate that in-switch reduction reaches; 0 if there is none.
  double ramp_seconds = 0;       ///< To fill the pipeline when a GPU sends 1 MiB. It grows with the root of the size.
  double copy_rate = 1e30;       ///< At which a GPU copies its own part of the result.
  double all_to_all_seconds = 12e-6;

  bool operator==(const CollectiveConstants&) const = default;
};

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

  CollectiveConstants collectives;

  // Peaks of matrix products over `peak_flops`, from the data sheet.
  double plain_fp32_share = 0;  ///< At 32 bits without TF32. 0 if it is not stated, and `fp32_share` stands for it.
  double fp8_share = 0;         ///< At 8 bits. 0 if the GPU has no such arithmetic.

  double host_rate = 24e9;  ///< To host memory and from it, where the platform does not name the links.
  bool c2c = false;         ///< That link is NVLink-C2C to a CPU of its own, and not its PCIe slot.

  bool tf32 = true;  ///< Whether it has TF32.

  bool operator==(const GpuProfile&) const = default;
};

}  // namespace bubblesim
