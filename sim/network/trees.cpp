#include "sim/network/trees.hpp"

namespace bubblesim::network {
namespace {

/// In the in-order binary tree of `count` nodes whose root is 0 and whose leaves are the odd ones.
int tree_parent(int node, int count) {
  const int level = node & -node;
  const int above = (node - level) | 2 * level;
  return above < count ? above : node - level;
}

void add_both_ways(std::vector<Flow>& edges, int first, int second) {
  edges.push_back({first, second});
  edges.push_back({second, first});
}

void add_circle(std::vector<Flow>& edges, const std::vector<int>& gpus, double share) {
  for (std::size_t i = 0; i < gpus.size() && gpus.size() > 1; ++i)
    edges.push_back({gpus[i], gpus[(i + 1) % gpus.size()], share});
}

}  // namespace

std::vector<Flow> tree_edges(const std::vector<Channel>& channels) {
  const int count = static_cast<int>(channels.front().size());
  // The second tree is the first one mirrored or, where that would keep the leaves in place, moved on by a node.
  const auto twin = [&](int node) { return count % 2 == 0 ? count - 1 - node : (node + 1) % count; };
  std::vector<Flow> edges;
  for (const Channel& channel : channels) {
    for (int node = 1; node < count; ++node) {
      const int parent = tree_parent(node, count);
      add_both_ways(edges, channel[node].front(), channel[parent].front());
      add_both_ways(edges, channel[twin(node)].front(), channel[twin(parent)].front());
    }
  }
  return merged_edges(edges, 2 * static_cast<double>(channels.size()));
}

std::vector<Flow> chain_edges(const std::vector<Channel>& channels) {
  std::vector<Flow> edges;
  for (const Channel& channel : channels) {
    for (const std::vector<int>& chain : channel) {
      for (std::size_t i = 1; i < chain.size(); ++i) add_both_ways(edges, chain[i - 1], chain[i]);
    }
  }
  return merged_edges(edges, static_cast<double>(channels.size()));
}

std::vector<Flow> switch_edges(const std::vector<Channel>& channels) {
  std::vector<Flow> edges;
  const std::size_t nodes = channels.front().size();
  for (std::size_t node = 0; node < nodes; ++node) {
    const std::vector<int>& gpus = channels.front()[node];
    std::vector<int> collectors = gpus;
    if (nodes > 1) {
      collectors.clear();
      for (const Channel& channel : channels) collectors.push_back(channel[node].front());
    }
    add_circle(edges, gpus, 1);
    add_circle(edges, collectors, 1 / static_cast<double>(collectors.size()));
  }
  return merged_edges(edges, 1);
}

}  // namespace bubblesim::network
