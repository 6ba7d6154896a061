#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/platform/profile_file.hpp"

namespace bubblesim::platform {

constexpr int most_gpus_per_node = 256;

/// An estimate of what the bridge between sockets adds to the latency between two GPUs.
constexpr double bridge_share_of_latency = 0.5;

/// The links of one node. A GPU is known by its index in the node.
struct NodeDesign {
  /// Has this rate in each direction.
  struct NodeLink {
    std::string kind;  ///< "nvlink", "pcie", "bridge" or "hostmem"; the link's id is KIND-nNODE-SUFFIX.
    std::string suffix;
    double rate = 0;
    double latency = 0;
    bool estimated = false;
  };
  /// Up is away from a GPU, into host memory, or towards the later GPU or socket.
  struct Crossing {
    int link = 0;
    bool up = true;
  };
  /// The way back takes the same links in the other direction.
  using Path = std::vector<Crossing>;

  std::vector<NodeLink> links;
  std::map<std::pair<int, int>, Path> routes;  ///< From each GPU to each later one.
  std::vector<Path> to_host;                   ///< Per GPU: into its socket's memory.
  std::vector<Path> to_nic;                    ///< Per GPU: as far as its NIC.
  std::vector<int> nic_of;                     ///< Per GPU: the NIC that it uses. NICs count from 0, without gaps.

  int gpus() const { return static_cast<int>(nic_of.size()); }
};

/// Where a GPU or a NIC hangs in a node's PCIe tree. The GPUs of one switch share its uplink.
struct PciePlace {
  int pcie_switch = -1;  ///< Negative for a NIC on no GPU's switch.
  int socket = 0;        ///< Or its NUMA node, where a socket has several.
};

/// Which PCIe devices reach each other without host memory.
enum class PeerAccess { none, within_switch, all };

/// How the devices of a node are wired, in the terms of `nvidia-smi topo -m`.
struct Wiring {
  /// Per pair of GPUs: the number of NVLinks that join them.
  std::vector<std::vector<int>> nvlinks;
  /// Per GPU: whether its NVLinks go to a switch, so that all its peers share them.
  std::vector<bool> switched;
  std::vector<PciePlace> gpus;
  std::vector<PciePlace> nics;
  std::vector<int> nic_of;  ///< Per GPU: the NIC that it uses.
  PeerAccess peer_access = PeerAccess::all;
};

struct LinkRate {
  double value = 0;
  bool estimated = false;  ///< Neither a flag nor a log gave it.
};

/// Rates are per direction, as transfers reach them.
struct LinkRates {
  double nvlink = 0;  ///< Of one NVLink.
  LinkRate pcie;
  LinkRate bridge;       ///< Between two sockets, or the halves of a PCIe node.
  LinkRate host_memory;  ///< Of one socket.
  double latency = 0;    ///< From one GPU to another.
};

/// Pairs with NVLinks use them; the others go over PCIe.
NodeDesign design_node(const Wiring& wiring, const LinkRates& rates);

/// Whether chains of NVLinks join every GPU to every other, and there are several.
bool joined_by_nvlinks(const Wiring& wiring);

/// The usual wiring of `gpus` GPUs, with one NVLink wherever a link is not counted in NVLinks, and no NIC yet. A cube
/// mesh has at most 8 GPUs.
Wiring usual_wiring(IntraNode kind, int gpus);

/// Gives the node `nics` NICs, each for a run of neighbouring GPUs and beside the first of them.
void spread_nics(Wiring& wiring, int nics);

}  // namespace bubblesim::platform
