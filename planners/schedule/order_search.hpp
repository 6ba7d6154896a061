#pragma once

#include <vector>

#include "planners/schedule/list_scheduler.hpp"

namespace bubblesim::schedule {

struct TimedOrders {
  Orders orders;
  double seconds = 0;  ///< As Replay gives them.
};

/// The best orders found within the problem's limits. It tries the `seeds` that keep to them and the list scheduler
/// under many policies, and then moves actions on the critical path. It does so in the `rough_problem`, and
/// again in the full one where that is `worth_refining`. It stops near `schedule_bound`, or after a number
/// of steps that `effort` scales: 1 is some tens of milliseconds. `in_flight` must let one microbatch through.
TimedOrders search_orders(const model::ScheduleProblem& problem, std::vector<Orders> seeds, double effort);

}  // namespace bubblesim::schedule
