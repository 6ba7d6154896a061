#pragma once

#include "planners/model/problem.hpp"

/// Times that no plan beats if it fits in memory. They count the recomputation that a rule which `follows_memory` must
/// choose, and are infinite where nothing fits. They do not allow for rounding.
namespace bubblesim::recompute {

/// For the plan's orders if it has any, and otherwise for every order of its stages. `problem` is that of the plan.
double fitting_lower_bound(const Plan& plan, const model::JobCosts& costs, const model::ScheduleProblem& problem);

/// For 1F1B with one stage on each device, wherever the cuts are. Of the plan it reads no stages or orders.
double one_f_one_b_lower_bound(const Plan& plan, const model::JobCosts& costs);

}  // namespace bubblesim::recompute
