#pragma once

#include <string>

#include "planners/partition/cuts.hpp"
#include "planners/strategies.hpp"
#include "tests/support/property.hpp"

namespace bubblesim::testing {

Outcome<Planned> plan_named(const std::string& strategy, const Job& job);
/// The simulated iteration of a strategy that must be feasible.
double seconds_of(const std::string& strategy, const Job& job);

partition::Cuts cuts_of(const std::vector<Stage>& stages);

/// Within `for_all`: measured layers of uneven times and sizes, with parameters, units, a conditioning tensor, and
/// skips that may cross.
Workload draw_uneven_workload(int layers);

/// Within `for_all`: as above, but times and sizes span several orders of magnitude, and some are zero.
Workload draw_wild_workload(int layers);

/// Two nodes of `gpus` each behind a slow link, the second with GPUs of `second_speed` times the first's speed.
Platform two_nodes(int gpus, double memory_bytes, double second_speed = 1, double nic_rate = 1e9);

}  // namespace bubblesim::testing
