#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "planners/model/problem.hpp"

namespace bubblesim::schedule {

/// When a weight gradient goes before other work that is ready.
enum class Urgency : std::uint8_t {
  never,
  unblock,  ///< If a forward is waiting for the memory that it frees.
  prepare,  ///< If the next forward will need that memory.
};

/// How a device chooses among its passes, each of which takes microbatches in order. The lowest rank goes first, and
/// a pass's rank is its offset plus `spacing` per microbatch. Both are in units of the busiest device's time for one
/// microbatch, and an offset starts as the pass's earliest start.
struct Policy {
  double spacing = 1;   ///< Near 0, forwards go first; when large, the oldest microbatch does.
  double patience = 0;  ///< A device waits for better work that arrives within this share of the work at hand.
  Urgency urgency = Urgency::never;
  bool stage_quotas = false;   ///< Stages on one device share its `in_flight` by how long each holds activations.
  std::vector<double> nudges;  ///< Per pass, added to its offset; or empty.
};

struct ListSchedule {
  Orders orders;
  double seconds =
      0;  ///< As in the `rough_problem`, but deliveries queue for their link and `rendezvous` is `blocking`.
  double mean_end = 0;  ///< Of the devices.
};

/// Plays the iteration, and lets each device that falls idle pick its next action. The orders keep to the problem's
/// limits and cannot deadlock. A device always has room for one microbatch, whatever its limits say.
/// Once it is sure to take over `give_up` seconds, it returns infinity and no orders.
/// O(tasks · (stages per device + log devices)).
ListSchedule list_schedule(const model::ScheduleProblem& problem, const Policy& policy, double give_up = HUGE_VAL);

/// Per device, the bytes that one microbatch needs.
std::vector<double> least_room(const model::ScheduleProblem& problem);

}  // namespace bubblesim::schedule
