#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/core/names.hpp"

namespace bubblesim::inference::planning {

constexpr int most_denoising_steps = 10'000;
constexpr int most_patches = 1024;

/// How a model is shared among GPUs that run their parts at once.
enum class Split : std::uint8_t {
  balanced,     ///< Consecutive parts, one per GPU.
  inner_outer,  ///< The last GPU has both ends of a UNet, and the others share its inside.
};
constexpr std::array<Named<Split>, 2> splits{{{"balanced", Split::balanced}, {"inner-outer", Split::inner_outer}}};

/// What the user asked of an inference strategy. An empty optional leaves the choice to it, and a strategy ignores
/// what does not concern it.
struct InferenceSettings {
  int gpus = 1;    ///< Per image. A strategy that cannot use them all takes the first ones.
  int images = 1;  ///< Side by side.
  int steps = 50;
  bool guidance = true;
  // These two replace what the workload's encoders take.
  std::optional<double> encode_seconds;  ///< On every GPU, before the first step.
  std::optional<double> decode_seconds;  ///< On one GPU, after the last.

  std::optional<bool> cfg_split;  ///< Each branch of guidance gets half of the GPUs.
  /// The exact steps at the start, the first included; at least 1. DistriFusion's `warmup_steps` is one less.
  std::optional<int> warmup;
  std::optional<int> stride;   ///< Steps per round of AsyncDiff: 1, or 2 with one of `gpus` for the second.
  std::optional<int> patches;  ///< Of PipeFusion.
  std::optional<Split> split;
  std::vector<int> cuts;  ///< The first layer of each part after the first; ascending, and within the model.

  // Those of SwitchRule.
  std::optional<int> window;
  std::optional<double> threshold;
  std::optional<int> tau_cap;
  std::optional<int> split_steps;
  std::vector<double> discrepancy;  ///< By step; empty if none was recorded.

  /// The GPUs that divide a pass's tokens are `ulysses` × `ring`, as in `cost::ContextSplit`.
  std::optional<int> ulysses, ring;
  std::optional<bool> shard_weights;  ///< Over all of an image's GPUs.
};

}  // namespace bubblesim::inference::planning
