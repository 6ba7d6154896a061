#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sim/graph/task_graph.hpp"

namespace bubblesim::graph {

/// Fills the graph's successors and order from (earlier, later) pairs. A cycle is a broken invariant.
void set_dependencies(TaskGraph& graph, const std::vector<std::pair<TaskId, TaskId>>& edges);

enum class NetworkModel : std::uint8_t {
  free,         ///< No latency and no limit.
  uncontended,  ///< Every transfer as if it were alone. No run of the graph is faster.
};

/// When each task would end on such a network.
std::vector<Nanoseconds> earliest_ends(const TaskGraph& graph, NetworkModel network);

/// The longest path through the graph, which is its makespan on such a network.
Nanoseconds longest_path(const TaskGraph& graph, NetworkModel network);

}  // namespace bubblesim::graph
