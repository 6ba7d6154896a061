#pragma once

#include <cstdint>
#include <vector>

#include "sim/platform/network.hpp"

namespace bubblesim {

enum class HostCopy : std::uint8_t { to_host, to_gpu };

}  // namespace bubblesim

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
  int steps = 1;                ///< In which its flows advance together.
  double latency = 0;           ///< Of all steps.
  double seconds_per_byte = 0;  ///< As set by its slowest link.
  int slowest_link = -1;
  int contended_link = -1;      ///< The slowest, unless that one gives every flow its whole rate.
  bool disjoint = true;         ///< No two of its flows use one link.
  std::vector<LinkLoad> loads;  ///< Of the links that flows compete for, by ascending link.
  Algorithm algorithm = Algorithm::direct;
  bool in_step = false;  ///< As in Pattern.

  double seconds(double bytes) const { return latency + bytes * seconds_per_byte; }
  /// The seconds for which one byte keeps that link busy; 0 unless it is in `loads`.
  double load_on(int link) const;
};

// These throw InputError if the platform lacks a route.

/// `transfer`, with all that follows from its flows' routes but the latency.
Transfer with_link_loads(Transfer transfer, Network& network);
/// Of flows that all start at once and need no other.
Transfer direct_transfer(std::vector<Flow> flows, Network& network);
/// From the first GPU of each pair to its second.
Transfer message_transfer(Network& network, const Groups& pairs);
/// Every one of the GPUs copies the transfer's bytes to its host memory, or from there.
Transfer host_transfer(Network& network, const std::vector<int>& gpus, HostCopy direction);

}  // namespace bubblesim::network
