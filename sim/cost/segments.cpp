#include "sim/cost/segments.hpp"

#include <utility>

namespace bubblesim::cost {

DeviceProgram device_program(const PlanCosts& costs, const std::vector<Action>& order, int microbatches) {
  DeviceProgram program;
  std::vector<Segment>& segments = program.segments;
  std::vector<std::pair<double, double>> bytes;  // Per segment, gathered and reduced.
  std::vector<int> backwards_done(costs.stages.size());
  for (int step = 0; step < std::ssize(order); ++step) {
    const auto [kind, s, microbatch] = order[step];
    const StageCosts& stage = costs.stages[s];
    const bool gathers = costs.sharding == Sharding::weights && kind != ActionKind::weight_grad;
    const bool reduces = ends_backward(kind) && (++backwards_done[s] == microbatches || costs.reduces_every_backward());
    if (stage.first_bucket == stage.end_bucket || (!gathers && !reduces)) {
      segments.push_back({step});
      bytes.emplace_back();
      continue;
    }
    for (int i = 0; i < stage.end_bucket - stage.first_bucket; ++i) {
      const int bucket = kind == ActionKind::forward ? stage.end_bucket - 1 - i : stage.first_bucket + i;
      segments.push_back({step, bucket});
      bytes.emplace_back(gathers ? costs.buckets[bucket].gathered_bytes : 0,
                         reduces ? costs.buckets[bucket].reduced_bytes : 0);
    }
  }

  const auto issue = [&](bool gathers, double size, int step) {
    if (size == 0) return -1;
    program.collectives.push_back({gathers, size, step});
    return static_cast<int>(program.collectives.size()) - 1;
  };
  const auto prefetch = [&](std::size_t s) {
    if (s < segments.size()) segments[s].gather = issue(true, bytes[s].first, segments[s].step);
  };
  prefetch(0);
  int last = -1, last_but_one = -1;
  for (std::size_t s = 0; s < segments.size(); ++s) {
    prefetch(s + 1);
    Segment& segment = segments[s];
    segment.issued = static_cast<int>(program.collectives.size());
    segment.reduction = issue(false, bytes[s].second, segment.step);
    if (segment.reduction >= 0 && costs.reduces_every_backward())
      segment.awaited = std::exchange(last_but_one, std::exchange(last, segment.reduction));
  }
  return program;
}

}  // namespace bubblesim::cost
