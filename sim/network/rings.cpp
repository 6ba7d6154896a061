#include "sim/network/rings.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "sim/core/text.hpp"
#include "sim/network/transfer.hpp"

namespace bubblesim::network {
namespace {

using Ring = std::vector<int>;

/// Rates that differ by less than this share count as equal, since platforms give them rounded.
constexpr double rate_tolerance = 0.01;

/// Packs as many rings of one rate as it can into the links among a node's GPUs, by backtracking with a fixed budget.
class RingPacker {
 public:
  RingPacker(const Ring& gpus, Network& network, double rate) : gpus_(gpus), rate_(rate) {
    for (const Link& link : network.links()) room_.push_back(link.rate);
    for (int from : gpus) {
      for (int to : gpus) routes_.push_back(from == to ? nullptr : &network.route(from, to));
    }
    extend(0, 1);
  }

  std::vector<Ring> rings() const {
    std::vector<Ring> rings(best_.size() / gpus_.size());
    for (std::size_t i = 0; i < best_.size(); ++i) rings[i / gpus_.size()].push_back(gpus_[best_[i]]);
    return rings;
  }

 private:
  /// Goes on from member `at` of a ring that has visited the members in `visited`.
  void extend(std::size_t at, unsigned visited) {
    constexpr std::size_t most_rings = 32;
    const std::size_t count = gpus_.size();
    const bool closing = visited == (1U << count) - 1;
    for (std::size_t offset = 1; offset < count && budget_ > 0 && best_.size() < most_rings * count; ++offset) {
      const std::size_t next = (at + offset) % count;
      if (closing ? next != 0 : (visited >> next & 1U) != 0) continue;
      --budget_;
      const std::vector<int>& links = routes_[at * count + next]->links;
      if (std::ranges::any_of(links, [&](int link) { return room_[link] < (1 - rate_tolerance) * rate_; })) continue;
      for (int link : links) room_[link] -= rate_;
      path_.push_back(at);
      if (closing && path_.size() > best_.size()) best_ = path_;
      extend(next, closing ? 1 : visited | 1U << next);
      path_.pop_back();
      for (int link : links) room_[link] += rate_;
    }
  }

  const Ring& gpus_;
  double rate_;
  std::vector<double> room_;
  std::vector<const Route*> routes_;
  std::vector<std::size_t> path_, best_;
  int budget_ = 200'000;  ///< Hops to try, which bounds the time spent on a large mesh.
};

std::vector<Ring> rings_inside_node(const Ring& gpus, CollectiveModel model, Network& network) {
  constexpr std::size_t largest_mesh = 16;
  if (gpus.size() < 3 || gpus.size() > largest_mesh) return {gpus};
  const auto has_nvlink = [&](int peer) { return crosses_named_nvlink(network.route(gpus[0], peer), network); };
  if (behind_one_port(gpus, network) ||
      (model == CollectiveModel::ring && std::none_of(gpus.begin() + 1, gpus.end(), has_nvlink)))
    return {gpus};

  std::set<double, std::greater<>> rates;
  for (int from : gpus) {
    for (int to : gpus) {
      if (from != to) rates.insert(network.route(from, to).rate);
    }
  }
  rates.insert(*rates.rbegin() / 2);  // A ring may cross a shared bridge twice.
  std::vector<Ring> best{gpus};
  double best_rate = 0;
  for (double rate : rates) {
    std::vector<Ring> rings = RingPacker(gpus, network, rate).rings();
    if (const double total = rate * static_cast<double>(rings.size()); total > (1 + rate_tolerance) * best_rate) {
      best_rate = total;
      best = std::move(rings);
    }
  }
  return best;
}

/// The first GPU of `node` behind each NIC, where a NIC is a slowest link on the way to `next`.
std::vector<int> nic_leaders(const Ring& node, const Ring& next, Network& network) {
  std::vector<int> leaders;
  std::set<int> taken;
  for (std::size_t i = 0; i < node.size(); ++i) {
    const Route& route = network.route(node[i], next[i % next.size()]);
    const auto is_taken = [&](int link) { return taken.contains(link); };
    if (std::ranges::any_of(route.links, is_taken)) continue;
    leaders.push_back(node[i]);
    for (int link : route.links) {
      if (network.links()[link].rate <= route.rate && network.links()[link].shared) taken.insert(link);
    }
  }
  return leaders;
}

/// Opens each of a node's own rings at each of its entries.
std::vector<Channel> channels_across_nodes(const std::vector<Ring>& nodes, CollectiveModel model, Network& network) {
  std::vector<Flow> looked_at;
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    const Ring& next = nodes[(n + 1) % nodes.size()];
    for (std::size_t i = 0; i < nodes[n].size(); ++i) {
      looked_at.push_back({nodes[n][i], next[i % next.size()]});
      if (i > 0) looked_at.push_back({nodes[n].front(), nodes[n][i]});
    }
  }
  network.prepare_routes(looked_at);
  std::vector<std::vector<Ring>> inner;
  std::vector<std::vector<int>> entries;
  std::size_t inner_count = 1;
  std::size_t entry_count = nodes.front().size();
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    inner.push_back(rings_inside_node(nodes[n], model, network));
    entries.push_back(nic_leaders(nodes[n], nodes[(n + 1) % nodes.size()], network));
    // A mesh's rings leave it at arbitrary GPUs, so only entering at every GPU loads the NICs evenly.
    if (inner.back().size() > 1 && entries.back().size() > 1) entries.back() = nodes[n];
    inner_count = std::max(inner_count, inner.back().size());
    entry_count = std::min(entry_count, entries.back().size());
  }
  std::vector<Channel> channels(inner_count * entry_count);
  for (std::size_t r = 0; r < channels.size(); ++r) {
    for (std::size_t n = 0; n < nodes.size(); ++n) {
      const Ring& ring = inner[n][r / entry_count % inner[n].size()];
      const auto entry = std::ranges::find(ring, entries[n][r % entry_count]);
      std::rotate_copy(ring.begin(), entry, ring.end(), std::back_inserter(channels[r].emplace_back()));
    }
  }
  return channels;
}

