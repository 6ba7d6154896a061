#pragma once

#include <optional>
#include <vector>

#include "sim/graph/task_graph.hpp"
#include "sim/inference/plan.hpp"
#include "sim/workload/workload.hpp"

/// The tensors that inference moves and holds. Sizes are for all the tokens of one sample.
namespace bubblesim::inference {

/// What the layers in `from` give to those in `to`, counting only layers of `from` that come before `to`.
/// Empty if no tensor joins them, which differs from a tensor of no bytes.
std::optional<Traffic> tensors_between(const Workload& workload, LayerRange from, LayerRange to);

/// What `layers` give to all later layers; if there are none, the prediction.
Traffic tensors_leaving(const Workload& workload, LayerRange layers);

/// What a broadcast sends of a pass of `layers`.
Traffic payload_bytes(const Workload& workload, LayerRange layers, Payload payload);

/// The model's input. For a trace that gives none, its prediction, which has the same shape.
double latent_bytes(const Workload& workload);

}  // namespace bubblesim::inference
