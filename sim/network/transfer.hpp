#pragma once

#include <vector>

#include "sim/network/routed_platform.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::network {

/// Sets of GPUs that communicate side by side, each among itself. All have the same size, at least two.
using Groups = std::vector<std::vector<int>>;

struct LinkLoad {
  int link = 0;
  double seconds_per_byte = 0;
};

/// A message or a collective as the flows that it starts together, and its cost while nothing competes with it.
/// Its bytes are those of one group's whole tensor.
struct Transfer {
  std::vector<Flow> flows;
  int steps = 1;                ///< Of a ring.
  double latency = 0;           ///< Of all steps.
  double seconds_per_byte = 0;  ///< As set by its slowest link.
  int slowest_link = -1;
  int contended_link = -1;      ///< The slowest, unless that one gives every flow its whole rate.
  bool disjoint = true;         ///< No two of its flows use one link.
  std::vector<LinkLoad> loads;  ///< Of the links that flows compete for, by ascending link.

  double seconds(double bytes) const { return latency + bytes * seconds_per_byte; }
};

/// These throw InputError if the platform lacks a route.

/// From the first GPU of each pair to its second.
Transfer message_transfer(RoutedPlatform& cluster, const Groups& pairs);
/// On rings, but for an all-to-all, whose GPUs send to each other directly.
Transfer collective_transfer(RoutedPlatform& cluster, Collective kind, const Groups& groups);

}  // namespace bubblesim::network