/// Over PCIe, a channel that enters in the middle of a socket crosses the bridge once more. Like NCCL's search, this
/// leaves NICs idle where that is faster.
std::vector<Channel> fastest_of_evenly_spaced(const std::vector<Channel>& channels, Network& network) {
  const auto seconds_per_byte = [&](const std::vector<Channel>& some) {
    return with_link_loads({.flows = ring_edges(some)}, network).seconds_per_byte;
  };
  std::vector<Channel> best = channels;
  for (std::size_t stride = 2; stride <= channels.size(); ++stride) {
    if (channels.size() % stride != 0) continue;
    std::vector<Channel> fewer;
    for (std::size_t i = 0; i < channels.size(); i += stride) fewer.push_back(channels[i]);
    if (seconds_per_byte(fewer) < (1 - rate_tolerance) * seconds_per_byte(best)) best = std::move(fewer);
  }
  return best;
}

}  // namespace

bool crosses_named_nvlink(const Route& route, const Network& network) {
  return std::ranges::any_of(
      route.links, [&](int link) { return lowercase(network.links()[link].id).find("nvlink") != std::string::npos; });
}

bool behind_one_port(const std::vector<int>& gpus, Network& network) {
  const auto port_to = [&](int peer) { return network.route(gpus[0], peer).links.front(); };
  return std::all_of(gpus.begin() + 1, gpus.end(), [&](int peer) { return port_to(peer) == port_to(gpus[1]); });
}

std::vector<Channel> channels_of(const std::vector<int>& gpus, const Platform& platform, Network& network) {
  std::vector<Ring> nodes;
  std::map<int, std::size_t> position;
  for (int gpu : gpus) {
    const auto [found, fresh] = position.emplace(platform.gpus[gpu].node, nodes.size());
    if (fresh) nodes.emplace_back();
    nodes[found->second].push_back(gpu);
  }
  if (nodes.size() > 1) {
    std::vector<Channel> channels = channels_across_nodes(nodes, platform.collectives, network);
    const Ring& first = nodes.front();
    const bool over_pcie = platform.collectives == CollectiveModel::nccl && first.size() > 2 &&
                           !crosses_named_nvlink(network.route(first[1], first[2]), network);
    return over_pcie ? fastest_of_evenly_spaced(channels, network) : channels;
  }
  std::vector<Channel> channels;
  for (Ring& ring : rings_inside_node(gpus, platform.collectives, network)) channels.push_back({std::move(ring)});
  return channels;
}

std::vector<Flow> merged_edges(const std::vector<Flow>& edges, double divisor) {
  std::map<std::pair<int, int>, double> uses;
  for (const Flow& edge : edges) uses[{edge.from, edge.to}] += edge.share;
  std::vector<Flow> merged;
  merged.reserve(uses.size());
  for (const auto& [ends, share] : uses) merged.push_back({ends.first, ends.second, share / divisor});
  return merged;
}

std::vector<Flow> ring_edges(const std::vector<Channel>& channels) {
  std::vector<Flow> edges;
  for (const Channel& channel : channels) {
    int from = channel.back().back();
    for (const std::vector<int>& chain : channel) {
      for (int to : chain) edges.push_back({std::exchange(from, to), to});
    }
  }
  return merged_edges(edges, static_cast<double>(channels.size()));
}

}  // namespace bubblesim::network
