#pragma once

#include <vector>

#include "sim/workload/workload.hpp"

namespace bubblesim::models {

/// Scales the measured times of `changed` by how the work of each pass differs from that in `measured`, and says so in
/// its `assumptions`. The two have the same layers, and multiply at the same rate.
void scale_measured_times(const std::vector<Layer>& measured, Workload& changed);

}  // namespace bubblesim::models
