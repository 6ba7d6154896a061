#pragma once

#include <vector>

#include "sim/platform/network.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim::network {

/// One way through all GPUs of a group: per node, its GPUs in turn, from the one that is next to the channel's NIC.
using Channel = std::vector<std::vector<int>>;

/// The channels over which a group of at least two GPUs runs its collectives, each with an equal share of the data. As
/// in NCCL, a group that spans nodes has one per NIC that helps, and a group inside a node as many as its
/// point-to-point links can carry; the ideal ring counts only links that are named NVLinks. Any other group has one, in
/// rank order.
std::vector<Channel> channels_of(const std::vector<int>& gpus, const Platform& platform, Network& network);

/// The edges of a ring on each channel, merged.
std::vector<Flow> ring_edges(const std::vector<Channel>& channels);

/// One flow per ordered pair of GPUs, with the sum of its edges' shares over `divisor`.
std::vector<Flow> merged_edges(const std::vector<Flow>& edges, double divisor);

/// Whether one of its links has "nvlink" in its id, in any case.
bool crosses_named_nvlink(const Route& route, const Network& network);
/// Whether the first GPU reaches all the others through the same link, as on a switch. There are at least two.
bool behind_one_port(const std::vector<int>& gpus, Network& network);

}  // namespace bubblesim::network
