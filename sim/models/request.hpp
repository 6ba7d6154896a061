#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/error.hpp"

namespace bubblesim {

/// The largest width, channel count, vocabulary or number of tokens that a config or a flag may give.
constexpr int max_model_dimension = 1 << 24;
constexpr double max_model_parameters = 1e15;
constexpr int max_latent_side = 1 << 14;
constexpr int max_frames = 1 << 14;

struct Latent {
  int height = 0, width = 0;
};

enum class Optimizer : std::uint8_t { adam, adam_8bit, sgd, sgd_momentum, adafactor };

/// What `precision` leaves open.
enum class PrecisionMode : std::uint8_t {
  usual,     ///< At 16 bits with 32-bit master weights; at 32 without tensor cores.
  autocast,  ///< 16-bit arithmetic on 32-bit parameters.
  pure_16,   ///< No master weights.
  fp8,       ///< 8-bit matrix products.
  tf32,
};

enum class WeightFormat : std::uint8_t { fp8, int8, nf4 };

enum class EncoderUse : std::uint8_t { none, resident, step };

enum class AttentionKernel : std::uint8_t {
  fused,  ///< As FlashAttention: the scores never reach memory. The software stack picks the kernel.
  plain,
  flash2,
  flash3,
};

enum class KernelSet : std::uint8_t {
  eager,  ///< What diffusers and transformers launch.
  fused,  ///< As Megatron-LM: one kernel per norm, activation, rotation or softmax.
};

enum class LoraTargets : std::uint8_t { attention, attention_and_feed_forward };

/// Which model, at what size, trained how. What is left empty is the model's own (docs/workloads.md).
struct WorkloadRequest {
  std::string source;  ///< A preset, a config or its folder, a pipeline's folder, or a trace.
  Place place = {.key = "--workload"};

  std::optional<Latent> latent;
  std::optional<int> context;
  std::optional<int> frames;
  std::vector<std::string> sets;  ///< KEY=VALUE, applied to the config in order.

  int tensor_parallel = 1;  ///< 0 takes a trace's own width, and 1 for a config.
  bool sequence_parallel = false;
  bool scatter_gather = false;

  std::optional<int> precision;           ///< 16 or 32 bits.
  std::optional<int> gradient_precision;  ///< Likewise; by default that of the weights.
  std::optional<Optimizer> optimizer;
  bool ema = false;
  AttentionKernel attention = AttentionKernel::fused;
  KernelSet kernels = KernelSet::eager;

  int lora_rank = 0;  ///< Above 0, only the adapters are trained.
  LoraTargets lora_targets = LoraTargets::attention;
  std::vector<std::string> freeze;  ///< Globs of the names of layers that are not trained.

  /// Where options were given, by their names without dashes.
  std::map<std::string, Place> places;

  bool context_gradient = false;  ///< The text embedding needs a gradient, which goes back to the first layer.

  std::optional<Latent> resolution;  ///< In pixels, in place of `latent`.
  PrecisionMode precision_mode = PrecisionMode::usual;
  std::optional<WeightFormat> weights;  ///< Of the frozen ones.
  EncoderUse encoders = EncoderUse::none;
  bool inference = false;  ///< Nothing is trained, so `weights` is for all weights, and a latent is decoded.

  /// What a config's `quantization_config` says beyond `weights`: the bytes of a weight with its scales, where 0 is
  /// the format's usual, and the modules that it leaves alone.
  double quantised_bytes = 0;
  std::vector<std::string> unquantised_modules;

  double lora_dropout = 0;  ///< Above 0, each adapter drops from its input, and so keeps a copy and a mask of its own.

  Place place_of(const std::string& option) const {
    const auto found = places.find(option);
    return found == places.end() ? Place{.key = "--" + option} : found->second;
  }
};

}  // namespace bubblesim
