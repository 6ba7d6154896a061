#pragma once

#include <map>
#include <vector>

#include "sim/engine/exposure.hpp"

namespace bubblesim::engine {

/// The network as the first of twin flows meets it. It runs on the first of twin links, and crosses each once for every
/// flow that it stands for there, so that it gets the rate which they all would.
struct TwinRoutes {
  std::map<int, Route> routes;  ///< By flow, where that is not the flow's own.
  std::vector<bool> crowded;    ///< Per pattern, whether a twin of it uses one of its links, and so it is never alone.
};

/// Takes the flows that others stand for out of each pattern's `exposed`. `routes` are per flow.
TwinRoutes merge_twin_flows(const TaskGraph& graph, const std::vector<const Route*>& routes,
                            const std::vector<Link>& links, std::vector<Exposure>& exposure);

}  // namespace bubblesim::engine
