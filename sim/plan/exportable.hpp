#pragma once

#include <optional>
#include <string>

#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim {

/// Why PyTorch's pipeline runtime could not run this plan, if it could not.
std::optional<std::string> why_not_exportable(const Plan& plan, const Workload& workload);

}  // namespace bubblesim
