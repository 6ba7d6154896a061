#include "sim/engine/exposure.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace bubblesim::engine {

std::vector<Exposure> find_exposure(const TaskGraph& graph, const std::vector<const Route*>& routes,
                                    const std::vector<Link>& links) {
  std::vector<Exposure> patterns(graph.patterns.size());
  std::vector<int> users(links.size()), last_user(links.size(), -1);
  std::vector<bool> has_tasks(graph.patterns.size());
  for (const Task& task : graph.tasks) {
    if (task.kind != TaskKind::compute) has_tasks[task.owner] = true;
  }
  for (int p = 0; p < std::ssize(patterns); ++p) {
    if (!has_tasks[graph.twins.pattern(p)]) continue;
    std::vector<int>& flows = patterns[p].exposed;
    flows.resize(graph.patterns[p].flow_count);
    std::iota(flows.begin(), flows.end(), graph.patterns[p].first_flow);
    for (int flow : flows) {
      for (int link : routes[flow]->links) users[link] += std::exchange(last_user[link], p) != p ? 1 : 0;
    }
  }
  std::vector<double> shares(links.size());
  const auto is_sheltered = [&](int flow) {
    return std::ranges::none_of(routes[flow]->links, [&](int link) { return users[link] > 1 && links[link].shared; });
  };
  for (std::size_t p = 0; p < patterns.size(); ++p) {
    if (!graph.patterns[p].in_step) continue;
    auto& [exposed, sheltered, seconds_per_byte] = patterns[p];
    std::swap(exposed, sheltered);
    // An exposed flow is other traffic to those that share its links.
    while (true) {
      const auto moved = std::stable_partition(sheltered.begin(), sheltered.end(), is_sheltered);
      if (moved == sheltered.end()) break;
      for (auto flow = moved; flow != sheltered.end(); ++flow) {
        exposed.push_back(*flow);
        for (int link : routes[*flow]->links) ++users[link];
      }
      sheltered.erase(moved, sheltered.end());
    }
    for (int flow : sheltered) {
      const double share = graph.flows[flow].share;
      for (int link : routes[flow]->links)
        seconds_per_byte =
            std::max(seconds_per_byte, (links[link].shared ? shares[link] += share : share) / links[link].rate);
    }
  }
  return patterns;
}

}  // namespace bubblesim::engine
