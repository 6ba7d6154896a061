#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/importer/nccl_log.hpp"
#include "sim/importer/topo_matrix.hpp"
#include "sim/platform/generator.hpp"

namespace bubblesim::importer {

struct ImportedPlatform {
  std::string xml;
  std::vector<std::string> report;  ///< Lines on what was read, assumed and fitted. The XML's comment has them too.
};

/// `spec.nodes` copies of the table's host, with the rates at which the logs' tests take the logs' times.
/// `spec.intra_rate` is the rate of one NVLink; its GPUs per node and kind of node do not count. Each `nvlink_hosts`
/// hosts share their NVSwitches, and become one node; by default, those that a log shows to do so.
ImportedPlatform import_platform(const TopoMatrix& matrix, platform::ClusterSpec spec, const std::vector<NcclLog>& logs,
                                 std::optional<int> nvlink_hosts = std::nullopt);

}  // namespace bubblesim::importer
