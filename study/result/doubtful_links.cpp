#include "study/result/doubtful_links.hpp"

#include <algorithm>

#include "sim/graph/carried_bytes.hpp"
#include "sim/network/transfer.hpp"
#include "sim/platform/link_kinds.hpp"

namespace bubblesim::inline result {
namespace {

bool is_nic(const Link& link) { return platform::kind_of_link(link.id) == platform::LinkKind::nic; }

void add_doubtful_links(std::span<const Flow> flows, Engine& engine, DoubtfulLinks& doubtful) {
  constexpr double spread_of_machines = 10;
  const network::Transfer transfer = network::with_link_loads({.flows = {flows.begin(), flows.end()}}, engine);
  const std::vector<Gpu>& gpus = engine.platform().gpus;
  for (const Flow& flow : flows) {
    for (const int index : engine.route(flow.from, flow.to).links) {
      const Link& link = engine.links()[index];
      const double load = link.shared ? transfer.load_on(index) : flow.share / link.rate;
      if (!link.estimated || is_nic(link) || spread_of_machines * load <= transfer.seconds_per_byte) continue;
      doubtful.links.insert(index);
      doubtful.inside_a_node = doubtful.inside_a_node || gpus[flow.from].node == gpus[flow.to].node;
    }
  }
}

}  // namespace

DoubtfulLinks doubtful_links(const Detail& detail) {
  Engine& engine = *detail.engine;
  const auto in_doubt = [&](const LinkUse& use) {
    return engine.links()[use.link].estimated && !is_nic(engine.links()[use.link]);
  };
  DoubtfulLinks doubtful;
  if (std::ranges::none_of(detail.simulation.metrics.links, in_doubt)) return doubtful;

  const TaskGraph& graph = detail.simulation.graph;
  const std::vector<double> carried = graph::carried_bytes(graph);
  for (std::size_t index = 0; index < graph.patterns.size(); ++index) {
    const Pattern& pattern = graph.patterns[index];
    if (carried[index] > 0 && !pattern.is_host_copy()) add_doubtful_links(graph.flows_of(pattern), engine, doubtful);
  }
  return doubtful;
}

std::set<int> assumed_nics(const Detail& detail) {
  std::set<int> nics;
  for (const LinkUse& use : detail.simulation.metrics.links) {
    if (const Link& link = detail.engine->links()[use.link]; link.estimated && is_nic(link)) nics.insert(use.link);
  }
  return nics;
}

}  // namespace bubblesim::inline result
