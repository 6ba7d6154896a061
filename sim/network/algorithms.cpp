#include "sim/network/algorithms.hpp"

#include <algorithm>

#include "sim/core/ranges.hpp"
#include "sim/network/rings.hpp"
#include "sim/network/trees.hpp"

namespace bubblesim::network {
namespace {

/// Per group, its channels.
using GroupChannels = std::vector<std::vector<Channel>>;

/// Trees and switches pass the data on in many more chunks than the engine has rounds.
constexpr int pipelined_steps = 64;
/// A route inside a node that is faster than PCIe 5 is taken for NVLink, whatever its links are called.
constexpr double fastest_pcie_rate = 64e9;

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

Transfer send_receive_transfer(const Groups& groups, Network& network) {
  std::vector<Flow> flows;
  for (const std::vector<int>& gpus : groups) {
    for (std::size_t rank = 0; rank < gpus.size(); ++rank)
      flows.push_back({gpus[rank], gpus[(rank + 1) % gpus.size()]});
  }
  return direct_transfer(std::move(flows), network);
}

Transfer ring_transfer(Collective kind, int size, const GroupChannels& groups, Network& network) {
  Transfer ring{.steps = (size - 1) * (kind == Collective::all_reduce ? 2 : 1), .algorithm = Algorithm::ring};
  for (const std::vector<Channel>& channels : groups) {
    // A chunk goes round the ring, so each step costs the mean latency of the edges.
    double lap = 0;
    const std::vector<Flow> edges = ring_edges(channels);
    network.prepare_routes(edges);
    for (const Flow& edge : edges) {
      ring.flows.push_back({edge.from, edge.to, edge.share * ring.steps / size});
      lap += edge.share * network.route(edge.from, edge.to).latency;
    }
    ring.latency = std::max(ring.latency, lap * ring.steps / size);
  }
  return with_link_loads(std::move(ring), network);
}

template <class Edges>
Transfer with_edges(Transfer transfer, const Edges& edges_of, const GroupChannels& groups, Network& network) {
  for (const std::vector<Channel>& channels : groups) {
    const std::vector<Flow> edges = edges_of(channels);
    transfer.flows.insert(transfer.flows.end(), edges.begin(), edges.end());
  }
  return with_link_loads(
      {.flows = std::move(transfer.flows), .steps = pipelined_steps, .algorithm = transfer.algorithm}, network);
}

/// The slowest GPU sets the pace.
CollectiveConstants worse_of(const CollectiveConstants& a, const CollectiveConstants& b) {
  return {std::max(a.launch_factor, b.launch_factor),
          std::max(a.hop_factor, b.hop_factor),
          std::min(a.ll_efficiency, b.ll_efficiency),
          std::min(a.switch_efficiency, b.switch_efficiency),
          std::max(a.ramp_seconds, b.ramp_seconds),
          std::min(a.copy_rate, b.copy_rate),
          std::max(a.all_to_all_seconds, b.all_to_all_seconds)};
}

/// Groups that differ count as the worst of them. `flows` visit all their GPUs.
GroupShape shape_of(const Groups& groups, const GroupChannels& channels, const std::vector<Flow>& flows,
                    RoutedPlatform& cluster) {
  const Platform& platform = cluster.platform();
  const auto& widest = *std::ranges::max_element(channels, {}, [](const auto& own) { return own.front().size(); });
  GroupShape shape{.gpus = static_cast<int>(groups.front().size()),
                   .nodes = static_cast<int>(widest.front().size()),
                   .channels = static_cast<int>(widest.size()),
                   .constants = platform.profile(flows.front().from).collectives};
  double local_shares = 0;
  for (const Flow& flow : flows) {
    const Route& route = cluster.route(flow.from, flow.to);
    shape.constants = worse_of(shape.constants, platform.profile(flow.from).collectives);
    if (platform.gpus[flow.from].node != platform.gpus[flow.to].node) {
      shape.network_latency = std::max(shape.network_latency, route.latency);
      continue;
    }
    shape.nvlink = shape.nvlink && (route.rate > fastest_pcie_rate || crosses_named_nvlink(route, cluster));
    shape.local_latency += flow.share * route.latency;
    local_shares += flow.share;
  }
  if (local_shares > 0) shape.local_latency /= local_shares;
  return shape;
}

/// NCCL wants over two GPUs on each NVSwitch and, across nodes, several NICs.
bool reduces_in_switch(const GroupShape& shape, const GroupChannels& groups, Network& network) {
  if (shape.constants.switch_efficiency == 0 || !shape.nvlink || (shape.nodes > 1 && shape.channels < 2)) return false;
  return std::ranges::all_of(groups, [&](const std::vector<Channel>& channels) {
    return std::ranges::all_of(channels.front(), [&](const std::vector<int>& gpus) {
      return gpus.size() > 2 && behind_one_port(gpus, network);
    });
  });
}

}  // namespace

CollectiveAlgorithms::CollectiveAlgorithms(RoutedPlatform& cluster, Collective kind, const Groups& groups) {
  const int size = static_cast<int>(groups.front().size());
  invariant(size > 1, "a collective needs two GPUs");
  const Platform& platform = cluster.platform();
  const GroupChannels channels =
      transformed(groups, [&](const std::vector<int>& gpus) { return channels_of(gpus, platform, cluster); });
  const Transfer first = kind == Collective::all_to_all     ? all_to_all_transfer(groups, cluster)
                         : kind == Collective::send_receive ? send_receive_transfer(groups, cluster)
                                                            : ring_transfer(kind, size, channels, cluster);
  if (platform.collectives == CollectiveModel::ring) {
    transfers_ = {first};
    protocols_ = {{0, {first.algorithm, first.latency}}};
    return;
  }

  const GroupShape shape = shape_of(groups, channels, first.flows, cluster);
  add(first, nccl_protocols(kind, first.algorithm, shape, {first.seconds_per_byte}));
  if (kind != Collective::all_reduce) return;
  const auto add_with_trees = [&](Algorithm algorithm, const auto& edges_inside) {
    const Transfer inside = with_edges({.algorithm = algorithm}, edges_inside, channels, cluster);
    const Transfer all = with_edges(inside, tree_edges, channels, cluster);
    add(all, nccl_protocols(kind, algorithm, shape, {all.seconds_per_byte, inside.seconds_per_byte}));
  };
  if (shape.nodes > 1) add_with_trees(Algorithm::tree, chain_edges);
  if (reduces_in_switch(shape, channels, cluster))
    add_with_trees(shape.nodes > 1 ? Algorithm::nvls_tree : Algorithm::nvls, switch_edges);
}

void CollectiveAlgorithms::add(Transfer transfer, const std::vector<Protocol>& protocols) {
  transfer.latency = std::ranges::min(protocols, {}, &Protocol::latency).latency;
  transfer.in_step = !transfer.disjoint;
  for (const Protocol& protocol : protocols) protocols_.emplace_back(transfers_.size(), protocol);
  transfers_.push_back(std::move(transfer));
}

Choice CollectiveAlgorithms::least(double bytes, std::optional<Algorithm> only) const {
  Choice best;
  for (const auto& [index, protocol] : protocols_) {
    if (protocol.algorithm != only.value_or(protocol.algorithm)) continue;
    const Choice choice{&transfers_[index], protocol.overhead(bytes), bytes * transfers_[index].seconds_per_byte};
    if (best.transfer == nullptr || choice.seconds() < best.seconds()) best = choice;
  }
  return best;
}

Choice CollectiveAlgorithms::choose(double bytes) const { return least(bytes, std::nullopt); }

std::optional<Choice> CollectiveAlgorithms::choose(double bytes, Algorithm only) const {
  const Choice best = least(bytes, only);
  return best.transfer != nullptr ? std::optional(best) : std::nullopt;
}

}  // namespace bubblesim::network
