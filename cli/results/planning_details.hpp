#pragma once

#include <string>

#include "planners/strategies.hpp"
#include "sim/core/json.hpp"
#include "sim/simulate.hpp"

namespace bubblesim {

/// The fields that planning adds to a training result: its lower bound, the schedule's quality, and so on.
Json planning_fields(const Planned& planned, const Workload& workload, Engine& engine, const Simulation& simulation);

/// Those fields of `result` as lines for people, under the table of `run`.
std::string planning_text(const Json& result);

}  // namespace bubblesim
