#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "sim/cost/context.hpp"
#include "sim/graph/graph_builder.hpp"
#include "sim/inference/plan.hpp"
#include "sim/inference/queues.hpp"

namespace bubblesim::inference {

inline bool needs_other_tokens(const SpatialTraffic& spatial) {
  return spatial.attentions > 0 || spatial.convolutions > 0;
}

/// What one layer's exchange adds to `least_tasks`, in a pass on several GPUs.
double exchange_tasks(const Operation& pass);

/// Lowers what the GPUs that divide a pass's tokens exchange in a layer.
class ExchangeLowering {
 public:
  /// Transfers, by the rank of a GPU that needs them.
  using Arrivals = std::vector<std::vector<TaskId>>;

  ExchangeLowering(const Workload& workload, const Platform& platform, graph::GraphBuilder& builder,
                   WorkerQueues& queues);

  bool exchanges(int layer) const { return needs_other_tokens(spatial_[layer]); }

  /// What the exchange changes in the layer's time on that worker: its launches and copies, less the steps of a ring,
  /// which `lower` adds itself.
  double changed_seconds(const Operation& pass, int layer, int worker);
  /// Compute that starts with the collective `beside`, which may be `no_task`.
  double slowed(int worker, double compute_seconds, TaskId beside) const;
  /// The most that each GPU holds at once of the others' keys and values, besides stale ones.
  double buffer_bytes(const Operation& pass) const;

  /// `workers` stand for the pass's GPUs. The exchange follows their `runs`, which the steps of a ring extend.
  Arrivals lower(const Operation& pass, int layer, const std::vector<int>& workers, std::vector<TaskRun>& runs);

 private:
  const cost::SharedAttention& attention(const Operation& pass, int layer, int worker);
  TaskId trade_heads(const Operation& pass, int layer, const std::vector<int>& workers, std::vector<TaskRun>& runs);
  TaskId collective_after(const std::vector<TaskRun>& runs, int pattern, const Operation& pass, double bytes);

  const Workload& workload_;
  const Platform& platform_;
  graph::GraphBuilder& builder_;
  WorkerQueues& queues_;
  std::vector<SpatialTraffic> spatial_;
  std::vector<double> slowdowns_;                              ///< By GPU type.
  std::map<std::tuple<int, int, int, double>, double> joins_;  ///< Seconds, by GPU type, layer, GPUs and samples.
  /// By GPU type, layer, GPUs, ring, batch and patches.
  std::map<std::tuple<int, int, int, int, int, int>, cost::SharedAttention> attentions_;
};

}  // namespace bubblesim::inference
