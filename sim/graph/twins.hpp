#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "sim/graph/task_graph.hpp"
#include "sim/platform/network.hpp"

namespace bubblesim::graph {

/// A digest of all that tells a part of a run from others.
class Colour {
 public:
  Colour& mix(std::uint64_t value) {
    // SplitMix64's finaliser (Steele et al., OOPSLA 2014).
    value += bits_ * 0xd1342543de82ef95 + 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    bits_ = value ^ value >> 31;
    return *this;
  }
  Colour& mix_real(double value) { return mix(std::bit_cast<std::uint64_t>(value)); }
  std::uint64_t bits() const { return bits_; }

 private:
  std::uint64_t bits_ = 0;
};

/// What runs the same tasks as the other replicas, at its own speed and over its own links.
struct ReplicaOutline {
  Colour speeds;
  std::vector<int> patterns;  ///< Those of its own, in the same order for all replicas.
};

/// Finds the replicas, patterns, flows and links that the network cannot tell apart, by colour refinement: two stay
/// twins only while they meet twins everywhere, as many of each. Max-min sharing then gives twin flows one rate at all
/// times. `joint` are the patterns in which all replicas take part; any other pattern of the graph must stay unused.
/// Workers lie side by side by replica. No twins are returned if the classes take too long to settle.
Twins find_twins(const TaskGraph& graph, Network& network, const std::vector<ReplicaOutline>& replicas,
                 const std::vector<int>& joint);

}  // namespace bubblesim::graph
