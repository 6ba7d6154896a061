#pragma once

#include "sim/models/request.hpp"
#include "sim/workload/trace_notes.hpp"

namespace bubblesim::models {

/// Whether a layer has both frozen and trained linear layers, as it has with LoRA.
bool holds_adapters(const Workload& workload);

/// Records each of the trace's products with weights as a built-in model would under `request`: with its adapters,
/// conversions and quantised weights. The notes no longer match the operations afterwards.
void rebuild_products(workload::Trace& trace, const WorkloadRequest& request);

}  // namespace bubblesim::models
