#pragma once

#include <vector>

#include "planners/dice.hpp"
#include "planners/schedule/list_scheduler.hpp"

namespace bubblesim {

struct Schedule {
  Orders orders;
  double seconds = 0;  ///< As Replay gives them.
};

/// Policies that between them suit most problems, the likeliest first.
std::vector<Policy> common_policies(const ScheduleProblem& problem);

/// A random small change to a policy.
void vary_policy(Policy& policy, const ScheduleProblem& problem, Dice& dice);

/// The best orders found within the problem's limits. It tries the `seeds` that keep to them and the list scheduler
/// under many policies, and then moves actions on the critical path. It stops near `schedule_bound`, or after a number
/// of steps that `effort` scales: 1 is some tens of milliseconds. `in_flight` must let one microbatch through.
Schedule search_orders(const ScheduleProblem& problem, std::vector<Orders> seeds, double effort);

}  // namespace bubblesim
