#pragma once

#include "planners/inference/strategies.hpp"

/// The rows of `inference_strategies`. docs/inference.md describes each.
namespace bubblesim::inference::planning {

Outcome<PlannedInference> plan_single(const InferenceJob& job);
Outcome<PlannedInference> plan_distrifusion(const InferenceJob& job);
Outcome<PlannedInference> plan_ulysses(const InferenceJob& job);

Outcome<PlannedInference> plan_cfg(const InferenceJob& job);
Outcome<PlannedInference> plan_hybrid_cfg(const InferenceJob& job);

Outcome<PlannedInference> plan_asyncdiff(const InferenceJob& job);
Outcome<PlannedInference> plan_pipefusion(const InferenceJob& job);

}  // namespace bubblesim::inference::planning
