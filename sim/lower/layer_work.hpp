#pragma once

#include <array>
#include <vector>

#include "sim/cost/layer_costs.hpp"
#include "sim/cost/segments.hpp"
#include "sim/graph/graph_builder.hpp"
#include "sim/graph/twins.hpp"
#include "sim/lower/host_copies.hpp"
#include "sim/lower/task_chain.hpp"

namespace bubblesim::lower {

/// Turns a segment's layers into compute tasks, and the worker's own collectives and host copies between them.
class LayerWork {
 public:
  LayerWork(const Plan& plan, const Workload& workload, const cost::PlanCosts& costs,
            const cost::WorkerCosts& worker_costs, graph::GraphBuilder& builder);

  /// With `fold`, the collectives become stalls in the compute. Call it in the order of the worker's segments.
  /// The replicas' collectives that start with the segment take `beside_seconds`.
  TaskChain add(int worker, const Action& action, const cost::Segment& segment, double beside_seconds, bool fold);

  const cost::LayerCosts& layers(int worker) const { return *layers_[worker]; }
  /// The patterns of the collectives inside the worker.
  std::vector<int> patterns(int worker) const;
  /// Mixes in all that sets the time of the worker's own work.
  void describe_speed(int worker, Digest& colour) const;

 private:
  void add_exchange(int worker, const cost::Exchange& exchange, bool fold, ChainBuilder& chain);

  static constexpr std::size_t pattern_slots = 3 * collective_names.size();
  static constexpr std::size_t slot_of(plan::Axis axis, Collective kind) {
    return static_cast<std::size_t>(axis) * collective_names.size() + static_cast<std::size_t>(kind);
  }

  const Plan& plan_;
  const cost::PlanCosts& costs_;
  graph::GraphBuilder& builder_;
  // Per worker.
  std::vector<const cost::LayerCosts*> layers_;
  std::vector<std::array<int, pattern_slots>> patterns_;  ///< By axis and kind of collective; -1 if unused.
  std::vector<HostCopies> copies_;                        ///< Empty if the passes copy nothing.
};

}  // namespace bubblesim::lower
