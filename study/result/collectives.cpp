#include "study/result/collectives.hpp"

#include <algorithm>
#include <map>

#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"
#include "sim/graph/carried_bytes.hpp"

namespace bubblesim::inline result {

std::vector<CollectiveUse> collectives_used(const TaskGraph& graph) {
  const std::vector<double> carried = graph::carried_bytes(graph);
  std::map<Collective, std::map<Algorithm, double>> bytes;
  for (std::size_t index = 0; index < graph.patterns.size(); ++index) {
    const Pattern& pattern = graph.patterns[index];
    if (pattern.to_worker < 0 && carried[index] > 0) bytes[pattern.collective][pattern.algorithm] += carried[index];
  }
  std::vector<CollectiveUse> uses;
  for (const auto& [kind, by_algorithm] : bytes) {
    std::vector<std::pair<Algorithm, double>> ranked(by_algorithm.begin(), by_algorithm.end());
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return -entry.second; });
    uses.push_back({kind, transformed(ranked, [](const auto& entry) {
                      return std::string(name_of(algorithm_names, entry.first));
                    })});
  }
  return uses;
}

std::string collectives_sentence(const Detail& detail) {
  const std::vector<CollectiveUse> uses = collectives_used(detail.simulation.graph);
  if (uses.empty()) return "";
  if (detail.platform().collectives == CollectiveModel::ring) return "Collectives are ideal, without NCCL's choices.";
  const auto phrase = [](const CollectiveUse& use) {
    std::string kind(name_of(collective_names, use.kind));
    std::ranges::replace(kind, '_', '-');
    return kind + (is_exchange(use.kind) ? " " : " by ") + join(use.algorithms, " and ");
  };
  return "Collectives: " + join(transformed(uses, phrase), ", ") + ".";
}

}  // namespace bubblesim::inline result
