#include "sim/platform/node_design.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace bubblesim::platform {
namespace {

/// NVLinks between the GPUs of a DGX-1 with V100s: six per GPU.
constexpr std::array<std::array<int, 8>, 8> cube_mesh{{{0, 1, 1, 2, 2, 0, 0, 0},
                                                       {1, 0, 2, 1, 0, 2, 0, 0},
                                                       {1, 2, 0, 2, 0, 0, 1, 0},
                                                       {2, 1, 2, 0, 0, 0, 0, 1},
                                                       {2, 0, 0, 0, 0, 1, 1, 2},
                                                       {0, 2, 0, 0, 1, 0, 2, 1},
                                                       {0, 0, 1, 0, 1, 2, 0, 2},
                                                       {0, 0, 0, 1, 2, 1, 2, 0}}};

int link_index(NodeDesign& design, const NodeDesign::NodeLink& link) {
  const auto found = std::ranges::find_if(design.links, [&](const NodeDesign::NodeLink& other) {
    return other.suffix == link.suffix && other.kind == link.kind;
  });
  if (found != design.links.end()) return static_cast<int>(found - design.links.begin());
  design.links.push_back(link);
  return static_cast<int>(design.links.size()) - 1;
}

std::vector<NodeDesign::Crossing> route_between(int from, int to, const Wiring& wiring, const LinkRates& rates,
                                                NodeDesign& design) {
  std::vector<NodeDesign::Crossing> crossings;
  const auto pass = [&](const NodeDesign::NodeLink& link, bool up) {
    crossings.push_back({link_index(design, link), up});
  };
  const auto own_link = [&](const char* kind, int gpu, double rate, bool estimated = false) {
    pass({kind, fmt::format("g{}", gpu), rate, rates.latency / 2, estimated}, gpu == from);
  };
  const auto switch_uplink = [&](int gpu) {
    const int index = wiring.pcie_switch[gpu];
    if (index == wiring.pcie_switch[gpu == from ? to : from] || std::ranges::count(wiring.pcie_switch, index) == 1) {
      return;
    }
    pass({"pcie", fmt::format("switch{}", index), rates.pcie, 0, rates.pcie_estimated}, gpu == from);
  };

  if (const int nvlinks = wiring.nvlinks[from][to]; nvlinks > 0) {
    if (wiring.switched[from] && wiring.switched[to]) {
      for (const int gpu : {from, to}) own_link("nvlink", gpu, std::ranges::max(wiring.nvlinks[gpu]) * rates.nvlink);
    } else {
      pass({"nvlink", fmt::format("g{}-g{}", from, to), nvlinks * rates.nvlink, rates.latency}, true);
    }
    return crossings;
  }
  own_link("pcie", from, rates.pcie, rates.pcie_estimated);
  switch_uplink(from);
  if (wiring.socket[from] != wiring.socket[to]) {
    const auto [low, high] = std::minmax(wiring.socket[from], wiring.socket[to]);
    pass({"bridge", fmt::format("s{}-s{}", low, high), rates.bridge, bridge_share_of_latency * rates.latency,
          rates.bridge_estimated},
         wiring.socket[from] == low);
  }
  switch_uplink(to);
  own_link("pcie", to, rates.pcie, rates.pcie_estimated);
  return crossings;
}

}  // namespace

NodeDesign design_node(const Wiring& wiring, const LinkRates& rates) {
  NodeDesign design;
  design.nic_of.resize(wiring.socket.size());
  for (int from = 0; from < design.gpus(); ++from) {
    for (int to = from + 1; to < design.gpus(); ++to) {
      design.routes[{from, to}] = route_between(from, to, wiring, rates, design);
    }
  }
  return design;
}

Wiring usual_wiring(IntraNode kind, int gpus, int nvlinks) {
  invariant(kind != IntraNode::cube_mesh || gpus <= std::ssize(cube_mesh), "a cube mesh has too many GPUs");
  // The first socket takes whole pairs, and up to four GPUs of a cube mesh.
  const int on_first_socket = kind == IntraNode::cube_mesh ? 4 : (gpus + 3) / 4 * 2;
  Wiring wiring;
  wiring.switched.assign(gpus, kind == IntraNode::nvswitch);
  for (int gpu = 0; gpu < gpus; ++gpu) {
    wiring.pcie_switch.push_back(kind == IntraNode::cube_mesh ? gpu / 2 : gpu);
    wiring.socket.push_back(gpu < on_first_socket ? 0 : 1);
    std::vector<int>& row = wiring.nvlinks.emplace_back(gpus);
    for (int peer = 0; peer < gpus; ++peer) {
      if (peer == gpu) continue;
      if (kind == IntraNode::cube_mesh) row[peer] = cube_mesh[gpu][peer];
      if (kind == IntraNode::nvswitch || kind == IntraNode::mesh ||
          (kind == IntraNode::nvlink_pairs && peer / 2 == gpu / 2))
        row[peer] = nvlinks;
    }
  }
  return wiring;
}

}  // namespace bubblesim::platform
