#pragma once

#include <optional>

#include "sim/engine/engine.hpp"
#include "sim/engine/simgrid_world.hpp"

namespace bubblesim::engine {

/// Runs a graph's tasks by the rules of the simulation. Nothing if the world's clock has run out.
std::optional<Timeline> execute(const TaskGraph& graph, SimGridWorld& world, Shortcuts shortcuts);

}  // namespace bubblesim::engine
