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

/// Walks a node's paths, and declares each link when it is first crossed.
class NodeDesigner {
 public:
  NodeDesigner(const Wiring& wiring, const LinkRates& rates) : wiring_(wiring), rates_(rates) {}

  NodeDesign design() {
    design_.nic_of = wiring_.nic_of;
    for (int from = 0; from < design_.gpus(); ++from) {
      for (int to = from + 1; to < design_.gpus(); ++to) design_.routes[{from, to}] = between_gpus(from, to);
    }
    // NCCL relays over NVLinks to the GPU beside the NIC, so only one slot is on the way.
    const bool relayed = joined_by_nvlinks(wiring_) && wiring_.peer_access != PeerAccess::none;
    for (int gpu = 0; gpu < design_.gpus(); ++gpu) {
      cross_slot(gpu, true);
      if (!relayed) cross_pcie_tree(wiring_.gpus[gpu], wiring_.nics[wiring_.nic_of[gpu]]);
      design_.to_nic.push_back(std::exchange(path_, {}));
      cross_slot(gpu, true);
      cross_uplink(wiring_.gpus[gpu], true);
      cross_host_memory(wiring_.gpus[gpu], true);
      design_.to_host.push_back(std::exchange(path_, {}));
    }
    return std::move(design_);
  }

 private:
  void cross(const std::string& kind, const std::string& suffix, const LinkRate& rate, double latency, bool up) {
    const auto [known, added] = index_of_.try_emplace(kind + suffix, design_.links.size());
    if (added) design_.links.push_back({kind, suffix, rate.value, latency, rate.estimated});
    path_.push_back({known->second, up});
  }

  void cross_slot(int gpu, bool up) { cross("pcie", fmt::format("g{}", gpu), rates_.pcie, rates_.latency / 2, up); }

  /// The slot of a GPU that has a switch to itself stands for the uplink too.
  void cross_uplink(const PciePlace& place, bool up) {
    if (std::ranges::count(wiring_.gpus, place.pcie_switch, &PciePlace::pcie_switch) < 2) return;
    cross("pcie", fmt::format("switch{}", place.pcie_switch), rates_.pcie, 0, up);
  }

  void cross_host_memory(const PciePlace& place, bool up) {
    cross("hostmem", fmt::format("s{}", place.socket), rates_.host_memory, 0, up);
  }

  /// A staged transfer is written to the sender's memory and read from the receiver's. That stands for a buffer on
  /// either side, and loads two sockets alike.
  void cross_pcie_tree(const PciePlace& from, const PciePlace& to) {
    const bool one_switch = from.pcie_switch == to.pcie_switch;
    if (one_switch && wiring_.peer_access != PeerAccess::none) return;
    const bool staged = wiring_.peer_access != PeerAccess::all;
    cross_uplink(from, true);
    if (staged) cross_host_memory(from, true);
    if (from.socket != to.socket) {
      const auto [low, high] = std::minmax(from.socket, to.socket);
      cross("bridge", fmt::format("s{}-s{}", low, high), rates_.bridge, bridge_share_of_latency * rates_.latency,
            from.socket == low);
    }
    if (staged) cross_host_memory(to, false);
    cross_uplink(to, false);
  }

  NodeDesign::Path between_gpus(int from, int to) {
    const int nvlinks = wiring_.nvlinks[from][to];
    if (nvlinks == 0) {
      cross_slot(from, true);
      cross_pcie_tree(wiring_.gpus[from], wiring_.gpus[to]);
      cross_slot(to, false);
    } else if (wiring_.switched[from] && wiring_.switched[to]) {
      for (const int gpu : {from, to}) {
        const double port = std::ranges::max(wiring_.nvlinks[gpu]) * rates_.nvlink;
        cross("nvlink", fmt::format("g{}", gpu), {port}, rates_.latency / 2, gpu == from);
      }
    } else {
      cross("nvlink", fmt::format("g{}-g{}", from, to), {nvlinks * rates_.nvlink}, rates_.latency, true);
    }
    return std::exchange(path_, {});
  }

  const Wiring& wiring_;
  const LinkRates& rates_;
  NodeDesign design_;
  std::map<std::string, int> index_of_;
  NodeDesign::Path path_;
};

}  // namespace

NodeDesign design_node(const Wiring& wiring, const LinkRates& rates) { return NodeDesigner(wiring, rates).design(); }

bool joined_by_nvlinks(const Wiring& wiring) {
  std::vector<std::size_t> reached{0};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (std::size_t peer = 0; peer < wiring.gpus.size(); ++peer) {
      if (wiring.nvlinks[reached[i]][peer] > 0 && std::ranges::count(reached, peer) == 0) reached.push_back(peer);
    }
  }
  return reached.size() == wiring.gpus.size() && reached.size() > 1;
}

Wiring usual_wiring(IntraNode kind, int gpus) {
  invariant(kind != IntraNode::cube_mesh || gpus <= std::ssize(cube_mesh), "a cube mesh has too many GPUs");
  // The first socket takes whole pairs, and up to four GPUs of a cube mesh.
  const int on_first_socket = kind == IntraNode::cube_mesh ? 4 : (gpus + 3) / 4 * 2;
  const bool all_pairs = kind == IntraNode::nvswitch || kind == IntraNode::mesh;
  Wiring wiring;
  wiring.switched.assign(gpus, kind == IntraNode::nvswitch);
  for (int gpu = 0; gpu < gpus; ++gpu) {
    wiring.gpus.push_back({kind == IntraNode::cube_mesh ? gpu / 2 : gpu, gpu < on_first_socket ? 0 : 1});
    std::vector<int>& row = wiring.nvlinks.emplace_back(gpus);
    for (int peer = 0; peer < gpus; ++peer) {
      if (peer == gpu) continue;
      if (kind == IntraNode::cube_mesh) row[peer] = cube_mesh[gpu][peer];
      if (all_pairs || (kind == IntraNode::nvlink_pairs && peer / 2 == gpu / 2)) row[peer] = 1;
    }
  }
  return wiring;
}

void spread_nics(Wiring& wiring, int nics) {
  const int gpus = static_cast<int>(wiring.gpus.size());
  if (nics < 1 || nics > gpus) {
    throw InputError(
        {.key = "--nics"},
        fmt::format("a GPU uses one NIC; give 1 to {}, and add up the rates of NICs that serve one GPU", gpus));
  }
  wiring.nics.clear();
  wiring.nic_of.clear();
  for (int gpu = 0; gpu < gpus; ++gpu) {
    wiring.nic_of.push_back(gpu * nics / gpus);
    if (wiring.nic_of.back() == std::ssize(wiring.nics)) wiring.nics.push_back(wiring.gpus[gpu]);
  }
}

}  // namespace bubblesim::platform
