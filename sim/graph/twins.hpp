#pragma once

#include <vector>

#include "sim/core/digest.hpp"
#include "sim/graph/task_graph.hpp"
#include "sim/platform/network.hpp"

namespace bubblesim::graph {

/// What runs the same tasks as the other replicas, at its own speed and over its own links.
struct ReplicaOutline {
  Digest speeds;
  std::vector<int> patterns;  ///< Those of its own, in the same order for all replicas.
};

/// Finds the replicas, patterns, flows and links that the network cannot tell apart, by colour refinement: two stay
/// twins only while they meet twins everywhere, as many of each. Max-min sharing then gives twin flows one rate at all
/// times. `joint` are the patterns in which all replicas take part; any other pattern of the graph must stay unused.
/// Workers lie side by side by replica. No twins are returned if the classes take too long to settle.
Twins find_twins(const TaskGraph& graph, Network& network, const std::vector<ReplicaOutline>& replicas,
                 const std::vector<int>& joint);

}  // namespace bubblesim::graph
