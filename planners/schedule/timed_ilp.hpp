#pragma once

#include <optional>

#include "planners/schedule/order_search.hpp"

namespace bubblesim::schedule {

struct SolvedSchedule {
  TimedOrders schedule;  ///< The better of the solver's and the incumbent.
  double bound = 0;      ///< Proved of every order.
};

/// The schedule ILP with real durations and the problem's `in_flight`: a start time per action, and a binary for each
/// two that could run in either order on one device. Messages are pure delays, as under `overlap` on links that are
/// never busy, so the bound may not be reached. Bytes of memory are not limited.
/// Returns nothing if it would need more than `most_binaries`, or if the solver proves nothing within `nodes`.
std::optional<SolvedSchedule> solve_timed(const model::ScheduleProblem& problem, const TimedOrders& incumbent,
                                          int nodes, int most_binaries);

}  // namespace bubblesim::schedule
