#include "sim/metrics/host_memory.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

namespace bubblesim::metrics {

double host_memory_peak(const TaskGraph& graph, const Timeline& timeline, const Platform& platform) {
  if (graph.host_buffers.empty()) return 0;
  // Per worker with buffers, how many GPUs of each node hold them.
  std::vector<std::map<int, int>> holders(graph.workers.size());
  for (int index = 0; index < std::ssize(graph.workers); ++index) {
    const Worker& worker = graph.workers[index];
    for (int rank = 0; rank < worker.gpus; ++rank)
      ++holders[graph.twins.worker(index)][platform.gpus[worker.first_gpu + rank].node];
  }
  std::vector<std::map<Nanoseconds, double>> changes(platform.nodes.size());
  for (const HostBuffer& buffer : graph.host_buffers) {
    for (const auto& [node, gpus] : holders[buffer.worker]) {
      const double bytes = gpus * std::ceil(buffer.bytes);
      changes[node][buffer.from.task == no_task ? 0 : timeline.at(buffer.from)] += bytes;
      if (buffer.until.task != no_task) changes[node][timeline.at(buffer.until)] -= bytes;
    }
  }
  double peak = 0;
  for (const std::map<Nanoseconds, double>& node : changes) {
    double level = 0;
    for (const auto& [time, bytes] : node) peak = std::max(peak, level += bytes);
  }
  return peak;
}

}  // namespace bubblesim::metrics
