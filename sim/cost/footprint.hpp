#pragma once

#include <vector>

#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

/// The memory that a plan's activations need, apart from messages.
namespace bubblesim::cost {

/// A stage's activations for one microbatch, less those that are offloaded.
struct StageActivations {
  double kept = 0;  ///< From the start of its forward until its whole backward is done.
  /// What recomputation brings back. A weight gradient that is put off needs it, so a split backward holds all of it
  /// from the input gradient to the weight gradient.
  double restored = 0;
  double working = 0;        ///< The most beyond `kept` during a whole backward, which frees layers as it goes.
  double split_working = 0;  ///< The most beyond `kept` and `restored` during an input gradient.
  double encoding = 0;       ///< What the encoders need beyond `kept` in the forward.
};

std::vector<StageActivations> stage_activations(const Workload& workload, const Plan& plan);

/// What an action takes when it starts.
struct HeldBytes {
  double lasting = 0;  ///< Until the stage's whole backward of that microbatch is done.
  double brief = 0;    ///< Until the action ends.

  double total() const { return lasting + brief; }
};
constexpr HeldBytes held_by(const StageActivations& stage, ActionKind kind) {
  if (kind == ActionKind::forward) return {stage.kept, stage.encoding};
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

/// Those units, as the bits of `Recompute::units`, for whose recomputation the layer must keep its input besides.
std::uint64_t units_that_need_input(const Layer& layer);

/// The bytes per sample that `layer` keeps under `recompute`, without the skips and other edges that it reads.
/// `own_checkpoint` is false if the layer is recomputed whole together with the one before it.
double kept_bytes(const Workload& workload, int layer, const Recompute& recompute, bool own_checkpoint);

/// Whether `offload` sends what the layer keeps to host memory. Embeddings and the head keep theirs on the GPU.
inline bool offloads(const Offload& offload, const Layer& layer) { return offload.activations && layer.block >= 0; }
/// The bytes of one microbatch that each GPU sends there for `layer`.
double offloaded_bytes(const Workload& workload, const Plan& plan, int layer);

/// Whether `edge` is also the input that the layer after its producer keeps on `device`, and so is held only once.
bool shares_saved_input(const Workload& workload, const Plan& plan, const Edge& edge, int device);

}  // namespace bubblesim::cost
