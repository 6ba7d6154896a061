#pragma once

#include <optional>
#include <string>

#include "sim/inference/plan.hpp"
#include "sim/platform/platform.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::inference {

/// The first fault of a plan, naming the operation and its step; empty if it has none. A plan that passes keeps the
/// rules of `Operation`, fits the workload and the platform, and updates every token at every step from a prediction
/// that every layer had a part in.
std::optional<std::string> check_inference_plan(const InferencePlan& plan, const Workload& workload,
                                                const Platform& platform);

}  // namespace bubblesim::inference
