#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "sim/graph/graph_builder.hpp"
#include "sim/inference/exchanges.hpp"
#include "sim/inference/plan.hpp"
#include "sim/inference/queues.hpp"
#include "sim/inference/sharded_weights.hpp"

namespace bubblesim::inference {

/// Lowers the inside of passes: their compute and working memory, between their exchanges and their gathers of weights.
class PassLowering {
 public:
  PassLowering(const Workload& workload, const Platform& platform, graph::GraphBuilder& builder, WorkerQueues& queues,
               WeightGathers& gathers);

  /// A run for each of `workers`, which stand for the pass's GPUs. The last step refreshes no stale buffer.
  std::vector<TaskRun> lower(const Operation& pass, const std::vector<int>& workers, bool last_step);

 private:
  using Arrivals = ExchangeLowering::Arrivals;

  void add_segment(const Operation& pass, LayerRange layers, const std::vector<int>& workers,
                   std::vector<TaskRun>& runs);
  void add_exchanging_segment(const Operation& pass, LayerRange layers, const std::vector<int>& workers,
                              std::vector<TaskRun>& runs, bool last_step);
  void await(const std::vector<int>& workers, const Arrivals& arrivals);
  double seconds(const Operation& pass, int worker, LayerRange layers);
  double working(const Operation& pass);

  const Workload& workload_;
  const Platform& platform_;
  graph::GraphBuilder& builder_;
  WorkerQueues& queues_;
  WeightGathers& gathers_;
  ExchangeLowering exchanges_;
  std::map<std::pair<std::vector<int>, int>, Arrivals> refreshes_;  ///< Under way, by workers and layer.
  std::map<int, TaskId> refreshing_;  ///< By worker, the gather that starts with its next segment.
  std::map<std::tuple<int, double, LayerRange>, double> seconds_;  ///< By GPU type and samples.
  std::map<LayerRange, double> working_;
};

}  // namespace bubblesim::inference
