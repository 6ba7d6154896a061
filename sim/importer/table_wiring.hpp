#pragma once

#include <string>
#include <vector>

#include "sim/importer/topo_matrix.hpp"
#include "sim/platform/node_design.hpp"

namespace bubblesim::importer {

/// The wiring of the GPUs in a table, without NICs. GPUs whose cells add up to more than their `nvlinks` are on an
/// NVSwitch.
platform::Wiring wiring_of(const TopoMatrix& matrix, int nvlinks);

/// Gives each GPU its nearest NIC among those that NCCL would use, and the least used among equals. Returns their
/// names. The table has NICs.
std::vector<std::string> attach_nearest_nics(const TopoMatrix& matrix, platform::Wiring& wiring);

/// One node of `hosts` such machines, all of whose GPUs have `nvlinks` to one switch.
platform::Wiring nvlink_domain(const platform::Wiring& host, int hosts, int nvlinks);

}  // namespace bubblesim::importer
