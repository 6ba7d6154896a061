#include "sim/metrics/metrics.hpp"

#include <algorithm>
#include <cmath>

#include "sim/graph/carried_bytes.hpp"
#include "sim/graph/dependencies.hpp"
#include "sim/metrics/host_memory.hpp"
#include "sim/network/slot_sharing.hpp"

namespace bubblesim {
namespace {

void measure_gpus(const TaskGraph& graph, const Timeline& timeline, Metrics& metrics) {
  std::vector<Nanoseconds> busy(graph.workers.size());
  for (const Task& task : graph.tasks) {
    if (task.kind == TaskKind::compute) busy[task.owner] += task.delay - task.stall;
  }
  const std::vector<MemoryLevel> peaks = memory_peaks(graph, timeline);
  double all_busy = 0;
  for (int w = 0; w < std::ssize(graph.workers); ++w) {
    busy[w] = busy[graph.twins.worker(w)];
    for (int rank = 0; rank < graph.workers[w].gpus; ++rank) {
      metrics.gpus.push_back({graph.workers[w].first_gpu + rank, w, to_seconds(busy[w]), peaks[w]});
      all_busy += static_cast<double>(busy[w]);
    }
    metrics.peak_memory_bytes = std::max(metrics.peak_memory_bytes, peaks[w].total);
  }
  std::ranges::sort(metrics.gpus, [](const GpuUse& a, const GpuUse& b) { return a.gpu < b.gpu; });

  const double mean_busy = all_busy / static_cast<double>(metrics.gpus.size());
  const Nanoseconds on_free_network = graph::longest_path(graph, graph::NetworkModel::free);
  metrics.seconds = to_seconds(timeline.makespan);
  metrics.compute_seconds = mean_busy / 1e9;
  metrics.bubble_seconds = (static_cast<double>(on_free_network) - mean_busy) / 1e9;
  metrics.exposed_seconds = to_seconds(timeline.makespan - on_free_network);
}

void measure_links(const TaskGraph& graph, const Timeline& timeline, Engine& engine, Metrics& metrics) {
  const std::vector<double> carried = graph::carried_bytes(graph);
  std::vector<LinkUse> links(engine.links().size());
  const std::vector<Gpu>& gpus = engine.platform().gpus;
  network::SharedSlots shared_slots(engine, engine.platform());
  Network& network = graph::has_host_copies(graph) ? static_cast<Network&>(shared_slots) : engine;
  for (std::size_t p = 0; p < graph.patterns.size(); ++p) {
    const Pattern& pattern = graph.patterns[p];
    if (carried[p] == 0) continue;
    for (const Flow& flow : graph.flows_of(pattern)) {
      const double bytes = carried[p] * flow.share;
      const Route& route = network.route(flow.from, flow.to);
      if (pattern.to_worker < 0) metrics.collective_bytes += bytes;
      if (pattern.is_host_copy()) {
        metrics.host_copy_bytes += bytes;
      } else if (gpus[flow.from].node != gpus[flow.to].node) {
        metrics.inter_node_bytes += bytes;
      }
      for (int link : route.links) {
        links[link].bytes += bytes;
        const double rate = pattern.in_step ? engine.links()[link].rate : route.rate;
        links[link].busy_seconds += pattern.folded_bytes * flow.share / rate;
      }
    }
  }
  // A ring's shares are fractions such as 14/15.
  metrics.collective_bytes = std::round(metrics.collective_bytes);
  metrics.inter_node_bytes = std::round(metrics.inter_node_bytes);
  metrics.host_copy_bytes = std::round(metrics.host_copy_bytes);
  for (int link = 0; link < std::ssize(links); ++link) {
    if (links[link].bytes == 0) continue;
    // Flows in step each count their own time, which overlaps on a link that gives every flow its whole rate.
    const double busy = std::min(links[link].busy_seconds + to_seconds(timeline.link_busy[link]), metrics.seconds);
    metrics.links.push_back({link, std::round(links[link].bytes), busy});
  }
}

}  // namespace

Metrics measure(const TaskGraph& graph, const Timeline& timeline, Engine& engine) {
  Metrics metrics{.traffic = graph.traffic};
  measure_gpus(graph, timeline, metrics);
  measure_links(graph, timeline, engine, metrics);
  metrics.host_memory_bytes = metrics::host_memory_peak(graph, timeline, engine.platform());
  return metrics;
}

Fit tightest_fit(const Metrics& metrics, const Platform& platform, const Reserve& reserve) {
  Fit tightest{.usable_bytes = HUGE_VAL};
  for (const GpuUse& use : metrics.gpus) {
    const Fit fit{use.gpu, use.peak.total, reserve.usable(platform.profile(use.gpu).memory_bytes)};
    if (fit.excess() > tightest.excess()) tightest = fit;
  }
  return tightest;
}

}  // namespace bubblesim
