#include "study/result/assumptions.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>

#include "sim/core/units.hpp"
#include "sim/graph/carried_bytes.hpp"
#include "study/request/cluster.hpp"

namespace bubblesim::inline result {
namespace {

using Sentences = std::vector<std::string>;

std::string id_without_direction(const Link& link) {
  const bool directed = link.id.ends_with("_UP") || link.id.ends_with("_DOWN");
  return directed ? link.id.substr(0, link.id.rfind('_')) : link.id;
}

bool rate_was_replaced(const Link& link, const Platform& platform) {
  return std::ranges::any_of(platform.link_overrides, [&](const LinkOverride& change) {
    return fnmatch(change.glob.c_str(), link.id.c_str(), 0) == 0 ||
           fnmatch(change.glob.c_str(), id_without_direction(link).c_str(), 0) == 0;
  });
}

/// Each link that is the slowest of a pattern that carried bytes, with one such pattern.
std::map<int, const Pattern*> limiting_links(const TaskGraph& graph) {
  const std::vector<double> carried = graph::carried_bytes(graph);
  std::map<int, const Pattern*> links;
  for (std::size_t index = 0; index < graph.patterns.size(); ++index) {
    const Pattern& pattern = graph.patterns[index];
    if (pattern.slowest_link >= 0 && carried[index] > 0) links.emplace(pattern.slowest_link, &pattern);
  }
  return links;
}

/// One of the pattern's flows over the link; one inside a node if there is any.
Flow flow_over(int link, const Pattern& pattern, const Detail& detail) {
  const std::vector<Gpu>& gpus = detail.platform().gpus;
  Flow found;
  for (const Flow& flow : detail.simulation.graph.flows_of(pattern)) {
    if (std::ranges::count(detail.engine->route(flow.from, flow.to).links, link) == 0) continue;
    found = flow;
    if (gpus[flow.from].node == gpus[flow.to].node) break;
  }
  return found;
}

std::string rate_description(const Link& link) {
  if (link.id.starts_with("pcie")) return "The PCIe rate";
  if (link.id.starts_with("bridge")) return "The rate between CPU sockets";
  if (link.id.starts_with("hostmem")) return "The rate of host memory";
  return "The rate of the link " + id_without_direction(link);
}

/// How to measure the links on the path of `flow`.
std::string measuring_advice(const Flow& flow, const Request& request, const Platform& platform) {
  const int node = platform.gpus[flow.from].node;
  const auto gpus = std::ranges::count(platform.gpus, node, &Gpu::node);
  const std::string benchmark =
      node == platform.gpus[flow.to].node
          ? fmt::format("all_reduce_perf -b 8 -e 1G -f 2 -g {}", gpus)
          : fmt::format("mpirun -np {} -N {} all_reduce_perf -b 8 -e 1G -f 2", 2 * gpus, gpus);
  std::string gpu = platform.profile(flow.from).name;
  if (const auto& stack = request.platform.stack; stack && gpu.ends_with('+' + *stack))
    gpu.resize(gpu.size() - stack->size() - 1);
  const std::string nodes = platform.nodes.size() > 1 ? fmt::format(" --nodes {}", platform.nodes.size()) : "";
  return fmt::format(
      "run '{} > nccl.log' from nccl-tests, and then "
      "'nvidia-smi topo -m | bubblesim platform import - --gpu {}{} --nccl nccl.log'",
      benchmark, gpu, nodes);
}

void add_estimated_rates(const Request& request, const Detail& detail, Sentences& sentences) {
  const Platform& platform = detail.platform();
  if (platform.estimated_links.empty()) return;
  const std::set<std::string_view> estimated(platform.estimated_links.begin(), platform.estimated_links.end());
  for (const auto& [index, pattern] : limiting_links(detail.simulation.graph)) {
    const Link& link = detail.engine->links()[index];
    if (!estimated.contains(id_without_direction(link)) || rate_was_replaced(link, platform)) continue;
    std::string sentence = fmt::format(
        "{}, {}, is a default and limits transfers here, and real PCIe machines differ tenfold; to "
        "settle it, {}.",
        rate_description(link), format_rate(link.rate),
        measuring_advice(flow_over(index, *pattern, detail), request, platform));
    if (std::ranges::count(sentences, sentence) == 0) sentences.push_back(std::move(sentence));
  }
}

void add_default_nic_rate(const Request& request, const Detail& detail, Sentences& sentences) {
  if (!request.has("gpu") || request.platform.cluster.nic_rate) return;
  for (const LinkUse& use : detail.simulation.metrics.links) {
    const Link& link = detail.engine->links()[use.link];
    if (!link.id.starts_with("nic") || rate_was_replaced(link, detail.platform())) continue;
    sentences.push_back(
        fmt::format("Traffic between nodes crosses NICs of the default rate, {}; give yours with "
                    "--nic-rate, and their number per node with --nics.",
                    bit_rate_text(link.rate)));
    return;
  }
}

}  // namespace

std::vector<std::string> assumptions_of(const Request& request, const Detail& detail) {
  Sentences sentences;
  add_estimated_rates(request, detail, sentences);
  add_default_nic_rate(request, detail, sentences);
  return sentences;
}

void DistinctAssumptions::add(const std::vector<std::string>& sentences) {
  constexpr std::size_t most_listed = 20;
  for (const std::string& sentence : sentences) {
    if (sentences_.size() > most_listed || std::ranges::count(sentences_, sentence) > 0) continue;
    sentences_.push_back(sentences_.size() < most_listed ? sentence
                                                         : "There are more, which the JSON lists by result.");
  }
}

std::vector<std::string> distinct_assumptions(const std::vector<Result>& results) {
  DistinctAssumptions all;
  for (const Result& result : results) all.add(result.assumptions);
  return all.sentences();
}

}  // namespace bubblesim::inline result
