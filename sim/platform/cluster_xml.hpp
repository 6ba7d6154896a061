#pragma once

#include <string>

#include "sim/platform/generator.hpp"

namespace bubblesim::platform {

/// Platform XML for nodes of any design. Of `spec`, the GPU, the number of nodes, the network and the notes count.
std::string cluster_xml(const ClusterSpec& spec, const NodeDesign& node);

}  // namespace bubblesim::platform
