#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "sim/platform/generator.hpp"

namespace bubblesim::importer {

/// Links that have one rate.
enum class LinkKind { nvlink, slot, bridge, host_memory, nic };

struct LinkKindRow {
  std::string_view id_prefix;
  std::string_view flag;
  std::string_view words;
  std::optional<double> platform::ClusterSpec::*rate;
};

/// In the order of LinkKind.
inline constexpr std::array<LinkKindRow, 5> link_kinds{
    {{"nvlink", "--nvlink-rate", "each NVLink", &platform::ClusterSpec::intra_rate},
     {"pcie", "--pcie-rate", "a PCIe slot", &platform::ClusterSpec::pcie_rate},
     {"bridge", "--bridge-rate", "the bridge between NUMA nodes", &platform::ClusterSpec::bridge_rate},
     {"hostmem", "--host-memory-rate", "host memory", &platform::ClusterSpec::host_memory_rate},
     {"nic", "--nic-rate", "each NIC", &platform::ClusterSpec::nic_rate}}};

constexpr const LinkKindRow& row_of(LinkKind kind) { return link_kinds[static_cast<std::size_t>(kind)]; }

/// A cluster while it is being imported. Its `spec` holds what flags and logs have given so far.
struct ClusterDraft {
  platform::ClusterSpec spec;  ///< Its `nodes` counts hosts, and its `intra_rate` is that of one NVLink.
  platform::GpuLinks links;
  platform::Wiring host;
  int nvlink_hosts = 1;  ///< How many hosts share their NVSwitches, and so make one node.

  std::optional<double>& given_rate(LinkKind kind) { return spec.*row_of(kind).rate; }
  /// As given, or else as estimated.
  double rate(LinkKind kind) const;
  /// The most NVLinks between two GPUs of a host.
  int widest_nvlink() const;
  /// Of that many hosts, rounded up to whole nodes.
  std::string xml(int hosts) const;
};

}  // namespace bubblesim::importer
