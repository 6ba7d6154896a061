#include "sim/cost/segments.hpp"

#include <algorithm>
#include <utility>

namespace bubblesim::cost {

DeviceProgram device_program(const PlanCosts& costs, const std::vector<Action>& order, int microbatches) {
  DeviceProgram program;
  std::vector<Segment>& segments = program.segments;
  const ShardingRules& rules = costs.sharding;
  std::vector<Bucket> bytes;  // Per segment, what it moves.
  std::vector<int> actions_done(costs.stages.size()), backwards_done(actions_done);
  for (int step = 0; step < std::ssize(order); ++step) {
    const auto [kind, s, microbatch] = order[step];
    const StageCosts& stage = costs.stages[s];
    const bool gathers = rules.gathers(kind, actions_done[s]++ == 0);
    const bool last = ends_backward(kind) && ++backwards_done[s] == microbatches;
    const bool reduces = last || (ends_backward(kind) && rules.reduces_every_backward);
    if (stage.first_bucket == stage.end_bucket || (!gathers && !reduces)) {
      segments.push_back({step});
      bytes.emplace_back();
      continue;
    }
    for (int i = 0; i < stage.end_bucket - stage.first_bucket; ++i) {
      const int bucket = kind == ActionKind::forward ? stage.end_bucket - 1 - i : stage.first_bucket + i;
      segments.push_back({step, bucket});
      bytes.push_back({.gathered_bytes = gathers ? costs.buckets[bucket].gathered_bytes : 0,
                       .reduced_bytes = reduces ? costs.buckets[bucket].reduced_bytes : 0,
                       .across_bytes = last ? costs.buckets[bucket].across_bytes : 0});
    }
  }

  const auto issue = [&](const ReplicaCollective& collective) {
    if (collective.bytes == 0) return -1;
    program.collectives.push_back(collective);
    return static_cast<int>(program.collectives.size()) - 1;
  };
  const auto prefetch = [&](std::size_t s) {
    if (s < segments.size()) segments[s].gather = issue({true, bytes[s].gathered_bytes, segments[s].step});
  };
  prefetch(0);
  int last = -1, last_but_one = -1;
  for (std::size_t s = 0; s < segments.size(); ++s) {
    prefetch(s + 1);
    Segment& segment = segments[s];
    segment.issued = static_cast<int>(program.collectives.size());
    segment.reduction = issue({false, bytes[s].reduced_bytes, segment.step, bytes[s].across_bytes});
    if (!rules.overlaps_reduction) segment.awaited = last;
    segment.beside = std::max({s > 0 ? segments[s - 1].issued : 0, segment.gather + 1, segment.awaited + 1});
    if (segment.reduction < 0 || !rules.reduces_every_backward) continue;
    segment.awaited = std::max(segment.awaited, std::exchange(last_but_one, std::exchange(last, segment.reduction)));
  }
  return program;
}

}  // namespace bubblesim::cost
