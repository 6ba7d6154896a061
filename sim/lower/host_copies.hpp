#pragma once

#include <array>
#include <map>
#include <utility>

#include "sim/cost/stage_costs.hpp"
#include "sim/lower/task_chain.hpp"

/// Copies between a worker's GPUs and host memory (docs/small-gpus.md).
namespace bubblesim::lower {

/// Buffers that are used in turn, each again once its last user has ended.
template <int count>
class TakenInTurn {
 public:
  TakenInTurn() { users_.fill(no_task); }

  /// Moves on to the next buffer. Returns the task that frees it, or `no_task`.
  TaskId take() { return users_[current_ = (current_ + 1) % count]; }
  void use_until(TaskId task) { users_[current_] = task; }

 private:
  std::array<TaskId, count> users_;
  int current_ = 0;
};

/// The swapped blocks and offloaded activations of one worker. Tell it of every layer of every action, in their order.
/// A copy starts as early as a buffer allows.
class HostCopies {
 public:
  HostCopies(const Plan& plan, const cost::PlanCosts& costs, int worker, graph::GraphBuilder& builder);

  /// Before and after the layer's work is added to `chain`.
  void enter(const Action& action, int layer, ChainBuilder& chain);
  void leave(const Action& action, int layer, ChainBuilder& chain);

 private:
  /// The swapped block that holds the layer, if the action needs its weights.
  const cost::SwappedBlock* swapped_block(const Action& action, int layer) const;
  TaskId copy(HostCopy direction, const Action& action, double bytes, std::initializer_list<TaskId> after);

  const Plan& plan_;
  const cost::PlanCosts& costs_;
  int worker_;
  graph::GraphBuilder& builder_;
  std::array<TaskId, 2> last_copy_{no_task, no_task};  ///< By direction.

  TakenInTurn<cost::swap_buffers> weight_buffers_;
  const cost::SwappedBlock* loaded_ = nullptr;

  /// One layer's activations are at work, and one's on their way.
  TakenInTurn<2> outgoing_, incoming_;
  Moment on_gpu_since_;                           ///< Of the open layer's activations.
  std::map<std::pair<int, int>, TaskId> stored_;  ///< By microbatch and layer.
};

/// An optimizer step of `seconds` whose `streamed_bytes` come from host memory and return there, chunk by chunk.
TaskChain add_streamed_step(graph::GraphBuilder& builder, int worker, double seconds, double streamed_bytes);

}  // namespace bubblesim::lower
