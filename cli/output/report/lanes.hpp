#pragma once

#include <cstddef>
#include <vector>

#include "sim/graph/task_graph.hpp"
#include "sim/metrics/memory.hpp"

/// Timelines and memory curves, cut down to a size that a browser draws at once.
namespace bubblesim::output {

/// A bar of a timeline: one task, the segments of one action, or several short neighbours.
struct Bar {
  Nanoseconds start = 0, end = 0;
  Label label;        ///< Of the longest task in it.
  double bytes = 0;   ///< Sent or copied by the lane's worker.
  int receiver = -1;  ///< Of a single message: a worker.
  int merged = 1;     ///< How many actions or transfers it stands for.
};

/// One worker's bars, each list in order of start.
struct Lane {
  int worker = 0;
  std::vector<Bar> compute, messages, collectives, to_host, from_host;
  /// The idle time that it would not have on a network without latency or limit. The rest of its idle time is bubble.
  std::vector<Bar> waiting;
};

/// The lanes of `workers`, with at most about `most_bars` bars in all. If there are more, short neighbours merge.
std::vector<Lane> timeline_lanes(const TaskGraph& graph, const Timeline& timeline, const std::vector<int>& workers,
                                 std::size_t most_bars);

/// At most `most_levels` + 2 of the levels: the lowest and the highest of each of equal spans of time, so the peak
/// stays.
std::vector<MemoryLevel> thinned_curve(const std::vector<MemoryLevel>& curve, Nanoseconds makespan,
                                       std::size_t most_levels);

}  // namespace bubblesim::output
