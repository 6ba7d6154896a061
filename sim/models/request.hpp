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

enum class Optimizer : std::uint8_t { adam, adam_8bit, sgd, sgd_momentum };

enum class AttentionKernel : std::uint8_t {
  fused,  ///< As FlashAttention: the scores never reach memory.
  plain,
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

  Place place_of(const std::string& option) const {
    const auto found = places.find(option);
    return found == places.end() ? Place{.key = "--" + option} : found->second;
  }
};

}  // namespace bubblesim
