#pragma once

#include <cstdint>
#include <vector>

#include "sim/graph/task_graph.hpp"
#include "sim/plan/plan.hpp"

namespace bubblesim::plan {

/// Which GPUs do what under a plan's degrees and layout. A worker is a tensor-parallel group, and is known by its
/// index. A new parallel axis gets its groups here.
struct Mesh {
  int pp = 1, dp = 1, tp = 1;
  Layout layout = Layout::dp_inside;

  std::int64_t gpus() const { return std::int64_t{pp} * dp * tp; }
  int worker(int device, int replica) const { return device * dp + replica; }

  std::vector<Worker> workers() const {
    std::vector<Worker> all;
    for (int device = 0; device < pp; ++device) {
      for (int replica = 0; replica < dp; ++replica)
        all.push_back({first_gpu(layout, pp, dp, tp, replica, device), tp, device, replica});
    }
    return all;
  }

  /// The workers that hold the device's layers, and so reduce their gradients together.
  std::vector<int> replica_group(int device) const {
    std::vector<int> group(dp);
    for (int replica = 0; replica < dp; ++replica) group[replica] = worker(device, replica);
    return group;
  }

  /// The parts into which `sharding` divides the state that `level` is the first to shard.
  int shards(Sharding sharding, Sharding level) const { return sharding >= level ? dp : 1; }
};

inline Mesh mesh_of(const Plan& plan) { return {plan.pp(), plan.dp, plan.tp, plan.layout}; }

}  // namespace bubblesim::plan
