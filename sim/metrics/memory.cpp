#include "sim/metrics/memory.hpp"

#include <algorithm>
#include <cmath>

namespace bubblesim {
namespace {

struct MemoryChange {
  Nanoseconds time;
  double bytes;
  MemoryUse use;
};

template <class Value>
void copy_to_twins(const TaskGraph& graph, std::vector<Value>& per_worker) {
  for (int worker = 0; worker < std::ssize(per_worker); ++worker)
    per_worker[worker] = per_worker[graph.twins.worker(worker)];
}

/// Calls `visit(worker, level)` with each worker's levels in order of time.
template <class Visit>
void walk_levels(const TaskGraph& graph, const Timeline& timeline, const Visit& visit) {
  std::vector<std::vector<MemoryChange>> changes(graph.workers.size());
  std::vector<std::size_t> counts(changes.size());
  for (const Buffer& buffer : graph.buffers) counts[buffer.worker] += 2;
  for (std::size_t worker = 0; worker < changes.size(); ++worker) changes[worker].reserve(counts[worker]);
  for (const Buffer& buffer : graph.buffers) {
    // Whole bytes add up exactly, in any order.
    const double bytes = std::ceil(buffer.bytes);
    changes[buffer.worker].push_back({timeline.at(buffer.from), bytes, buffer.use});
    if (buffer.until.task != no_task) changes[buffer.worker].push_back({timeline.at(buffer.until), -bytes, buffer.use});
  }
  for (std::size_t worker = 0; worker < changes.size(); ++worker) {
    std::vector<MemoryChange>& own = changes[worker];
    std::ranges::stable_sort(own, [](const MemoryChange& a, const MemoryChange& b) { return a.time < b.time; });
    MemoryLevel level;
    for (const MemoryChange& change : own) {
      if (change.time != level.time) visit(worker, level);
      level.time = change.time;
      level.by_use[static_cast<std::size_t>(change.use)] += change.bytes;
      level.total += change.bytes;
    }
    visit(worker, level);
  }
}

}  // namespace

std::vector<std::vector<MemoryLevel>> memory_curves(const TaskGraph& graph, const Timeline& timeline) {
  std::vector<std::vector<MemoryLevel>> curves(graph.workers.size());
  walk_levels(graph, timeline, [&](std::size_t worker, const MemoryLevel& level) {
    if (curves[worker].empty() || curves[worker].back().by_use != level.by_use) curves[worker].push_back(level);
  });
  copy_to_twins(graph, curves);
  return curves;
}

std::vector<MemoryLevel> memory_peaks(const TaskGraph& graph, const Timeline& timeline) {
  std::vector<MemoryLevel> peaks(graph.workers.size());
  walk_levels(graph, timeline, [&](std::size_t worker, const MemoryLevel& level) {
    if (level.total > peaks[worker].total) peaks[worker] = level;
  });
  copy_to_twins(graph, peaks);
  return peaks;
}

}  // namespace bubblesim
