#pragma once

#include "sim/models/request.hpp"
#include "sim/workload/trace_notes.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::models {

/// `trace` under the request's options (docs/traces.md). Throws InputError for one that it cannot take, and returns why
/// not if it is written for another tensor-parallel width.
Outcome<Workload> adapt_trace(workload::Trace trace, const WorkloadRequest& request);

}  // namespace bubblesim::models
