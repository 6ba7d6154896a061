#pragma once

#include <array>
#include <vector>

#include "sim/cost/layer_costs.hpp"
#include "sim/cost/segments.hpp"
#include "sim/graph/graph_builder.hpp"

namespace bubblesim::lower {

/// The first and last of a chain of tasks.
struct TaskChain {
  TaskId first = no_task, last = no_task;
};

/// Turns a segment's layers into compute tasks and the tensor-parallel collectives between them.
class LayerWork {
 public:
  LayerWork(const Plan& plan, const Workload& workload, const cost::PlanCosts& costs, const Platform& platform,
            graph::GraphBuilder& builder);

  /// With `fold`, the collectives become stalls in a single task.
  TaskChain add(int worker, const Action& action, const cost::Segment& segment, bool fold);

  const cost::LayerCosts& layers(int worker) const { return *layers_[worker]; }
  /// The patterns of the worker's tensor-parallel collectives.
  std::vector<int> patterns(int worker) const;

 private:
  const Plan& plan_;
  const cost::PlanCosts& costs_;
  graph::GraphBuilder& builder_;
  cost::WorkerCosts worker_costs_;
  std::vector<const cost::LayerCosts*> layers_;  ///< Per worker.
  std::vector<std::array<int, collective_names.size()>>
      patterns_;  ///< Per worker and kind of collective; -1 if unused.
};

}  // namespace bubblesim::lower
