#pragma once

#include <string>

#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"
#include "tests/support/property.hpp"

/// Plans made without any planner.
namespace bubblesim::testing {

/// The plan of a PyTorch CSV, with `layers` layers dealt evenly to its stages.
Plan plan_of(const std::string& csv, int layers);

/// The CSV in which stage s lives on `devices[s]` and runs all its forwards, then all its backwards.
std::string all_forwards_first(const std::vector<int>& devices, int microbatches);

/// Within `for_all`: measured layers with parameters, crossing skips, a residual and conditioning. At least 3 layers.
Workload draw_workload(int layers);

/// Within `for_all`: any cuts, placement, valid order, split backwards and rules, on `devices` devices.
Plan draw_plan(const Workload& workload, int devices);

}  // namespace bubblesim::testing
