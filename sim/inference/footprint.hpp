#pragma once

#include <vector>

#include "sim/inference/plan.hpp"
#include "sim/workload/workload.hpp"

/// The memory that inference needs, apart from tensors on their way between passes.
namespace bubblesim::inference {

/// What a GPU holds from start to end.
struct ResidentBytes {
  double weights = 0;  ///< Of every layer that it ever runs and of the encoders, or its share of sharded ones.
  double stale = 0;    ///< The keys, values and neighbours' border rows that its stale passes reuse.
};

/// By position in an image's group.
std::vector<ResidentBytes> resident_bytes(const InferencePlan& plan, const Workload& workload);

/// The most that is live at once while `layers` run on one whole sample: a layer's input, its workspace or output,
/// and the skips, residuals and conditioning that wait for a later layer.
double working_bytes(const Workload& workload, LayerRange layers);

}  // namespace bubblesim::inference
