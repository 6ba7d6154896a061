#pragma once

#include <string>
#include <vector>

#include "sim/platform/generator.hpp"
#include "sim/platform/nccl_log.hpp"
#include "sim/platform/topo_matrix.hpp"

namespace bubblesim::platform {

/// The wiring that a table shows. GPUs whose cells add up to more than their `nvlinks` are on an NVSwitch.
Wiring wiring_of(const TopoMatrix& matrix, int nvlinks);

/// Per GPU, the index in `matrix.nics` of its nearest NIC; the least used, among equals. Empty without NICs.
std::vector<int> nearest_nics(const TopoMatrix& matrix);

struct ImportedPlatform {
  std::string xml;
  std::vector<std::string> report;  ///< Lines on what was read, assumed and fitted. The XML's comment has them too.
};

/// `spec.nodes` copies of the node. `spec.intra_rate` is the rate of one NVLink; its GPUs per node and kind of node do
/// not count. A log from one node fits the links inside it, and one from several the NICs; at most one of each.
ImportedPlatform import_platform(const TopoMatrix& matrix, ClusterSpec spec, const std::vector<NcclLog>& logs);

}  // namespace bubblesim::platform
