#pragma once

#include "sim/models/request.hpp"
#include "sim/workload/trace_notes.hpp"

namespace bubblesim::models {

/// Whether the layer's operations say what it does, as those of a profile do and a bare `forward_flops` does not.
bool has_operations(const Layer& layer);

/// Applies the request's `freeze` and LoRA to what is trained, to the backward and to the saved bytes. Afterwards the
/// notes name only the adapters that are wanted, whose products `rebuild_products` adds. The edge `always_trained`,
/// if there is one, keeps its gradient. Throws InputError if an option finds nothing to change.
void change_training(workload::Trace& trace, const WorkloadRequest& request, int always_trained);

/// Sets the layer's `saved_bytes`, and shares the change among the units that `--recompute selective` does not take.
void set_saved_bytes(Layer& layer, double bytes);

}  // namespace bubblesim::models
