#pragma once

#include <vector>

#include "sim/cost/layer_time.hpp"
#include "sim/graph/graph_builder.hpp"
#include "sim/lower/segments.hpp"
#include "sim/plan/routing.hpp"

namespace bubblesim {

/// The first and last of a chain of tasks.
struct TaskChain {
  TaskId first = no_task, last = no_task;
};

/// Turns a segment's layers into compute tasks and the tensor-parallel collectives between them.
class LayerWork {
 public:
  LayerWork(const Plan& plan, const Workload& workload, const Routing& routing, const Platform& platform,
            GraphBuilder& builder);

  /// With `fold`, the collectives become stalls in a single task.
  TaskChain add(int worker, const Action& action, const Segment& segment, bool fold);

  double optimizer_seconds(int worker, double parameters) const;

  /// The patterns of the worker's tensor-parallel collectives.
  std::vector<int> patterns(int worker) const;

 private:
  struct Times : LayerTime {
    double recompute = 0;
  };

  /// Each layer's times on the slowest of a mix of GPU types.
  struct Speed {
    std::vector<int> types;
    std::vector<Times> layers;
  };

  int speed_index(const Worker& worker);
  /// Per sample, of the divided messages that the group gathers before the segment.
  double gathered_bytes(const Action& action, const Segment& segment) const;

  const Plan& plan_;
  const Workload& workload_;
  const Platform& platform_;
  GraphBuilder& builder_;
  std::vector<Speed> speeds_;
  std::vector<std::array<double, 2>> arriving_;  ///< Per stage, for its forward and backward; empty if whole.
  std::vector<int> speed_of_;                    ///< Per worker.
  std::vector<std::array<int, 4>> patterns_;     ///< Per worker and kind of collective; -1 if unused.
};

}  // namespace bubblesim
