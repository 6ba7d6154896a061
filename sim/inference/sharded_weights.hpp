#pragma once

#include <vector>

#include "sim/graph/graph_builder.hpp"
#include "sim/inference/plan.hpp"
#include "sim/inference/queues.hpp"

namespace bubblesim::inference {

/// Layers whose weights are gathered together.
struct GatheredBlock {
  LayerRange layers;
  double bytes = 0;
};

/// The model's blocks, and each layer with weights outside them. They cover the model. None if nothing is sharded.
std::vector<GatheredBlock> gathered_blocks(const InferencePlan& plan, const Workload& workload);

/// Lowers the all-gathers of sharded weights among an image's GPUs. As under FSDP's rate limiter, a GPU has at most two
/// whole blocks: the one that it runs and the next, which may be the first of the next step.
class WeightGathers {
 public:
  WeightGathers(const InferencePlan& plan, const Workload& workload, graph::GraphBuilder& builder,
                WorkerQueues& queues);

  bool sharded() const { return !blocks_.empty(); }
  bool ends_block(int layer) const { return sharded() && ends_block_[layer]; }

  /// Call before each compute task of a pass that has layers. It waits for their block, and starts on the next.
  void enter_block(int worker);
  /// The worker's task `last` ends a block.
  void leave_block(int worker, TaskId last);

  /// A gather of other weights, for which the next compute tasks of the image's GPUs wait.
  void gather_now(int image, int step, double bytes);

 private:
  struct Progress {
    std::size_t blocks = 0;  ///< Those that it has left, in all steps.
    bool inside = false;
    TaskId last = no_task;  ///< Of the last of those.
  };

  TaskId add_gather(int image, int step, double bytes);

  const InferencePlan& plan_;
  graph::GraphBuilder& builder_;
  WorkerQueues& queues_;
  std::vector<GatheredBlock> blocks_;
  std::vector<bool> ends_block_;              ///< By layer.
  std::vector<Progress> progress_;            ///< By worker.
  std::vector<std::vector<TaskId>> gathers_;  ///< By image, those of its blocks so far.
};

}  // namespace bubblesim::inference
