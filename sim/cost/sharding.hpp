#pragma once

#include <cstdint>

#include "sim/plan/plan.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::cost {

/// When a shard group all-gathers its weights.
enum class Gathering : std::uint8_t {
  never,
  after_step,
  first_forward,
  every_forward,
  every_pass,  ///< For each forward and input gradient, after which they are freed again.
};

/// What a device's replicas hold and exchange under a plan's sharding, shard group and style (docs/collectives.md).
struct ShardingRules {
  int group = 1;   ///< Data ranks that reduce and gather together; all of them if nothing is sharded.
  int groups = 1;  ///< If there are several, the holders of each shard all-reduce it once an iteration.
  /// The parts into which each is divided for as long as it is not in use.
  int weight_shards = 1, gradient_shards = 1, optimizer_shards = 1;

  Collective reduction = Collective::all_reduce;  ///< Of a bucket of gradients, inside a group.
  bool reduces_every_backward = false;            ///< Otherwise only during a stage's last.
  bool overlaps_reduction = true;                 ///< Otherwise compute waits for each.
  Gathering gathering = Gathering::never;

  bool gathers_for_passes() const { return gathering > Gathering::after_step; }
  /// Whether a pass may have to wait for the replicas' collectives.
  bool holds_up_passes() const { return reduces_every_backward || gathers_for_passes(); }

  /// Whether an action gathers its stage's weights. `first` if the stage has run nothing before it.
  bool gathers(ActionKind kind, bool first) const;
  /// How often a stage does so, and reduces its gradients, in one iteration.
  int gathers_per_iteration(int microbatches) const;
  int reductions_per_iteration(int microbatches) const { return reduces_every_backward ? microbatches : 1; }
};

/// Reads only the plan's `dp` and `cp`, and its three settings of sharding.
ShardingRules sharding_rules(const Plan& plan);

/// DDP's 25 MiB. A sharded optimizer has only rings, whose latency grows with the group, so its buckets grow too.
double usual_bucket_bytes(const ShardingRules& rules);

}  // namespace bubblesim::cost
