#pragma once

#include <vector>

#include "sim/cost/sharding.hpp"
#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

/// The memory that a plan's stages need, apart from messages.
namespace bubblesim::cost {

/// A stage's activations for one microbatch.
struct StageActivations {
  double kept = 0;  ///< From the start of its forward until its whole backward is done.
  /// What recomputation brings back. A weight gradient that is put off needs it, so a split backward holds all of it
  /// from the input gradient to the weight gradient.
  double restored = 0;
  double working = 0;        ///< The most beyond `kept` during a whole backward, which frees layers as it goes.
  double split_working = 0;  ///< The most beyond `kept` and `restored` during an input gradient.
};

std::vector<StageActivations> stage_activations(const Workload& workload, const Plan& plan);

/// What an action takes when it starts.
struct HeldBytes {
  double lasting = 0;  ///< Until the stage's whole backward of that microbatch is done.
  double brief = 0;    ///< Until the action ends.

  double total() const { return lasting + brief; }
};
constexpr HeldBytes held_by(const StageActivations& stage, ActionKind kind) {
  if (kind == ActionKind::forward) return {.lasting = stage.kept};
  if (kind == ActionKind::backward) return {.brief = stage.working};
  return kind == ActionKind::input_grad ? HeldBytes{stage.restored, stage.split_working} : HeldBytes{};
}

/// The most bytes that a device's order holds, and the first step in which it does.
struct ActivationPeak {
  double bytes = 0;
  std::size_t step = 0;
};
/// `stages` are the activations of all the plan's stages.
ActivationPeak activation_peak(const std::vector<StageActivations>& stages, const std::vector<Action>& order);

/// The bytes per sample that `layer` keeps under `recompute`, without the skips and other edges that it reads.
/// `own_checkpoint` is false if the layer is recomputed whole together with the one before it.
double kept_bytes(const Workload& workload, int layer, const Recompute& recompute, bool own_checkpoint);

/// Whether `edge` is also the input that the layer after its producer keeps on `device`, and so is held only once.
bool shares_saved_input(const Workload& workload, const Plan& plan, const Edge& edge, int device);

/// The parameters that a layer's device holds for it: its own, and a copy of any that it shares with another device.
struct HeldParameters {
  double all = 0;
  double trained = 0;

  void operator+=(const HeldParameters& more) {
    all += more.all;
    trained += more.trained;
  }
};
inline HeldParameters own_parameters(const Layer& layer) {
  return {layer.parameters, layer.parameters - layer.frozen_parameters};
}
HeldParameters held_parameters(const Workload& workload, const Plan& plan, int layer);

/// What one GPU holds throughout for `parameters`, under `sharding`.
struct StaticBytes {
  double weights = 0, gradients = 0, optimizer = 0;

  double total() const { return weights + gradients + optimizer; }
};
StaticBytes static_bytes(const Workload& workload, const HeldParameters& parameters, const ShardingRules& sharding);

}  // namespace bubblesim::cost
