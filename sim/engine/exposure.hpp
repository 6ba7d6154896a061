#pragma once

#include <vector>

#include "sim/graph/task_graph.hpp"

namespace bubblesim::engine {

/// Which of a pattern's flows other traffic can slow. The rest, such as a tree's chains over NVLink, need no
/// simulating.
struct Exposure {
  std::vector<int> exposed, sheltered;  ///< Indexes of the graph's flows.
  double sheltered_seconds_per_byte = 0;
};

/// Per pattern. A flow is sheltered if its pattern keeps in step, and it shares no link with another pattern that has
/// tasks, nor with an exposed flow. A pattern has neither kind unless it or its twin has tasks. `routes` are per flow.
std::vector<Exposure> find_exposure(const TaskGraph& graph, const std::vector<const Route*>& routes,
                                    const std::vector<Link>& links);

}  // namespace bubblesim::engine
