#pragma once

#include <vector>

#include "planners/inference/strategies.hpp"

namespace bubblesim {

struct CutRequest {
  int parts = 1;       ///< Part i runs on GPU i.
  double samples = 1;  ///< In each pass of a part.
  bool broadcast =
      false;  ///< A part waits while its outputs go to every other. If not, they flow while it computes on.
};

/// The job's own cuts, or else the contiguous parts whose slowest is fastest. A part costs its forward time, and
/// with `broadcast` the sending of every tensor that crosses its cut, skips included.
Outcome<std::vector<LayerRange>> cut_model(const InferenceJob& job, const CutRequest& request);

}  // namespace bubblesim
