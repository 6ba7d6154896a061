#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::plan {

/// What keeps scripts/bubblesim_torch from running this plan as it is simulated, each with its remedy. Layers that name
/// no module pass: their stages are then the user's to build.
std::vector<std::string> export_obstacles(const Plan& plan, const Workload& workload);
/// The first of them.
std::optional<std::string> why_not_exportable(const Plan& plan, const Workload& workload);

}  // namespace bubblesim::plan
