#pragma once

#include <map>

#include <string>
#include <utility>
#include <vector>

#include "sim/platform/profile_file.hpp"

namespace bubblesim::platform {

constexpr int most_gpus_per_node = 256;

/// Estimates for the bridge between sockets: its usual rate over a PCIe slot's, and what it adds to the latency.
constexpr double bridge_share_of_pcie = 0.75;
constexpr double bridge_share_of_latency = 0.5;

/// The links of one node. A GPU is known by its index in the node.
struct NodeDesign {
  /// Has this rate in each direction.
  struct NodeLink {
    std::string kind;    ///< "nvlink", "pcie", …; the link's id is KIND-nNODE-SUFFIX.
    std::string suffix;  ///< May be empty.
    double rate = 0;
    double latency = 0;
    bool estimated = false;
  };
  struct Crossing {
    int link = 0;
    bool up = true;
  };

  std::vector<NodeLink> links;
  /// From each GPU to each later one. The way back takes the same links in the other direction.
  std::map<std::pair<int, int>, std::vector<Crossing>> routes;
  std::vector<int> nic_of;  ///< Per GPU: the NIC that it uses. NICs count from 0, without gaps.

  int gpus() const { return static_cast<int>(nic_of.size()); }
};

/// How the GPUs of a node are wired, in the terms of `nvidia-smi topo -m`.
struct Wiring {
  /// Per pair of GPUs: the number of NVLinks that join them.
  std::vector<std::vector<int>> nvlinks;
  /// Per GPU: whether its NVLinks go to a switch, so that all its peers share them.
  std::vector<bool> switched;
  /// Per GPU: the PCIe switch and the CPU socket that it hangs from. GPUs on one switch share its uplink.
  std::vector<int> pcie_switch;
  std::vector<int> socket;
};

/// Rates are per direction, as transfers reach them.
struct LinkRates {
  double nvlink = 0;  ///< Of one NVLink.
  double pcie = 0;
  double bridge = 0;            ///< Between two sockets, or the halves of a PCIe node.
  double latency = 0;           ///< From one GPU to another.
  bool pcie_estimated = false;  ///< Neither a flag nor a log gave it.
  bool bridge_estimated = false;
};

/// Pairs with NVLinks use them; the others go over PCIe. Only links on some route are kept. Every GPU uses NIC 0.
NodeDesign design_node(const Wiring& wiring, const LinkRates& rates);

/// The usual wiring of `gpus` GPUs that have `nvlinks` each. A cube mesh has at most 8 GPUs.
Wiring usual_wiring(IntraNode kind, int gpus, int nvlinks);

}  // namespace bubblesim::platform
