#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "sim/graph/graph_builder.hpp"
#include "sim/inference/plan.hpp"

namespace bubblesim::inference {

/// Keeps each worker's compute tasks in the order in which they are added.
class WorkerQueues {
 public:
  explicit WorkerQueues(graph::GraphBuilder& builder) : builder_(builder), awaited_(builder.graph().workers.size()) {}

  /// The worker's next compute task will not start before `task` has ended.
  void wait_for(int worker, TaskId task) { awaited_[worker].push_back(task); }
  TaskId compute(int worker, const Label& label, double seconds);

 private:
  graph::GraphBuilder& builder_;
  std::vector<std::vector<TaskId>> awaited_;
};

/// One GPU's part in an operation.
struct TaskRun {
  TaskId first = no_task, last = no_task;
};

/// Lowers the inside of passes: their compute, their working memory, and what the GPUs that share one exchange.
class PassLowering {
 public:
  PassLowering(const Workload& workload, const Platform& platform, graph::GraphBuilder& builder, WorkerQueues& queues);

  /// A run for each of `workers`, which stand for the pass's GPUs. The last step refreshes no stale buffer.
  std::vector<TaskRun> lower(const Operation& pass, const std::vector<int>& workers, bool last_step);

  /// About how many tasks `lower` makes. Each flow of an all-to-all counts as one, since it costs as much to simulate.
  double least_tasks(const Operation& pass) const;

 private:
  /// Transfers, by the rank of a GPU that needs them.
  using Arrivals = std::vector<std::vector<TaskId>>;

  std::vector<TaskRun> lower_segments(const Operation& pass, const std::vector<int>& workers, bool last_step);
  Arrivals exchange(const Operation& pass, int layer, const std::vector<int>& workers,
                    const std::vector<TaskRun>& runs);
  void await(const std::vector<int>& workers, const Arrivals& arrivals);
  double seconds(const Operation& pass, int worker, LayerRange layers);
  double working(const Operation& pass);

  const Workload& workload_;
  const Platform& platform_;
  graph::GraphBuilder& builder_;
  WorkerQueues& queues_;
  std::vector<SpatialTraffic> spatial_;
  std::vector<int> exchanging_;  ///< The layers that need other GPUs' tokens.
  double most_key_value_bytes_ = 0;
  std::map<std::pair<std::vector<int>, int>, Arrivals> refreshes_;  ///< Under way, by workers and layer.
  std::map<std::tuple<int, double, LayerRange>, double> seconds_;   ///< By GPU type and samples.
  std::map<LayerRange, double> working_;
};

}  // namespace bubblesim::inference
