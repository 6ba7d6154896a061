#pragma once

#include <random>
#include <string>

#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

/// Plans made without any planner.
namespace bubblesim::testing {

/// The plan of a PyTorch CSV, with `layers` layers dealt evenly to its stages.
Plan plan_of(const std::string& csv, int layers);

/// The CSV in which stage s lives on `devices[s]` and runs all its forwards, then all its backwards.
std::string all_forwards_first(const std::vector<int>& devices, int microbatches);

/// A whole number from `least` to `most`, the same with every standard library.
int draw(std::mt19937& random, int least, int most);

/// Measured layers with parameters, crossing skips, a residual and conditioning.
Workload random_workload(std::mt19937& random, int layers);

/// Any cuts, placement, valid order, split backwards and rules, on `devices` devices.
Plan random_plan(std::mt19937& random, const Workload& workload, int devices);

}  // namespace bubblesim::testing
