#include "sim/engine/twin_routes.hpp"

#include <algorithm>
#include <numeric>

namespace bubblesim::engine {
namespace {

std::vector<bool> crowded_patterns(const TaskGraph& graph, const std::vector<const Route*>& routes, std::size_t links,
                                   const std::vector<Exposure>& exposure) {
  const std::vector<int>& twins = graph.twins.patterns;
  std::vector<int> by_twin(twins.size()), last_user(links, -1);
  std::iota(by_twin.begin(), by_twin.end(), 0);
  std::ranges::stable_sort(by_twin, {}, [&](int pattern) { return twins[pattern]; });
  std::vector<bool> crowded(graph.patterns.size());
  for (const int pattern : by_twin) {
    for (const int flow : exposure[pattern].exposed) {
      for (const int link : routes[flow]->links) {
        const int other = std::exchange(last_user[link], pattern);
        if (other >= 0 && other != pattern && twins[other] == twins[pattern]) crowded[twins[pattern]] = true;
      }
    }
  }
  return crowded;
}

}  // namespace

TwinRoutes merge_twin_flows(const TaskGraph& graph, const std::vector<const Route*>& routes,
                            const std::vector<Link>& links, std::vector<Exposure>& exposure) {
  TwinRoutes merged{.crowded = crowded_patterns(graph, routes, links.size(), exposure)};
  const Twins& twins = graph.twins;
  if (twins.flows.empty()) return merged;
  std::vector<std::vector<int>> crossed(graph.flows.size());
  for (Exposure& pattern : exposure) {
    for (const int flow : pattern.exposed) {
      std::vector<int>& path = crossed[twins.flows[flow]];
      for (const int link : routes[flow]->links) {
        if (twins.links[link] == link && (links[link].shared || std::ranges::count(path, link) == 0))
          path.push_back(link);
      }
    }
    std::erase_if(pattern.exposed, [&](int flow) { return twins.flows[flow] != flow; });
  }
  for (int flow = 0; flow < std::ssize(crossed); ++flow) {
    if (crossed[flow].empty() || crossed[flow] == routes[flow]->links) continue;
    merged.routes[flow] = {std::move(crossed[flow]), routes[flow]->latency, routes[flow]->rate};
  }
  return merged;
}

}  // namespace bubblesim::engine
