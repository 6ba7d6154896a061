#include "sim/network/transfer.hpp"

#include <algorithm>
#include <map>

namespace bubblesim::network {
namespace {

Transfer with_link_loads(Transfer transfer, Network& network) {
  std::map<int, double> shares;
  for (const Flow& flow : transfer.flows) {
    for (int id : network.route(flow.from, flow.to).links) {
      const Link& link = network.links()[id];
      double& share = shares[id];
      if (share > 0) transfer.disjoint = false;
      share = link.shared ? share + flow.share : std::max(share, flow.share);
      if (share / link.rate <= transfer.seconds_per_byte) continue;
      transfer.seconds_per_byte = share / link.rate;
      transfer.slowest_link = id;
      transfer.contended_link = link.shared ? id : -1;
    }
  }
  for (const auto& [id, share] : shares) {
    if (const Link& link = network.links()[id]; link.shared) transfer.loads.push_back({id, share / link.rate});
  }
  return transfer;
}

/// Of flows that all start at once and need no other.
Transfer direct_transfer(std::vector<Flow> flows, Network& network) {
  double latency = 0;
  for (const Flow& flow : flows) latency = std::max(latency, network.route(flow.from, flow.to).latency);
  return with_link_loads({.flows = std::move(flows), .latency = latency}, network);
}

Transfer all_to_all_transfer(const Groups& groups, Network& network) {
  const auto size = static_cast<double>(groups.front().size());
  std::vector<Flow> flows;
  for (const std::vector<int>& gpus : groups) {
    for (int from : gpus) {
      for (int to : gpus) {
        if (from != to) flows.push_back({from, to, 1 / size / size});
      }
    }
  }
  return direct_transfer(std::move(flows), network);
}

}  // namespace

Transfer message_transfer(RoutedPlatform& cluster, const Groups& pairs) {
  std::vector<Flow> flows;
  for (const std::vector<int>& pair : pairs) flows.push_back({pair.front(), pair.back()});
  return direct_transfer(std::move(flows), cluster);
}

Transfer collective_transfer(RoutedPlatform& cluster, Collective kind, const Groups& groups) {
  const int size = static_cast<int>(groups.front().size());
  invariant(size > 1, "a collective needs two GPUs");
  if (kind == Collective::all_to_all) return all_to_all_transfer(groups, cluster);
  Transfer ring{.steps = (size - 1) * (kind == Collective::all_reduce ? 2 : 1)};
  for (const std::vector<int>& gpus : groups) {
    // A chunk goes round the ring, so each step costs the mean latency of the edges.
    double lap = 0;
    for (const Flow& edge : cluster.rings(gpus)) {
      ring.flows.push_back({edge.from, edge.to, edge.share * ring.steps / size});
      lap += edge.share * cluster.route(edge.from, edge.to).latency;
    }
    ring.latency = std::max(ring.latency, lap * ring.steps / size);
  }
  return with_link_loads(std::move(ring), cluster);
}

}  // namespace bubblesim::network
