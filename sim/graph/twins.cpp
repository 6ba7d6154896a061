#include "sim/graph/twins.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "sim/core/ranges.hpp"

namespace bubblesim::graph {
namespace {

/// For each colour, the index of the first that is equal.
std::vector<int> first_of_colour(const std::vector<Digest>& colours) {
  const std::size_t mask = std::bit_ceil(2 * colours.size() + 1) - 1;
  std::vector<int> table(mask + 1, -1), first(colours.size());
  for (int index = 0; index < std::ssize(colours); ++index) {
    std::size_t at = colours[index].bits() & mask;
    while (table[at] >= 0 && colours[table[at]].bits() != colours[index].bits()) at = (at + 1) & mask;
    if (table[at] < 0) table[at] = index;
    first[index] = table[at];
  }
  return first;
}

class ColourRefinement {
 public:
  ColourRefinement(const TaskGraph& graph, Network& network, const std::vector<ReplicaOutline>& replicas,
                   const std::vector<int>& joint)
      : graph_(graph), replicas_(transformed(replicas, &ReplicaOutline::speeds)) {
    std::vector<bool> taken(graph.patterns.size());
    const auto add = [&](int pattern, int replica, std::size_t place) {
      if (!taken[pattern]) add_pattern(pattern, replica, place, network);
      taken[pattern] = true;
    };
    for (std::size_t place = 0; place < joint.size(); ++place) add(joint[place], -1, place);
    for (int replica = 0; replica < std::ssize(replicas); ++replica) {
      const std::vector<int>& own = replicas[replica].patterns;
      for (std::size_t place = 0; place < own.size(); ++place) add(own[place], replica, joint.size() + place);
    }
    for (const Link& link : network.links()) links_.push_back(Digest().mix_real(link.rate).mix(link.shared ? 1 : 0));
  }

  Twins twins() && {
    // A tree settles in about as many rounds as it has levels. A flaw in a ring travels round it a node at a time.
    constexpr int most_rounds = 40;
    std::pair<std::vector<int>, std::vector<int>> classes;
    for (int round = 0; round < most_rounds; ++round) {
      refine();
      std::pair finer(first_of_colour(patterns_), first_of_colour(flows_));
      if (round > 0 && finer == classes) return listed(classes.first, classes.second);
      classes = std::move(finer);
    }
    return {};
  }

 private:
  struct Member {
    int pattern = 0;
    int replica = -1;  ///< -1 for all.
    int end_flow = 0;  ///< Among `flows_`.
  };

  void add_pattern(int index, int replica, std::size_t place, Network& network) {
    const Pattern& pattern = graph_.patterns[index];
    patterns_.push_back(Digest()
                            .mix(place)
                            .mix_real(pattern.latency)
                            .mix_real(pattern.seconds_per_byte)
                            .mix(pattern.steps)
                            .mix((pattern.disjoint ? 2 : 0) + (pattern.in_step ? 1 : 0)));
    for (int flow = pattern.first_flow; flow < pattern.first_flow + pattern.flow_count; ++flow) {
      const auto [from, to, share] = graph_.flows[flow];
      flows_.push_back(Digest().mix_real(share));
      flow_ids_.push_back(flow);
      routes_.push_back(&network.route(from, to).links);
    }
    members_.push_back({index, replica, static_cast<int>(flows_.size())});
  }

  /// Calls `visit(member, flow)` with indexes into `members_` and `flows_`.
  template <class Visit>
  void for_each_flow(const Visit& visit) const {
    for (int member = 0, flow = 0; member < std::ssize(members_); ++member) {
      for (; flow < members_[member].end_flow; ++flow) visit(member, flow);
    }
  }

  /// Each part takes in the colours of its neighbours, as a sum so that their order does not count.
  void refine() {
    std::vector<std::uint64_t> on_link(links_.size()), in_pattern(patterns_.size()), in_replica(replicas_.size());
    std::vector<int> last_member(links_.size(), -1);
    for_each_flow([&](int member, int flow) {
      in_pattern[member] += flows_[flow].bits();
      for (const int link : *routes_[flow]) {
        on_link[link] += flows_[flow].bits();
        if (std::exchange(last_member[link], member) != member) on_link[link] += patterns_[member].bits();
      }
    });
    for (std::size_t link = 0; link < links_.size(); ++link) links_[link].mix(on_link[link]);
    for (std::size_t member = 0; member < members_.size(); ++member) {
      patterns_[member].mix(in_pattern[member]);
      if (members_[member].replica >= 0) in_replica[members_[member].replica] += patterns_[member].bits();
    }
    for (std::size_t replica = 0; replica < replicas_.size(); ++replica) replicas_[replica].mix(in_replica[replica]);
    for (std::size_t member = 0; member < members_.size(); ++member) {
      if (members_[member].replica >= 0) patterns_[member].mix(replicas_[members_[member].replica].bits());
    }
    for_each_flow([&](int member, int flow) {
      std::uint64_t crossed = 0;
      for (const int link : *routes_[flow]) crossed += links_[link].bits();
      flows_[flow].mix(patterns_[member].bits()).mix(crossed);
    });
  }

  Twins listed(const std::vector<int>& patterns, const std::vector<int>& flows) const {
    Twins twins{.patterns = std::vector<int>(graph_.patterns.size()),
                .flows = std::vector<int>(graph_.flows.size()),
                .links = first_of_colour(links_)};
    std::iota(twins.patterns.begin(), twins.patterns.end(), 0);
    std::iota(twins.flows.begin(), twins.flows.end(), 0);
    for_each_flow([&](int member, int flow) {
      twins.patterns[members_[member].pattern] = members_[patterns[member]].pattern;
      twins.flows[flow_ids_[flow]] = flow_ids_[flows[flow]];
    });
    const std::vector<int> replicas = first_of_colour(replicas_);
    for (int worker = 0; worker < std::ssize(graph_.workers); ++worker) {
      const int replica = graph_.workers[worker].replica;
      twins.workers.push_back(worker - replica + replicas[replica]);
    }
    return twins;
  }

  const TaskGraph& graph_;
  std::vector<Digest> replicas_, patterns_, flows_, links_;
  std::vector<Member> members_;                  ///< Per entry of `patterns_`.
  std::vector<int> flow_ids_;                    ///< Per entry of `flows_`, its index in the graph,
  std::vector<const std::vector<int>*> routes_;  ///< and its links.
};

}  // namespace

Twins find_twins(const TaskGraph& graph, Network& network, const std::vector<ReplicaOutline>& replicas,
                 const std::vector<int>& joint) {
  return ColourRefinement(graph, network, replicas, joint).twins();
}

}  // namespace bubblesim::graph
