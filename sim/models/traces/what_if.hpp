#pragma once

#include "sim/models/request.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::models {

/// `trace` under the request's options. Throws InputError for one that a trace cannot take, and returns why not if it
/// is written for another tensor-parallel width.
Outcome<Workload> adapt_trace(Workload trace, const WorkloadRequest& request);

}  // namespace bubblesim::models
