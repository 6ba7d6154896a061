#include "sim/metrics/host_memory.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

namespace bubblesim::metrics {

double host_memory_peak(const TaskGraph& graph, const Timeline& timeline, const Platform& platform) {
  std::vector<std::map<Nanoseconds, double>> changes(platform.nodes.size());
  for (const HostBuffer& buffer : graph.host_buffers) {
    const Worker& worker = graph.workers[buffer.worker];
    const double bytes = std::ceil(buffer.bytes);
    for (int rank = 0; rank < worker.gpus; ++rank) {
      std::map<Nanoseconds, double>& node = changes[platform.gpus[worker.first_gpu + rank].node];
      node[buffer.from.task == no_task ? 0 : timeline.at(buffer.from)] += bytes;
      if (buffer.until.task != no_task) node[timeline.at(buffer.until)] -= bytes;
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
