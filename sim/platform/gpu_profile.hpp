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

/// What single kernels show of a GPU type beyond its efficiencies. The defaults add nothing. Read from
/// platforms/kernels.yaml (docs/costs.md).
struct KernelConstants {
  double fp8_efficiency = 0;  ///< Of large 8-bit products; 0 if it is `matmul_efficiency`.
  double start_depth = 0;     ///< Starting and storing a tile takes as long as summing this many more terms.
  double boost = 0;           ///< The share of its time that a brief product saves before the power limit acts.

  double softmax_width = 0;          ///< The softmax takes as long as this much more width of a head.
  double start_keys = 0;             ///< Starting and storing a tile of queries takes as long as this many more keys.
  double diagonal_keys = 0;          ///< Masked keys that causal attention computes all the same.
  double causal_factor = 1;          ///< On the time of causal attention.
  double attention_idle_tiles = -1;  ///< Negative if it is `idle_tiles`.
  double attention_seconds = 0;      ///< On top of `kernel_seconds`.
  double flash2_efficiency = 0;      ///< Of FlashAttention 2; 0 if it is `attention_efficiency`.
  int newest_flash = 3;              ///< The newest FlashAttention that runs, or 0. Later ones count as 3.

  // Of the kernel that scales the input to 8 bits in a table of products. Only validation reads these.
  double scaling_efficiency = 0.5;
  double scaling_row_seconds = 0;

  bool operator==(const KernelConstants&) const = default;
};

/// What software adds to those kernels. Read from platforms/stacks/ (docs/costs.md).
struct SoftwareConstants {
  // On the time of all kernels, and then on that of three kinds. The last is for the stack's own choice of attention.
  double kernel_factor = 1, pointwise_factor = 1, convolution_factor = 1, attention_factor = 1;
  bool picks_flash2 = false;  ///< Otherwise that choice is the GPU's fastest kernel.

  // Host time, as multiples of `launch_seconds`.
  double adapter_launches = 0;     ///< Of a LoRA adapter's forward, beyond its kernels.
  double collective_launches = 5;  ///< Of a collective inside a layer.
  double split_launches = 6;       ///< Of a product's weight gradient that was put off, beyond its kernels.

  double overlap_slowdown = 0.1;  ///< The share by which compute is longer while a collective runs beside it.

  // Host time of a pipeline's runtime, as multiples of `launch_seconds`.
  double action_launches = 1;
  double message_launches = 5;  ///< For each tensor, at each end.
  bool runtime_asked_for =
      false;  ///< By naming a built-in stack or giving one of the two. Then measured times pay too.

  bool operator==(const SoftwareConstants&) const = default;
};

/// The measurements on which a profile's constants rest. They decide the range of an answer, and never a time.
struct Evidence {
  bool kernels = false;  ///< Single kernels were measured on this type.
  /// The built-in stack on which the constants rest. It is empty without any, and after a stack that was written by
  /// hand.
  std::string stack;
  std::vector<std::string> fitted_kinds;  ///< The kinds of job to which that stack was fitted on this type.
  std::vector<std::string> timed_kinds;   ///< Those to which the user's own stack was.
  double misfit = 0;                      ///< What that fit left in doubt, as the logarithm of a ratio.

  bool operator==(const Evidence&) const = default;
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

  KernelConstants kernels;
  SoftwareConstants software;
  Evidence evidence;

  bool operator==(const GpuProfile&) const = default;
};

}  // namespace bubblesim
