#pragma once

#include <optional>
#include <string>

#include "sim/platform/node_design.hpp"

namespace bubblesim::platform {

/// Whether a link between a GPU and its NIC also carries traffic between the node's GPUs, or is too slow for the NICs
/// behind it. If not, routes between nodes may leave those links out.
bool pcie_can_limit_nics(const NodeDesign& node, double nic_rate);

/// A sentence for the user, if a link whose rate is only an estimate keeps a GPU from its NIC's rate.
std::optional<std::string> capped_nic_warning(const NodeDesign& node, double nic_rate);

}  // namespace bubblesim::platform
