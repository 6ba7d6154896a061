#pragma once

#include <vector>

#include "sim/cost/footprint.hpp"
#include "sim/cost/parameters.hpp"
#include "sim/cost/routing.hpp"
#include "sim/cost/runtime.hpp"
#include "sim/plan/mesh.hpp"

namespace bubblesim::cost {

/// What a plan's stages hold, send and reduce, on each GPU of a worker. Lowering, the planners' model and the bounds
/// all read it here. Their layers' times depend on the worker, and are in LayerCosts.

/// Whether the action completes a microbatch's gradients, and so frees its stage's activations.
constexpr bool ends_backward(ActionKind kind) {
  return kind == ActionKind::backward || kind == ActionKind::weight_grad;
}

inline double action_seconds(const LayerTime& time, ActionKind kind) {
  if (kind == ActionKind::forward) return time.forward;
  if (kind == ActionKind::weight_grad) return time.weight_grad + time.deferring;
  return time.input_grad + (kind == ActionKind::input_grad ? time.splitting : time.weight_grad);
}

/// Layers whose weights the replicas gather, and whose gradients they reduce, in one collective each.
struct Bucket {
  int first_layer = 0, last_layer = 0;
  double gathered_bytes = 0;  ///< 0 unless passes gather their weights.
  double reduced_bytes = 0;
  double across_bytes = 0;  ///< Of the shard that is all-reduced across groups; 0 if there is one group.
};

struct StageCosts {
  int first_layer = 0, last_layer = 0;
  int first_bucket = 0, end_bucket = 0;  ///< Last layers first. There are none with one data rank.
  /// Of the divided messages that the tensor-parallel group gathers before a forward, and before an input gradient.
  double scattered_forward = 0, scattered_backward = 0;
  Handled handled_forward, handled_backward;
};

struct DeviceCosts {
  HeldParameters parameters;
  StaticBytes resident;
  double stepped_parameters = 0;
  double gathered_after_step = 0;  ///< Bytes of weights.
  double stepping_bytes = 0;       ///< What the optimizer's step holds besides.

  std::vector<SwappedBlock> swapped;
  double host_bytes = 0;      ///< Of weights and optimizer state in host memory, per GPU.
  double streamed_bytes = 0;  ///< The part of those that the step fetches, and writes back.
};

/// The step streams its state in this many chunks, and the GPU has room for `step_buffers` of them: one arrives, one is
/// stepped, and one leaves.
int step_chunks(double streamed_bytes);
constexpr int step_buffers = 3;

/// Weights that two devices both hold and train. Their gradients are all-reduced before either's step.
struct TiedWeights {
  int first_device = 0, second_device = 0;
  double gradient_bytes = 0;
};

struct PlanCosts {
  plan::Mesh mesh;
  ShardingRules sharding;
  std::vector<StageCosts> stages;
  std::vector<StageActivations> activations;  ///< Per stage.
  std::vector<Bucket> buckets;
  std::vector<DeviceCosts> devices;
  Routing routing;
  std::vector<TiedWeights> ties;
  std::vector<double> offloaded;  ///< Per layer, its `offloaded_bytes`; empty unless activations are offloaded.
};

/// Does not read the plan's orders; `mesh` gives the number of devices. O(layers + edges · stages).
PlanCosts plan_costs(const Plan& plan, const Workload& workload, const plan::Mesh& mesh);

}  // namespace bubblesim::cost
