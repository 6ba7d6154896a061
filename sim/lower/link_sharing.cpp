#include "sim/lower/link_sharing.hpp"

#include <algorithm>

namespace bubblesim::lower {

std::vector<LinkSharing> link_sharing(const TaskGraph& graph, Network& network,
                                      const std::vector<std::vector<int>>& inside,
                                      const std::vector<std::vector<int>>& across) {
  std::vector<std::vector<int>> users(network.links().size());
  for (int p = 0; p < std::ssize(graph.patterns); ++p) {
    for (const Flow& flow : graph.flows_of(graph.patterns[p])) {
      for (int link : network.route(flow.from, flow.to).links) {
        if (users[link].empty() || users[link].back() != p) users[link].push_back(p);
      }
    }
  }
  const auto among = [](const std::vector<int>& patterns, int p) {
    return std::ranges::find(patterns, p) != patterns.end();
  };
  const auto sharing_of = [&](std::size_t worker) {
    LinkSharing sharing = LinkSharing::nobody;
    for (int own : inside[worker]) {
      if (!graph.patterns[own].disjoint && !graph.patterns[own].in_step) return LinkSharing::others;
      for (const Flow& flow : graph.flows_of(graph.patterns[own])) {
        for (int link : network.route(flow.from, flow.to).links) {
          for (int user : users[link]) {
            if (among(inside[worker], user)) continue;
            if (!among(across[graph.workers[worker].device], user)) return LinkSharing::others;
            sharing = LinkSharing::own_replicas;
          }
        }
      }
    }
    return sharing;
  };
  std::vector<LinkSharing> sharing(graph.workers.size());
  for (std::size_t worker = 0; worker < sharing.size(); ++worker) sharing[worker] = sharing_of(worker);
  return sharing;
}

}  // namespace bubblesim::lower
