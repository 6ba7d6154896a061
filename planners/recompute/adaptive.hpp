#pragma once

#include "planners/model/problem.hpp"
#include "planners/model/trial.hpp"
#include "planners/recompute/options.hpp"

namespace bubblesim::recompute {

/// Sets the plan's recomputation: on each device, the least time's worth with which its order fits. A device that
/// cannot fit gets as near as it can. The knapsack's budgets come from simulating the plan, a few times if messages
/// move its peaks. Under the rule `blocks` it takes the fewest `first_blocks` instead. Returns the simulation of the
/// plan as it is left.
model::Trial adapt_recomputation(Plan& plan, const Job& job, const model::JobCosts& costs);

/// Gives each device the room for activations that `trial` showed it to have under the plan's orders.
void set_room_from(const model::Trial& trial, const Plan& plan, model::ScheduleProblem& problem);

}  // namespace bubblesim::recompute
