#pragma once

#include <cstdint>
#include <vector>

#include "sim/graph/task_graph.hpp"
#include "sim/platform/network.hpp"

namespace bubblesim::lower {

/// Who else uses the links of a worker's tensor-parallel collectives. Where nobody can, they are folded into compute.
enum class LinkSharing : std::uint8_t {
  nobody,
  own_replicas,  ///< Only collectives of the replicas, none of which starts before this worker has reached it.
  others,
};

/// `inside[w]` are the patterns of worker w's own collectives, and `across[d]` those of the replicas of device d.
/// Every other pattern of the graph counts as traffic that can come at any time.
std::vector<LinkSharing> link_sharing(const TaskGraph& graph, Network& network,
                                      const std::vector<std::vector<int>>& inside,
                                      const std::vector<std::vector<int>>& across);

}  // namespace bubblesim::lower
