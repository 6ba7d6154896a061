#include "sim/platform/generator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/text.hpp"
#include "sim/platform/cluster_xml.hpp"

namespace bubblesim::platform {
namespace {

/// Estimates, as multiples of a slot's rate. With PCIe 5 they give rings through host memory 36 GB/s on four GPUs and
/// 28 on eight, where RTX 5090s are reported to reach 35 and 28.
constexpr double bridge_share_of_pcie = 0.75;
constexpr double host_memory_over_pcie = 7.0 / 3;

/// How many of a GPU's NVLinks make up one link of a node.
double nvlinks_in_link(IntraNode kind, int gpus, const GpuLinks& links) {
  if (kind == IntraNode::cube_mesh) return 1;
  if (kind != IntraNode::mesh) return links.nvlinks;
  const double per_peer = links.nvlinks / std::max(1.0, gpus - 1.0);
  // A board that is built as a mesh leaves the links to absent GPUs idle.
  return links.intra_node == IntraNode::mesh ? std::min(1.0, per_peer) : per_peer;
}

}  // namespace

LinkRates link_rates(const ClusterSpec& spec, const GpuLinks& links) {
  const auto given_or = [](const std::optional<double>& given, double estimate) {
    return LinkRate{given.value_or(estimate), !given};
  };
  const LinkRate pcie = given_or(spec.pcie_rate, links.pcie_rate);
  // A narrow slot says nothing about the memory behind it.
  const double socket_memory = host_memory_over_pcie * std::max(pcie.value, links.pcie_rate);
  return {links.nvlink_rate, pcie, given_or(spec.bridge_rate, bridge_share_of_pcie * pcie.value),
          given_or(spec.host_memory_rate, socket_memory), spec.intra_latency.value_or(usual_intra_latency)};
}

std::string generate_platform(ClusterSpec spec) {
  const GpuLinks links = load_profile(spec.gpu, {.key = "--gpu"}).links;
  const IntraNode kind = spec.intra_node.value_or(links.intra_node);
  const int most = kind == IntraNode::cube_mesh ? 8 : most_gpus_per_node;
  if (spec.gpus_per_node < 1 || spec.gpus_per_node > most) {
    throw InputError({.key = "--gpus-per-node"},
                     fmt::format("with --intra-node {}, give 1 to {} GPUs", name_of(intra_node_names, kind), most));
  }
  if (kind == IntraNode::pcie && spec.intra_rate) {
    if (spec.pcie_rate && *spec.intra_rate != *spec.pcie_rate) {
      throw InputError({.key = "--intra-rate"}, "in a PCIe node this is the same as --pcie-rate; give only one");
    }
    spec.pcie_rate = spec.intra_rate;
  }
  LinkRates rates = link_rates(spec, links);
  rates.nvlink = spec.intra_rate.value_or(links.nvlink_rate * nvlinks_in_link(kind, spec.gpus_per_node, links));
  if (kind != IntraNode::pcie && rates.nvlink == 0) {
    throw InputError({.key = "--intra-node"},
                     fmt::format("{} has no NVLink; choose pcie, or give --intra-rate", in_quotes(spec.gpu)));
  }
  Wiring wiring = usual_wiring(kind, spec.gpus_per_node);
  wiring.peer_access = spec.p2p.value_or(links.p2p) ? PeerAccess::all : PeerAccess::none;
  spread_nics(wiring, spec.nics.value_or(1));
  return cluster_xml(spec, design_node(wiring, rates));
}

}  // namespace bubblesim::platform
