#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/platform/gpu_profile.hpp"
#include "sim/workload/workload.hpp"

/// Context parallelism, in training and inference: several GPUs each have an equal share of a sample's tokens. Ulysses
/// (Jacobs et al., arXiv 2309.14509) trades tokens for heads around each self-attention. Ring attention (Liu et al.,
/// arXiv 2310.01889) passes keys and values round a ring while it attends to those that it has.
namespace bubblesim::cost {

/// Runs of `ulysses` neighbouring GPUs trade heads, and the GPUs at the same place in each run form a ring.
struct ContextSplit {
  int ulysses = 1, ring = 1;

  int gpus() const { return ulysses * ring; }
};

/// Only such attention can hide a ring's transfers.
bool has_fused_attention(const Layer& layer);

/// Whether any layer says what it exchanges when the tokens are divided.
bool describes_spatial_traffic(const Workload& workload);

/// Each layer's. If no layer has any, each counts as one self-attention over a tensor the size of its output.
std::vector<SpatialTraffic> spatial_traffic(const Workload& workload);

/// Why attention cannot be divided so, if it cannot. It does not look at convolutions.
std::optional<std::string> attention_split_fault(const Workload& workload, ContextSplit split);

/// What one GPU holds besides while its share of `spatial` is exchanged in a backward, per sample of that share.
double exchange_buffer_bytes(const SpatialTraffic& spatial, ContextSplit split);

/// Each GPU of a ring computes for `seconds` while it sends `bytes` to the next. The step ends when both have.
struct RingStep {
  double seconds = 0;
  double bytes = 0;

  bool operator==(const RingStep&) const = default;
};

/// The self-attention of one pass of a layer: an all-to-all, the ring's steps, and another all-to-all.
struct SharedAttention {
  double first_bytes = 0, second_bytes = 0;  ///< Of a Ulysses group's whole tensors; 0 without Ulysses.
  std::vector<RingStep> steps;               ///< Empty without a ring.
  double replaced_seconds = 0;               ///< The part of the pass's `layer_time` that the steps take over.
  double added_seconds = 0;                  ///< For launching the exchanges, and for laying out what Ulysses trades.
};

enum class Direction : bool { forward, backward };

/// `spatial` is the layer's `spatial_traffic`. The group works on `samples`, and so each GPU on a share of them.
SharedAttention shared_attention(const Workload& workload, int layer, const SpatialTraffic& spatial,
                                 const GpuProfile& gpu, ContextSplit split, double samples, Direction direction);

}  // namespace bubblesim::cost
