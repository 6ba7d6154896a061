#pragma once

#include <vector>

#include "sim/cost/sharding.hpp"
#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

/// The memory that weights, gradients and optimizer state need, on GPUs and hosts.
namespace bubblesim::cost {

/// The parameters that a layer's device holds for it: its own, and a copy of any that it shares with another device.
struct HeldParameters {
  double all = 0;
  double trained = 0;
  double weight_bytes = 0;   ///< As they are stored.
  double encoder_bytes = 0;  ///< The encoders go with the first layer, and are never sharded.

  void operator+=(const HeldParameters& more) {
    *this = {all + more.all, trained + more.trained, weight_bytes + more.weight_bytes,
             encoder_bytes + more.encoder_bytes};
  }
};
inline double trained_parameters(const Layer& layer) { return layer.parameters - layer.frozen_parameters; }
HeldParameters own_parameters(const Workload& workload, int layer);
/// With its copy of any tied ones.
HeldParameters untied_parameters(const Workload& workload, int layer);
HeldParameters held_parameters(const Workload& workload, const Plan& plan, int layer);

/// Of one trained weight as it is gathered. Under autocast it travels as its 16-bit cast.
inline double gathered_width(const ParameterBytes& bytes) { return bytes.cast > 0 ? bytes.cast : bytes.weight; }
/// Of the weights that a pass gathers.
double gathered_bytes(const Workload& workload, const HeldParameters& parameters);

/// What one GPU holds for `parameters` while the passes run.
struct StaticBytes {
  double weights = 0, gradients = 0, optimizer = 0;
  double casts = 0;  ///< Gone before the optimizer's step.

  double total() const { return weights + gradients + optimizer + casts; }
};
/// Under the plan's `sharding`, less an offloaded optimizer and gradients that are stepped at once. It reads no stages,
/// and so knows nothing of swapped blocks.
StaticBytes static_bytes(const Workload& workload, const HeldParameters& parameters, const ShardingRules& sharding,
                         const Plan& plan);

/// Layers of one block and stage whose weights wait in host memory.
struct SwappedBlock {
  int first_layer = 0, last_layer = 0;
  double bytes = 0;
  double trained_bytes = 0;  ///< The part that a step changes.
  bool has_backward = false;
};
/// A GPU has room for this many: one in use, and the next on its way.
constexpr int swap_buffers = 2;

/// Adapters stay on the GPU, so a layer with any frozen weights swaps only those.
double swappable_bytes(const Layer& layer, const ParameterBytes& bytes);
/// The plan's `swap_blocks` of the device's blocks, or all of them. They are spread out, so that each has time to
/// arrive.
std::vector<SwappedBlock> swapped_blocks(const Workload& workload, const Plan& plan, int device);

}  // namespace bubblesim::cost
