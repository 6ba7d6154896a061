#pragma once

#include <vector>

#include "sim/platform/network.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim::network {

/// The rings over which a group runs its collectives, each with an equal share of the data. As in NCCL, a ring visits
/// a node's GPUs together, a group that spans nodes has a ring per NIC, and a group inside a node has as many as its
/// point-to-point NVLinks (ids that start with "nvlink") can carry. Any other group has one, in rank order.
///
/// Returns the rings' edges, those between the same two GPUs merged. `gpus` has at least two.
std::vector<Flow> ring_edges(const std::vector<int>& gpus, const Platform& platform, Network& network);

}  // namespace bubblesim::network
