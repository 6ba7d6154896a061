#include "sim/network/protocols.hpp"

#include <algorithm>
#include <cmath>

#include "sim/platform/generator.hpp"

namespace bubblesim::network {
namespace {

constexpr double microsecond = 1e-6;

enum class ProtocolName : std::uint8_t { ll, ll128, simple };

/// In microseconds: to start, and for a hop over each kind of link.
struct Latencies {
  double base, nvlink, pcie, network;
};

struct ProtocolFigures {
  ProtocolName name;
  Latencies ring, tree;
  double posting;                           ///< Microseconds that any step of a ring across nodes takes at least.
  double ring_efficiency, tree_efficiency;  ///< The share of the links' rates that carries data.
  TreeFactors tree_factors;
};

constexpr std::array<ProtocolFigures, 3> protocol_figures{{
    {ProtocolName::ll, {6.6, 0.6, 1, 2.7}, {6.8, 0.6, 1, 5}, 1, 0.5, 1 / 3.8, {1,  1,  1,  1,  .9, .8, .7, .7,
                                                                               .7, .7, .6, .5, .4, .4, .5, .6,
                                                                               .7, .8, .9, 1,  1,  1,  1,  1}},
    {ProtocolName::ll128, {14, 1.9, 2.5, 4}, {14, 1.25, 1.9, 8.5}, 1, 0.92, 120.0 / 128, {1,  1,  1,  1,  1,  .9,
                                                                                          .8, .8, .8, .7, .6, .6,
                                                                                          .6, .6, .6, .6, .8, .9,
                                                                                          .9, .9, .9, 1,  1,  1}},
    {ProtocolName::simple, {8.4, 3.4, 5.7, 14}, {8.4, 4, 4, 14}, 3, 1, 1, {.9, .9, .9, .9, .9, .9, .9, .8,
                                                                           .7, .6, .6, .5, .5, .5, .5, .6,
                                                                           .7, .8, .7, .7, .8, .9, .9, 1}},
}};

constexpr double tree_peak_share = 0.92;
constexpr double simple_ring_plateau = 1.4;  ///< On the latency of an all-reduce across nodes.
constexpr double switch_microseconds = 25, switch_tree_hop_microseconds = 20.9;
/// NCCL's factors for a tree are the cost of filling it through the GPUs, with about this rate behind each NIC. A
/// slower network hides no less of that work, so it pays the same seconds per byte, and not the same share.
constexpr double tuned_nic_rate = 24e9;

/// The bus rate that LL does not exceed across nodes.
double most_ll_rate(int nodes) { return nodes == 2 ? 39e9 : 20.4e9; }

/// NCCL's figures for a hop allow for the usual latency of a route, so only what it has beyond that is added.
double unusual_local_latency(const GroupShape& group) {
  return std::max(0.0, group.local_latency - platform::usual_intra_latency);
}

double local_hop(const Latencies& latencies, const ProtocolFigures& protocol, const GroupShape& group) {
  const double factor = protocol.name == ProtocolName::ll ? group.constants.hop_factor : 1;
  return microsecond * (group.nvlink ? factor * latencies.nvlink : latencies.pcie) + unusual_local_latency(group);
}

double network_hop(double microseconds, const GroupShape& group) {
  return microsecond * microseconds + std::max(0.0, group.network_latency - platform::usual_network_latency);
}

double launch(double microseconds, const GroupShape& group) {
  return microsecond * microseconds * group.constants.launch_factor;
}

/// For a GPU that sends `share` of the tensor.
double ramp(double share, const GroupShape& group) { return group.constants.ramp_seconds * std::sqrt(share / 0x1p20); }

double own_copy(const GroupShape& group) { return 1 / group.constants.copy_rate / group.gpus; }

double tree_depth(const GroupShape& group) { return std::floor(std::log2(group.nodes)); }

/// NCCL takes a tree to send the tensor twice from every node but in a pair. Three nodes send it only 1.5 times, and do
/// not get the tree for that.
double budgeted(double seconds_per_byte, const GroupShape& group) {
  return seconds_per_byte * (group.nodes == 3 ? 2 / 1.5 : 1);
}

Protocol on_ring(Collective kind, const ProtocolFigures& protocol, const GroupShape& group, const FlowCost& flows) {
  const int laps = kind == Collective::all_reduce ? 2 : 1;
  const double sent = laps * (group.gpus - 1.0) / group.gpus;
  const bool ll = protocol.name == ProtocolName::ll;
  double local = local_hop(protocol.ring, protocol, group);
  double seconds_per_byte = flows.all / (ll ? group.constants.ll_efficiency : protocol.ring_efficiency);
  if (group.nodes > 1) {
    local = std::max(local, microsecond * protocol.posting);
    if (ll) seconds_per_byte = std::max(seconds_per_byte, sent / most_ll_rate(group.nodes));
  }
  // With one GPU in each node, nothing hides a part of the network's latency.
  const double network = network_hop((group.gpus == group.nodes ? protocol.tree : protocol.ring).network, group);
  double latency =
      launch(protocol.ring.base, group) + laps * ((group.gpus - group.nodes) * local + (group.nodes - 1) * network);
  if (protocol.name == ProtocolName::simple && laps == 2 && group.nodes > 1) latency *= simple_ring_plateau;
  return {Algorithm::ring, latency, seconds_per_byte - flows.all + own_copy(group), ll ? 0 : ramp(sent, group)};
}

Protocol on_tree(const ProtocolFigures& protocol, const GroupShape& group, const FlowCost& flows) {
  const int chain = group.gpus / group.nodes - 1;
  const double one_way =
      chain * local_hop(protocol.tree, protocol, group) + tree_depth(group) * network_hop(protocol.tree.network, group);
  double seconds_per_byte = budgeted(flows.all, group) / protocol.tree_efficiency;
  if (protocol.name == ProtocolName::ll) seconds_per_byte = std::max(seconds_per_byte, 2 / most_ll_rate(group.nodes));
  const double at_tuned_rate = (group.nodes == 2 ? 1 : 2) / tuned_nic_rate / group.channels;
  return {.algorithm = Algorithm::tree,
          .latency = launch(protocol.tree.base, group) + 2 * one_way,
          .seconds_per_byte = seconds_per_byte - flows.all,
          .tree_seconds_per_byte = std::max(flows.inside_nodes, std::min(budgeted(flows.all, group), at_tuned_rate)),
          .tree_factors = &protocol.tree_factors};
}

Protocol in_switch(Algorithm algorithm, const GroupShape& group, const FlowCost& flows) {
  const double latency = launch(switch_microseconds, group) + 2 * unusual_local_latency(group) +
                         2 * tree_depth(group) * network_hop(switch_tree_hop_microseconds, group);
  const double seconds_per_byte =
      std::max(budgeted(flows.all, group), flows.inside_nodes / group.constants.switch_efficiency);
  return {algorithm, latency, seconds_per_byte - flows.all, ramp(1 + 1.0 * group.nodes / group.gpus, group)};
}

Protocol directly(Collective kind, const GroupShape& group) {
  const double hop =
      group.nodes > 1 ? network_hop(protocol_figures.back().ring.network, group) : unusual_local_latency(group);
  if (kind == Collective::send_receive)
    return {Algorithm::direct, group.constants.all_to_all_seconds + hop, 0, ramp(1, group)};
  return {Algorithm::direct, group.constants.all_to_all_seconds + hop, own_copy(group) / group.gpus,
          ramp((1 - 1.0 / group.gpus) / group.gpus, group)};
}

/// NCCL's steps are joined by lines, so that more bytes never take less time.
double tree_factor(const TreeFactors& factors, double bytes) {
  const double place = std::log2(std::max(bytes / 64, 1.0));
  if (place >= static_cast<double>(factors.size()) - 1) return factors.back();
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(factors[below], factors[below + 1], place - static_cast<double>(below));
}

}  // namespace

double Protocol::overhead(double bytes) const {
  const double seconds = latency + bytes * seconds_per_byte + std::sqrt(bytes) * seconds_per_root_byte;
  if (tree_factors == nullptr) return seconds;
  return seconds + bytes * tree_seconds_per_byte * (1 / (tree_peak_share * tree_factor(*tree_factors, bytes)) - 1);
}

std::vector<Protocol> nccl_protocols(Collective kind, Algorithm algorithm, const GroupShape& group,
                                     const FlowCost& flows) {
  if (algorithm == Algorithm::direct) return {directly(kind, group)};
  if (algorithm == Algorithm::nvls || algorithm == Algorithm::nvls_tree) return {in_switch(algorithm, group, flows)};
  std::vector<Protocol> protocols;
  for (const ProtocolFigures& protocol : protocol_figures) {
    if (protocol.name == ProtocolName::ll128 && !group.nvlink) continue;
    protocols.push_back(algorithm == Algorithm::ring ? on_ring(kind, protocol, group, flows)
                                                     : on_tree(protocol, group, flows));
  }
  return protocols;
}

}  // namespace bubblesim::network
