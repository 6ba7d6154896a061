#pragma once

#include <vector>

#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

/// The memory that a plan's stages need, apart from messages. Nothing here reads the orders.
namespace bubblesim {

/// A stage's activations for one sample.
struct StageActivations {
  double kept = 0;  ///< From the start of its forward until its whole backward is done.
  /// What recomputation brings back. A weight gradient that is put off needs it, so a split backward holds all of it
  /// from the input gradient to the weight gradient.
  double restored = 0;
  double working = 0;        ///< The most beyond `kept` during a whole backward, which frees layers as it goes.
  double split_working = 0;  ///< The most beyond `kept` and `restored` during an input gradient.
};

std::vector<StageActivations> stage_activations(const Workload& workload, const Plan& plan);

/// The bytes per sample that `layer` keeps under `recompute`, without the skips and other edges that it reads.
/// `own_checkpoint` is false if the layer is recomputed whole together with the one before it.
double kept_bytes(const Workload& workload, int layer, const Recompute& recompute, bool own_checkpoint);

/// Whether `edge` is also the input that the layer after its producer keeps on `device`, and so is held only once.
bool shares_saved_input(const Workload& workload, const Plan& plan, const Edge& edge, int device);

/// The parameters that a layer's device holds for it: its own, and a copy of any that it shares with another device.
struct HeldParameters {
  double all = 0;
  double trained = 0;
};
HeldParameters held_parameters(const Workload& workload, const Plan& plan, int layer);

/// What one GPU holds throughout for `parameters`, when `dp` replicas divide them under `sharding`.
struct StaticBytes {
  double weights = 0, gradients = 0, optimizer = 0;

  double total() const { return weights + gradients + optimizer; }
};
StaticBytes static_bytes(const Workload& workload, const HeldParameters& parameters, Sharding sharding, int dp);

}  // namespace bubblesim
