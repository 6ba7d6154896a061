#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "sim/platform/generator.hpp"

namespace bubblesim::platform {

/// The links of a generated or imported cluster that have one rate.
enum class LinkKind { nvlink, slot, bridge, host_memory, nic };

struct LinkKindRow {
  std::string_view id_prefix;
  std::string_view flag;  ///< Of `platform import`.
  std::string_view words;
  std::optional<double> ClusterSpec::*rate;
};

/// In the order of LinkKind.
inline constexpr std::array<LinkKindRow, 5> link_kinds{
    {{"nvlink", "--nvlink-rate", "each NVLink", &ClusterSpec::intra_rate},
     {"pcie", "--pcie-rate", "a PCIe slot", &ClusterSpec::pcie_rate},
     {"bridge", "--bridge-rate", "the bridge between sockets", &ClusterSpec::bridge_rate},
     {"hostmem", "--host-memory-rate", "host memory", &ClusterSpec::host_memory_rate},
     {"nic", "--nic-rate", "each NIC", &ClusterSpec::nic_rate}}};

constexpr const LinkKindRow& row_of(LinkKind kind) { return link_kinds[static_cast<std::size_t>(kind)]; }

/// Empty for an uplink, and for a link that a user has named otherwise.
constexpr std::optional<LinkKind> kind_of_link(std::string_view id) {
  for (std::size_t i = 0; i < link_kinds.size(); ++i) {
    if (id.starts_with(link_kinds[i].id_prefix)) return static_cast<LinkKind>(i);
  }
  return std::nullopt;
}

}  // namespace bubblesim::platform
