#include "sim/network/slot_sharing.hpp"

#include <algorithm>

#include "sim/platform/link_kinds.hpp"

namespace bubblesim::network {

std::optional<int> SharedSlots::slot(int gpu, bool up) {
  const std::vector<std::string>& ids = platform_.gpus[gpu].to_host;
  if (ids.empty() || platform::kind_of_link(ids.front()) != platform::LinkKind::slot) return std::nullopt;
  return up ? network_.route(gpu, host_memory).links.front() : network_.route(host_memory, gpu).links.back();
}

const Route& SharedSlots::route(int from, int to) {
  const Route& declared = network_.route(from, to);
  if (from == host_memory || to == host_memory || platform_.gpus[from].node == platform_.gpus[to].node) return declared;
  if (const auto known = longer_.find({from, to}); known != longer_.end()) return known->second;
  Route route = declared;
  for (const bool up : {true, false}) {
    const std::optional<int> link = slot(up ? from : to, up);
    if (!link || std::ranges::count(route.links, *link) > 0) continue;
    route.links.insert(up ? route.links.begin() : route.links.end(), *link);
    route.rate = std::min(route.rate, links()[*link].rate);
  }
  return route.links == declared.links ? declared : longer_[{from, to}] = std::move(route);
}

}  // namespace bubblesim::network
