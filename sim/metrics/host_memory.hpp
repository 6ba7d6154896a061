#pragma once

#include "sim/graph/task_graph.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim::metrics {

/// The most that the GPUs of any one node keep in its host memory at once. As on a GPU, what is freed at some moment
/// makes room for what is taken then.
double host_memory_peak(const TaskGraph& graph, const Timeline& timeline, const Platform& platform);

}  // namespace bubblesim::metrics
