#pragma once

#include <optional>
#include <string>

#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::plan {

/// Why PyTorch's pipeline runtime, with the stages of scripts/bubblesim_torch, could not run this plan as it is
/// simulated, if it could not. Layers that name no module pass: their stages are then the user's to build.
std::optional<std::string> why_not_exportable(const Plan& plan, const Workload& workload);

}  // namespace bubblesim::plan
