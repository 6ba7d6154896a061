#include "sim/platform/leave_out.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <map>

#include "sim/core/text.hpp"
#include "sim/platform/topology.hpp"

namespace bubblesim::platform {
namespace {

/// Keeps the items that some GPU's `index` names, and numbers them afresh.
template <class Item>
void keep_used(std::vector<Item>& items, int Gpu::*index, std::vector<Gpu>& gpus) {
  std::map<int, int> numbers;
  std::vector<Item> used;
  for (Gpu& gpu : gpus) {
    const auto [number, is_new] = numbers.try_emplace(gpu.*index, used.size());
    if (is_new) used.push_back(std::move(items[gpu.*index]));
    gpu.*index = number->second;
  }
  items = std::move(used);
}

}  // namespace

void leave_out(const std::vector<std::string>& globs, const Place& place, Platform& platform) {
  std::vector<bool> gone(platform.gpus.size());
  for (const std::string& glob : globs) {
    const auto matches = [&](const std::string& name) {
      return name == glob || fnmatch(glob.c_str(), name.c_str(), 0) == 0;
    };
    bool found = false;
    for (int gpu = 0; gpu < platform.gpu_count(); ++gpu) {
      if (matches(platform.gpus[gpu].host) || matches(platform.nodes[platform.gpus[gpu].node]))
        gone[gpu] = found = true;
    }
    if (found) continue;
    throw InputError(
        place, fmt::format("{} matches no GPU or node of {}; its first are {} and {}", in_quotes(glob), platform.name,
                           in_quotes(platform.gpus.front().host), in_quotes(platform.nodes.front())));
  }
  auto topology = std::make_shared<Topology>(*platform.topology);
  topology->hosts.clear();
  std::vector<Gpu> kept;
  for (int gpu = 0; gpu < platform.gpu_count(); ++gpu) {
    if (gone[gpu]) {
      platform.left_out_prices.push_back(platform.gpus[gpu].price);
      continue;
    }
    kept.push_back(platform.gpus[gpu]);
    topology->hosts.push_back(platform.topology->hosts[gpu]);
  }
  if (kept.empty()) throw InputError(place, fmt::format("leaves no GPU of {}; name fewer", platform.name));
  keep_used(platform.nodes, &Gpu::node, kept);
  keep_used(platform.types, &Gpu::type, kept);
  platform.gpus = std::move(kept);
  platform.topology = std::move(topology);
}

}  // namespace bubblesim::platform
