#pragma once

#include <array>
#include <vector>

#include "sim/graph/task_graph.hpp"

/// Memory over time. What is freed at some moment makes room for what is taken at that same moment.
namespace bubblesim {

/// What each GPU of a worker holds from `time` on.
struct MemoryLevel {
  Nanoseconds time = 0;
  std::array<double, memory_uses.size()> by_use{};
  double total = 0;

  double of(MemoryUse use) const { return by_use[static_cast<std::size_t>(use)]; }
};

/// Per worker, a level at time 0 and at every change.
std::vector<std::vector<MemoryLevel>> memory_curves(const TaskGraph& graph, const Timeline& timeline);

/// Per worker, the first of its highest levels.
std::vector<MemoryLevel> memory_peaks(const TaskGraph& graph, const Timeline& timeline);

}  // namespace bubblesim
