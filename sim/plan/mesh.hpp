#pragma once

#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "sim/graph/task_graph.hpp"
#include "sim/plan/plan.hpp"
#include "sim/platform/platform.hpp"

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

  /// The workers that hold the device's layers, and so sum their gradients.
  std::vector<int> replica_group(int device) const { return shard_groups(device, dp).front(); }

  /// The same, in runs of `size`, which divides `dp`.
  std::vector<std::vector<int>> shard_groups(int device, int size) const {
    std::vector<std::vector<int>> groups(dp / size);
    for (int replica = 0; replica < dp; ++replica) groups[replica / size].push_back(worker(device, replica));
    return groups;
  }

  /// Per place in a shard group of `size`, the workers that hold that shard.
  std::vector<std::vector<int>> shard_holders(int device, int size) const {
    std::vector<std::vector<int>> groups(size);
    for (int replica = 0; replica < dp; ++replica) groups[replica % size].push_back(worker(device, replica));
    return groups;
  }

  /// The largest shard group that nowhere spans nodes. The platform has at least `gpus()`.
  int shard_group_in_node(const Platform& platform) const {
    const auto node_of = [&](int device, int replica) {
      return platform.gpus[first_gpu(layout, pp, dp, tp, replica, device)].node;
    };
    int size = dp;
    for (int device = 0; device < pp; ++device) {
      for (int replica = 1; replica < dp; ++replica) {
        if (node_of(device, replica) != node_of(device, replica - 1)) size = std::gcd(size, replica);
      }
    }
    return size;
  }
};

/// Why a shard group of `size` does not suit `dp` replicas, if it does not.
std::optional<std::string> shard_group_fault(int size, int dp);

inline Mesh mesh_of(const Plan& plan) { return {plan.pp(), plan.dp, plan.tp, plan.layout}; }

}  // namespace bubblesim::plan
