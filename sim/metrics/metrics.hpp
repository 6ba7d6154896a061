#pragma once

#include <vector>

#include "sim/engine/engine.hpp"
#include "sim/graph/task_graph.hpp"
#include "sim/metrics/memory.hpp"

namespace bubblesim {

struct LinkUse {
  int link = 0;
  double bytes = 0;
  double busy_seconds = 0;
};

struct GpuUse {
  int gpu = 0;
  int worker = 0;
  double busy_seconds = 0;
  MemoryLevel peak;
};

/// What a run cost. `compute_seconds`, `bubble_seconds` and `exposed_seconds` are means over the GPUs in use, and add
/// up to `seconds`.
struct Metrics {
  double seconds = 0;
  double compute_seconds = 0;
  double bubble_seconds = 0;   ///< Idle even if every link had no latency and no limit.
  double exposed_seconds = 0;  ///< Idle because links have both.

  Traffic traffic;  ///< In messages. Like the next two, sent by all GPUs in the whole run.
  double collective_bytes = 0;
  double inter_node_bytes = 0;
  std::vector<LinkUse> links;  ///< Those that carried bytes.

  std::vector<GpuUse> gpus;  ///< By rank.
  double peak_memory_bytes = 0;

  double host_copy_bytes = 0;    ///< Copied to host memory and from it, by all GPUs in the whole run.
  double host_memory_bytes = 0;  ///< The most that the GPUs of any one node keep there.
};

Metrics measure(const TaskGraph& graph, const Timeline& timeline, Engine& engine);

/// Memory set aside for what is not a tensor: the CUDA context and communication libraries.
struct Reserve {
  double fraction = 0.02;
  double bytes = 0;

  double usable(double capacity) const { return capacity * (1 - fraction) - bytes; }
};

/// The GPU with the least room.
struct Fit {
  int gpu = 0;
  double peak_bytes = 0;
  double usable_bytes = 0;

  bool fits() const { return peak_bytes <= usable_bytes; }
  double excess() const { return peak_bytes - usable_bytes; }
};

Fit tightest_fit(const Metrics& metrics, const Platform& platform, const Reserve& reserve);

}  // namespace bubblesim
