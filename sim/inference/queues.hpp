#pragma once

#include <vector>

#include "sim/graph/graph_builder.hpp"

namespace bubblesim::inference {

/// Keeps each worker's compute tasks in the order in which they are added.
class WorkerQueues {
 public:
  explicit WorkerQueues(graph::GraphBuilder& builder) : builder_(builder), awaited_(builder.graph().workers.size()) {}

  /// The worker's next compute task will not start before `task` has ended.
  void wait_for(int worker, TaskId task) { awaited_[worker].push_back(task); }

  TaskId compute(int worker, const Label& label, double seconds) {
    const TaskId task = builder_.compute(worker, label, seconds);
    for (const TaskId earlier : awaited_[worker]) builder_.after(earlier, task);
    awaited_[worker] = {task};
    return task;
  }

 private:
  graph::GraphBuilder& builder_;
  std::vector<std::vector<TaskId>> awaited_;
};

/// One GPU's part in an operation.
struct TaskRun {
  TaskId first = no_task, last = no_task;
};

}  // namespace bubblesim::inference
