#pragma once

#include <vector>

#include "sim/network/rings.hpp"

/// The edges of NCCL's all-reduces other than the ring. Shares are of the whole tensor, and edges are merged.
namespace bubblesim::network {

/// Two binary trees over the first GPUs of each channel's nodes, up and down. Each tree carries half of the data, and
/// the leaves of one are the inner nodes of the other. A node thus sends the tensor once if there are two, and at most
/// twice if there are more. Empty for one node.
std::vector<Flow> tree_edges(const std::vector<Channel>& channels);

/// Inside each node, along each channel towards its first GPU and back.
std::vector<Flow> chain_edges(const std::vector<Channel>& channels);

/// Inside each node, what reduction in the switch puts on the GPUs' ports, as flows between neighbours. Every GPU sends
/// the whole tensor to the switch and gets the whole result. The GPUs that collect the sums, which are those next to a
/// NIC if there are several nodes, also receive and send their part of them.
std::vector<Flow> switch_edges(const std::vector<Channel>& channels);

}  // namespace bubblesim::network
