#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "sim/platform/network.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim::network {

/// A network as a run with host copies meets it. Routes between nodes may leave out the GPUs' PCIe slots while those
/// carry nothing else. Beside copies they do, so here such a route also crosses the slot at each end: the first link of
/// the GPU's `to_host` prop, if that is a PCIe link. Latencies stay as they are.
class SharedSlots final : public Network {
 public:
  /// Both must outlive it.
  SharedSlots(Network& network, const Platform& platform) : network_(network), platform_(platform) {}

  const std::vector<Link>& links() const override { return network_.links(); }
  /// The other network's own object, unless links were added.
  const Route& route(int from, int to) override;

 private:
  std::optional<int> slot(int gpu, bool up);

  Network& network_;
  const Platform& platform_;
  std::map<std::pair<int, int>, Route> longer_;
};

}  // namespace bubblesim::network
