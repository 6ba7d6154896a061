#pragma once

#include <string>

#include "cli/results/result.hpp"
#include "planners/strategies.hpp"

namespace bubblesim {

/// What a result is called, and the options that it was asked with.
struct ResultName {
  std::string strategy;
  std::string label;
  PlanInputs inputs;
};

/// Simulates a plan and describes it.
Result training_result(const ResultName& name, Planned planned, const Workload& workload, Engine& engine);

/// Describes a plan that has been simulated already.
Result training_result(const ResultName& name, Planned planned, Simulation simulation, const Workload& workload,
                       Engine& engine);

/// A result with the same fields, and null for every figure.
Result infeasible_result(const ResultName& name, const Settings& settings, const Infeasible& why);

}  // namespace bubblesim
