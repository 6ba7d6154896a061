#include "sim/lower/segments.hpp"

#include <algorithm>

#include "sim/plan/footprint.hpp"

namespace bubblesim {
namespace {

/// The stage's layers in buckets, last layers first, each with all the bytes that it could gather and reduce.
std::vector<Segment> stage_buckets(const Plan& plan, const Workload& workload, const Stage& stage) {
  std::vector<Segment> buckets;
  for (int layer = stage.last_layer; layer >= stage.first_layer; --layer) {
    if (buckets.empty() || std::max(buckets.back().gathered_bytes, buckets.back().reduced_bytes) >= plan.bucket_bytes) {
      buckets.push_back({.last_layer = layer});
    }
    const HeldParameters held = held_parameters(workload, plan, layer);
    Segment& bucket = buckets.back();
    bucket.first_layer = layer;
    bucket.reduced_bytes += held.trained * workload.parameter_bytes.gradient;
    if (plan.sharding == Sharding::weights) bucket.gathered_bytes += held.all * workload.parameter_bytes.weight;
  }
  return buckets;
}

bool adds_to_gradients(const Action& action) {
  return action.kind == ActionKind::backward || action.kind == ActionKind::weight_grad;
}

}  // namespace

std::vector<Segment> device_segments(const Plan& plan, const Workload& workload, int device) {
  const std::vector<Action>& order = plan.orders[device];
  std::vector<std::vector<Segment>> buckets(plan.stages.size());
  std::vector<int> gradients_done(plan.stages.size());
  std::vector<Segment> segments;
  segments.reserve(order.size());
  for (int step = 0; step < static_cast<int>(order.size()); ++step) {
    const Action& action = order[step];
    const Stage& stage = plan.stages[action.stage];
    const bool gathers = plan.sharding == Sharding::weights && action.kind != ActionKind::weight_grad;
    const bool reduces = adds_to_gradients(action) &&
                         (++gradients_done[action.stage] == plan.microbatches || plan.sharding >= Sharding::gradients);
    if (plan.dp == 1 || (!gathers && !reduces)) {
      segments.push_back({step, stage.first_layer, stage.last_layer});
      continue;
    }
    std::vector<Segment>& own = buckets[action.stage];
    if (own.empty()) own = stage_buckets(plan, workload, stage);
    for (std::size_t b = 0; b < own.size(); ++b) {
      const Segment& bucket = own[action.kind == ActionKind::forward ? own.size() - 1 - b : b];
      segments.push_back({step, bucket.first_layer, bucket.last_layer, gathers ? bucket.gathered_bytes : 0,
                          reduces ? bucket.reduced_bytes : 0});
    }
  }
  return segments;
}

}  // namespace bubblesim
