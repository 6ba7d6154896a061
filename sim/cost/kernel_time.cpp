#include "sim/cost/kernel_time.hpp"

#include <algorithm>
#include <cmath>

namespace bubblesim::cost {
namespace {

constexpr double tile_side = 128;
/// Libraries split a longer sum among more tiles, so no tile of a product takes longer than one of this depth.
constexpr double deepest_tile = 4096;
/// A product of this length keeps half of the boost.
constexpr double boost_seconds = 300e-6;
/// Attention's efficiencies are those of heads of this width.
constexpr double usual_head_width = 128;

/// The peak for the operation's operands. Unless it is told otherwise, PyTorch uses TF32 for convolutions alone.
double peak_for(const Op& op, const Arithmetic& arithmetic, const GpuProfile& gpu) {
  if (op.fp8 && gpu.fp8_share > 0) return gpu.peak_flops * gpu.fp8_share;
  if (arithmetic.bits <= 16) return gpu.peak_flops;
  const bool tf32 = gpu.tf32 && (arithmetic.tf32 || op.kind == OpKind::convolution);
  return gpu.peak_flops *
         (tf32 || gpu.plain_fp32_share == 0 ? gpu.fp32_share : std::min(gpu.fp32_share, gpu.plain_fp32_share));
}

bool has_shape(const Op& op) { return op.kind != OpKind::memory && op.rows > 0 && op.depth > 0 && op.columns > 0; }

double unmasked_share(const Op& op) { return op.causal ? 0.5 : 1; }

double product_seconds(const Op& op, Part part, double samples, double peak, const GpuProfile& gpu) {
  const KernelConstants& kernels = gpu.kernels;
  const double efficiency = op.kind == OpKind::convolution                              ? gpu.convolution_efficiency
                            : op.fp8 && gpu.fp8_share > 0 && kernels.fp8_efficiency > 0 ? kernels.fp8_efficiency
                                                                                        : gpu.matmul_efficiency;
  if (!has_shape(op)) return op.flops * samples / (peak * efficiency);
  // Each gradient is a product that sums over another of the three sides.
  const double depth = part == Part::forward ? op.depth : part == Part::input_grad ? op.columns : op.rows * samples;
  const double idle = gpu.idle_tiles * 2 * tile_side * tile_side * std::min(depth, deepest_tile);
  const double sustained = (op.flops * samples * (1 + kernels.start_depth / depth) + idle) / (peak * efficiency);
  return sustained * (1 - kernels.boost * boost_seconds / (boost_seconds + sustained));
}

double attention_seconds(const Op& op, double samples, double peak, bool flash2, const GpuProfile& gpu) {
  const KernelConstants& kernels = gpu.kernels;
  const bool older = flash2 && kernels.flash2_efficiency > 0;
  const double efficiency = older ? kernels.flash2_efficiency : gpu.attention_efficiency;
  const double unmasked = unmasked_share(op);
  if (!has_shape(op)) return op.flops * samples * unmasked / (peak * efficiency);

  // What does not run on tensor cores takes as long under a slower kernel, and so counts for less.
  const double scale = efficiency / gpu.attention_efficiency;
  const double step = flash2 || kernels.flash2_efficiency == 0 ? 32 : 16;  // To which a head is padded.
  const double softmax = scale * kernels.softmax_width;
  const double width =
      (std::ceil(op.columns / step) * step + softmax) * usual_head_width / (usual_head_width + softmax);
  const double keys = op.depth * unmasked + scale * (kernels.start_keys + (op.causal ? kernels.diagonal_keys : 0));
  const double idle_tiles = kernels.attention_idle_tiles < 0 ? gpu.idle_tiles : kernels.attention_idle_tiles;
  const double queries = op.flops * samples / (4 * op.depth * op.columns) + idle_tiles * tile_side;
  return 4 * queries * keys * width * (op.causal ? kernels.causal_factor : 1) / (peak * efficiency);
}

}  // namespace

double working_seconds(const Op& op, Part part, double samples, const Arithmetic& arithmetic, const GpuProfile& gpu) {
  const double traffic =
      (op.activation_bytes * samples + op.weight_bytes) / (gpu.memory_bandwidth * gpu.memory_efficiency);
  if (op.kind == OpKind::memory) return traffic;
  const double peak = peak_for(op, arithmetic, gpu);
  const double computing = op.kind == OpKind::attention ? attention_seconds(op, samples, peak, arithmetic.flash2, gpu)
                                                        : product_seconds(op, part, samples, peak, gpu);
  if (!has_shape(op)) return std::max(computing, traffic);
  // The two overlap least where they are about equal.
  return std::cbrt(computing * computing * computing + traffic * traffic * traffic);
}

double peak_seconds(const Op& op, double samples, const Arithmetic& arithmetic, const GpuProfile& gpu) {
  return op.flops > 0 ? op.flops * samples * unmasked_share(op) / peak_for(op, arithmetic, gpu) : 0;
}

double starting_seconds(const Op& op, const GpuProfile& gpu) {
  return op.kernels * (gpu.kernel_seconds + (op.kind == OpKind::attention ? gpu.kernels.attention_seconds : 0));
}

double scaling_seconds(double rows, double width, const GpuProfile& gpu) {
  constexpr double bytes_per_element = 2 + 2 + 1;
  constexpr int kernels = 2;
  const double traffic = rows * width * bytes_per_element / (gpu.memory_bandwidth * gpu.kernels.scaling_efficiency);
  return kernels * gpu.kernel_seconds + std::max(traffic, rows * gpu.kernels.scaling_row_seconds);
}

}  // namespace bubblesim::cost
