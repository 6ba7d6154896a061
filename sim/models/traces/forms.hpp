#pragma once

#include "sim/workload/trace_notes.hpp"

namespace bubblesim::models {

/// Gives `trace` the sizes and operations of `wanted`. They come from the nearest form that it records, and what that
/// lacks is estimated and said in `assumptions`. Parameters and measured times stay as they are. `wanted` has
/// fused kernels if the trace has.
void change_form(workload::Trace& trace, const workload::Form& wanted);

}  // namespace bubblesim::models
