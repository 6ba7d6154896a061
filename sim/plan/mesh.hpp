#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/graph/task_graph.hpp"
#include "sim/network/transfer.hpp"
#include "sim/plan/plan.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim::plan {

/// The axes inside a worker, innermost first.
enum class Axis : std::uint8_t { tensor, ulysses, ring };

/// Which GPUs do what under a plan's degrees and layout. A worker is the cp × tp GPUs that run one device of one
/// replica in lockstep, and is known by its index. A data rank is one of a device's dp × cp tensor-parallel groups,
/// which all hold the same weights. A new parallel axis gets its groups here.
struct Mesh {
  int pp = 1, dp = 1, tp = 1;
  Layout layout = Layout::dp_inside;
  int cp = 1, ring = 1;

  auto operator<=>(const Mesh&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads it.

  std::int64_t gpus() const { return std::int64_t{pp} * dp * cp * tp; }
  int data_ranks() const { return dp * cp; }
  int worker(int device, int replica) const { return device * dp + replica; }
  int degree(Axis axis) const { return axis == Axis::tensor ? tp : axis == Axis::ring ? ring : cp / ring; }

  std::vector<Worker> workers() const;
  /// The workers that hold the device's layers.
  std::vector<int> replica_group(int device) const;

  /// The worker's GPUs, in groups along `axis`.
  network::Groups groups_along(Axis axis, const Worker& worker) const;
  /// The GPUs that shard the same weights, for runs of `size` data ranks. It divides their number.
  network::Groups shard_groups(int device, int size) const;
  /// The GPUs that then hold the same shard.
  network::Groups shard_holders(int device, int size) const;

  /// The largest shard group that nowhere spans nodes. The platform has at least `gpus()`.
  int shard_group_in_node(const Platform& platform) const;

  /// "pp 2 × dp 4 × tp 1", with cp if there is any.
  std::string text() const;
};

/// Why a shard group of `size` does not suit that many data ranks, if it does not.
std::optional<std::string> shard_group_fault(int size, int data_ranks);

inline Mesh mesh_of(const Plan& plan) { return {plan.pp(), plan.dp, plan.tp, plan.layout, plan.cp, plan.ring}; }

}  // namespace bubblesim::plan
