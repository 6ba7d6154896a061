#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/platform/node_design.hpp"
#include "sim/platform/profile_file.hpp"

namespace bubblesim::platform {

constexpr int most_switches = 1'024;
constexpr double usual_intra_latency = 4e-6;
constexpr double usual_network_latency = 6e-6;
constexpr double usual_nic_rate = 12.5e9;

/// A cluster of equal nodes. What is left unset comes from the GPU's profile. Rates are per direction and are used as
/// written. Errors name the flags of `platform generate`, which these fields mirror.
struct ClusterSpec {
  std::string gpu;  ///< A built-in profile, or a profile file's path.
  std::optional<double> speed;
  std::optional<double> memory;
  int nodes = 1;
  int gpus_per_node = 8;

  std::optional<IntraNode> intra_node;
  /// Of a GPU's port on an NVSwitch, of a pair's link, of one NVLink of a cube mesh, or of a GPU's PCIe slot.
  std::optional<double> intra_rate;
  std::optional<double> intra_latency;  ///< From one GPU to another. Default: 4 us.
  std::optional<double> pcie_rate;
  std::optional<double> bridge_rate;       ///< Between a node's two sockets. Default: a share of the PCIe rate.
  std::optional<double> host_memory_rate;  ///< Into one socket's memory, and out of it. Default: a multiple of it.

  std::optional<bool> p2p;  ///< Whether PCIe peers reach each other without host memory.

  std::optional<int> nics;         ///< Per node, each shared by a run of neighbouring GPUs. Default: one.
  std::optional<double> nic_rate;  ///< Default: 100 Gb/s.
  bool nic_rate_is_bound = false;  ///< The NICs may be faster than `nic_rate`, which is then marked as an estimate.
  std::optional<double> network_latency;  ///< From a GPU to one in another node. Default: 6 us.
  /// A leaf switch's NICs together, over its uplink. At 1 the network never limits, and there are no uplinks.
  double oversubscription = 1;
  std::optional<int> nodes_per_switch;  ///< Default: half the nodes, and at most 32.

  std::optional<double> price;     ///< Written as a prop.
  std::vector<std::string> notes;  ///< Lines for the opening comment.
};

/// Platform XML, for `parse_platform`. Hosts are n0g0, n0g1, …; NICs are nic-n0-0, …. A route between nodes is the
/// sender's NIC, the uplinks if it leaves a leaf switch, and the receiver's NIC; with the PCIe links at both ends, if
/// they can limit it. Each host's prop `to_host` lists the links, all crossed upwards, into its socket's memory,
/// unless the GPU has NVLink-C2C.
std::string generate_platform(ClusterSpec spec);

/// The rates that `spec` gives, or else estimates from its GPU's. `intra_rate` is not considered.
LinkRates link_rates(const ClusterSpec& spec, const GpuLinks& links);

}  // namespace bubblesim::platform
