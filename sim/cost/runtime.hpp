#pragma once

#include <optional>

#include "sim/cost/layer_time.hpp"
#include "sim/plan/plan.hpp"
#include "sim/platform/platform.hpp"

/// What the software that runs a plan costs beyond its layers (docs/simulation.md).
namespace bubblesim::cost {

/// What the workload states, or else what the GPU's stack takes. Measured times pay that only if the user asks.
std::optional<RuntimeCosts> runtime_costs(const Workload& workload, const GpuProfile& gpu);

/// Whether the messages between two GPUs take turns whatever their direction. A rendezvous posts both directions as one
/// operation, so it never does.
bool shares_streams(Transfers transfers, const Workload& workload, const Platform& platform);

/// The tensors that one action sends and receives, on each GPU.
struct Handled {
  int tensors = 0;
  double bytes = 0;
};

/// What the runtime adds to a stage's actions. A weight gradient that is put off is one more action.
LayerTime runtime_time(const RuntimeCosts& runtime, const Handled& forward, const Handled& backward);

}  // namespace bubblesim::cost
