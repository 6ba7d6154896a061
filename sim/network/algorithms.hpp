#pragma once

#include <optional>
#include <vector>

#include "sim/network/protocols.hpp"
#include "sim/network/routed_platform.hpp"
#include "sim/network/transfer.hpp"

namespace bubblesim::network {

/// How a collective of one size runs. It first takes `overhead`, which keeps no link busy, and then its bytes flow.
struct Choice {
  const Transfer* transfer = nullptr;
  double overhead = 0;
  double flowing = 0;  ///< Seconds, while nothing competes with it.

  double seconds() const { return overhead + flowing; }
};

/// The ways in which groups can run one kind of collective side by side, under the platform's CollectiveModel. Bytes
/// are those of one group's whole tensor. `RoutedPlatform::algorithms` remembers these.
class CollectiveAlgorithms {
 public:
  /// Of a group of one, which takes no time.
  CollectiveAlgorithms() : transfers_(1), protocols_{{0, {}}} {}
  /// Throws InputError if the platform lacks a route.
  CollectiveAlgorithms(RoutedPlatform& cluster, Collective kind, const Groups& groups);

  /// One per algorithm, the ring first. Their `latency` is that of an empty collective.
  const std::vector<Transfer>& transfers() const { return transfers_; }

  /// By NCCL's rule: the algorithm and protocol that take the least time with the links to themselves.
  Choice choose(double bytes) const;
  /// The same as under NCCL_ALGO. Empty if these groups cannot run that algorithm.
  std::optional<Choice> choose(double bytes, Algorithm only) const;
  double seconds(double bytes) const { return choose(bytes).seconds(); }

 private:
  void add(Transfer transfer, const std::vector<Protocol>& protocols);
  Choice least(double bytes, std::optional<Algorithm> only) const;

  std::vector<Transfer> transfers_;
  std::vector<std::pair<std::size_t, Protocol>> protocols_;  ///< Each with the index of its transfer.
};

}  // namespace bubblesim::network
