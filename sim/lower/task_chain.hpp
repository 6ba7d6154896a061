#pragma once

#include <utility>
#include <vector>

#include "sim/graph/graph_builder.hpp"

namespace bubblesim::lower {

/// The first and last of a chain of tasks.
struct TaskChain {
  TaskId first = no_task, last = no_task;
};

/// Joins a worker's compute into as few tasks as the transfers between allow. The chain starts and ends with tasks that
/// all others of it follow and precede.
class ChainBuilder {
 public:
  ChainBuilder(graph::GraphBuilder& builder, int worker, const Label& label)
      : builder_(builder), worker_(worker), label_(label) {}

  const Label& label() const { return label_; }

  /// `stall_seconds` are spent in collectives that are folded into the task.
  void compute(double seconds, double stall_seconds = 0) {
    seconds_ += seconds;
    computed_ += seconds;
    stall_ += stall_seconds;
  }
  /// All the compute that it has been given.
  double computed_seconds() const { return computed_; }
  /// Makes a task of the compute so far, if it needs one. Returns the task with which all so far has ended.
  TaskId flush() {
    if (seconds_ == 0 && stall_ == 0 && awaited_.empty() && chain_.last != no_task) return chain_.last;
    const TaskId task = builder_.compute(worker_, label_, std::exchange(seconds_, 0), std::exchange(stall_, 0));
    for (const TaskId earlier : std::exchange(awaited_, {})) builder_.after(earlier, task);
    return append(task);
  }
  /// Call `flush` before making `task`.
  TaskId append(TaskId task) {
    builder_.after(chain_.last, task);
    chain_ = {chain_.first == no_task ? task : chain_.first, task};
    return task;
  }
  /// The compute from here on waits for `task`, unless that is `no_task`.
  void await(TaskId task) {
    if (task == no_task) return;
    flush();
    awaited_.push_back(task);
  }
  TaskChain finish() {
    flush();
    return chain_;
  }

 private:
  graph::GraphBuilder& builder_;
  int worker_;
  Label label_;
  TaskChain chain_;
  double seconds_ = 0, stall_ = 0, computed_ = 0;
  std::vector<TaskId> awaited_;
};

}  // namespace bubblesim::lower
