#pragma once

#include <vector>

#include "planners/inference/strategies.hpp"

namespace bubblesim::inference::planning {

struct CutRequest {
  int gpus = 1;
  double samples = 1;  ///< In each pass of a part.
  /// A part waits while its outputs go to every other. If not, they flow while it computes on.
  bool broadcast = false;
  Split split = Split::balanced;
  int width = 1;  ///< Each of `gpus` stands for so many neighbours, which work in lockstep.
};

/// The parts between the job's own cuts, or else those that make the slowest GPU fastest.
///
/// A `balanced` part costs its forward time, and with `broadcast` the sending of every tensor that crosses its cut,
/// skips included. `inner_outer` makes one part more, since the last GPU has the first and the last; only compute
/// counts there. Returns why not if the model cannot be cut so.
Outcome<std::vector<ModelPart>> cut_model(const InferenceJob& job, const CutRequest& request);

/// What the GPUs broadcast of these parts. Those of an inner-outer split give out what the authors' code sends.
Payload payload_of(const std::vector<ModelPart>& parts);

}  // namespace bubblesim::inference::planning
