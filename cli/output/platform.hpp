#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sim/core/json.hpp"
#include "sim/platform/network.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim::output {

/// From one GPU to another.
using GpuPair = std::pair<int, int>;

/// A pair for each rate and latency that routes have inside a node, and likewise between nodes. A small platform has
/// all its pairs tried, so that a missing route throws InputError; a large one has a sample.
std::vector<GpuPair> typical_routes(const Platform& platform, Network& network);

/// The GPUs, nodes and links, and the routes of `pairs`.
std::string platform_text(const Platform& platform, Network& network, const std::vector<GpuPair>& pairs);
Json platform_json(const Platform& platform, Network& network, const std::vector<GpuPair>& pairs);

/// The built-in platforms and GPU profiles.
std::string platform_list_text();
Json platform_list_json();

}  // namespace bubblesim::output
