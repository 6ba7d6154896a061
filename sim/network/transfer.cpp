#include "sim/network/transfer.hpp"

#include <algorithm>
#include <map>

namespace bubblesim::network {

double Transfer::load_on(int link) const {
  const auto found = std::ranges::lower_bound(loads, link, {}, &LinkLoad::link);
  return found != loads.end() && found->link == link ? found->seconds_per_byte : 0;
}

Transfer with_link_loads(Transfer transfer, Network& network) {
  network.prepare_routes(transfer.flows);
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

Transfer direct_transfer(std::vector<Flow> flows, Network& network) {
  network.prepare_routes(flows);
  double latency = 0;
  for (const Flow& flow : flows) latency = std::max(latency, network.route(flow.from, flow.to).latency);
  return with_link_loads({.flows = std::move(flows), .latency = latency}, network);
}

Transfer message_transfer(Network& network, const Groups& pairs) {
  std::vector<Flow> flows;
  for (const std::vector<int>& pair : pairs) flows.push_back({pair.front(), pair.back()});
  return direct_transfer(std::move(flows), network);
}

Transfer host_transfer(Network& network, const std::vector<int>& gpus, HostCopy direction) {
  std::vector<Flow> flows;
  flows.reserve(gpus.size());
  for (int gpu : gpus)
    flows.push_back(direction == HostCopy::to_host ? Flow{gpu, host_memory} : Flow{host_memory, gpu});
  return direct_transfer(std::move(flows), network);
}

}  // namespace bubblesim::network
