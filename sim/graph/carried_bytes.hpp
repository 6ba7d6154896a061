#pragma once

#include <algorithm>
#include <vector>

#include "sim/graph/task_graph.hpp"

namespace bubblesim::graph {

inline bool has_host_copies(const TaskGraph& graph) {
  return std::ranges::any_of(graph.patterns, &Pattern::is_host_copy) &&
         std::ranges::any_of(graph.tasks, [](const Task& task) { return task.kind == TaskKind::host_copy; });
}

/// Per pattern, the bytes of its tasks and of the collectives that were folded into compute.
inline std::vector<double> carried_bytes(const TaskGraph& graph) {
  std::vector<double> bytes(graph.patterns.size());
  for (const Task& task : graph.tasks) {
    if (task.kind != TaskKind::compute) bytes[task.owner] += task.bytes;
  }
  for (int pattern = 0; pattern < std::ssize(bytes); ++pattern) {
    const int twin = graph.twins.pattern(pattern);
    bytes[pattern] = twin == pattern ? bytes[pattern] + graph.patterns[pattern].folded_bytes : bytes[twin];
  }
  return bytes;
}

}  // namespace bubblesim::graph
