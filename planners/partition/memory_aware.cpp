#include "planners/partition/memory_aware.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "planners/model/layer_sums.hpp"
#include "planners/model/thin_out.hpp"
#include "planners/recompute/options.hpp"

namespace bubblesim::partition {
namespace {

/// The stages from some stage to the last.
struct PipelineTail {
  FittedStage first;
  double warmup = 0, ending = 0, slowest = 0;
  double excess = 0;
  double seconds = 0;
  double one_microbatch = 0;
  int next_point = 0;
};

/// `later` stages follow `stage`.
PipelineTail prepend_stage(const FittedStage& stage, const PipelineTail& tail, int later, int microbatches) {
  const double ahead = later;
  PipelineTail longer{stage, stage.forward + std::max(ahead * stage.forward, tail.warmup + tail.first.backward),
                      stage.backward + std::max(ahead * stage.backward, tail.ending + tail.first.forward),
                      std::max(stage.forward + stage.backward, tail.slowest), std::max(stage.excess, tail.excess)};
  longer.one_microbatch = tail.one_microbatch + stage.forward + stage.backward;
  // The paper's form needs enough microbatches to fill the pipeline.
  longer.seconds = microbatches > later ? longer.warmup + longer.ending + (microbatches - 1 - ahead) * longer.slowest
                                        : longer.one_microbatch + (microbatches - 1) * longer.slowest;
  return longer;
}

class KnapsackFitter {
 public:
  KnapsackFitter(const model::JobCosts& costs, const Plan& plan, int in_flight, bool adaptive, double share)
      : costs_(costs),
        sums_(costs, plan),
        size_(plan.samples_per_gpu()),
        share_(share),
        most_held_(std::min(in_flight, plan.microbatches)),
        crossing_(model::sent_bytes(costs.workload(), plan.skips)) {
    for (int device = 0; adaptive && device < costs.devices(); ++device)
      recompute_options_.push_back(&recompute::recompute_options(costs, device));
    constexpr double most_exact_knapsacks = 4000;
    exact_ = share == 1 && costs.devices() * std::pow(costs.workload().layer_count(), 2) < most_exact_knapsacks;
    for (const Layer& layer : costs.workload().layers)
      buffer_.push_back(size_ *
                        (layer.workspace_bytes + (plan.recompute.empty() && !adaptive ? 0 : layer.saved_bytes)));
  }

  FittedStage operator()(int stage, int first, int end) const {
    const LayerTime time = sums_.time(stage, first, end);
    const double held = std::min(costs_.devices() - stage, most_held_);
    const double messages = size_ * ((first > 0 ? crossing_[first - 1] : 0) + crossing_[end - 1]);
    const double room = share_ * costs_.usable_bytes(stage) - sums_.static_bytes(first, end) - messages;
    const double kept = sums_.kept_bytes(first, end);
    // The last layer's backward runs while everything else is still held.
    const double over = held * kept + buffer_[end - 1] - room;
    if (over <= 0 || recompute_options_.empty()) return {time.forward, time.backward(), std::max(over, 0.0)};
    if (held * kept + size_ * costs_.workload().layers[end - 1].workspace_bytes <= room)
      return {time.forward, time.backward()};
    const recompute::RecomputeOptions& options = *recompute_options_[stage];
    const double most = options.most_bytes(first, end);
    return {time.forward, time.backward() + seconds_to_free(options, first, end, std::min(over / held, most)),
            std::max(0.0, over - held * most)};
  }

 private:
  double seconds_to_free(const recompute::RecomputeOptions& options, int first, int end, double bytes) const {
    if (!exact_) return options.seconds_to_free(first, end, bytes);
    const auto [known, is_new] = exact_seconds_.try_emplace({&options, first, end, bytes});
    if (!is_new) return known->second;
    std::vector<std::vector<recompute::Saving>> groups;
    for (int layer = first; layer < end; ++layer) groups.push_back(options.savings(layer));
    const std::optional<std::vector<int>> chosen = recompute::cheapest_savings(groups, bytes);
    double& seconds = known->second;
    for (std::size_t g = 0; g < groups.size(); ++g)
      seconds += (chosen ? groups[g][(*chosen)[g]] : groups[g].back()).seconds;
    return seconds;
  }

  const model::JobCosts& costs_;
  model::LayerSums sums_;
  double size_, share_;
  int most_held_;
  std::vector<double> crossing_;
  std::vector<double> buffer_;  ///< Per layer, what its backward needs beyond what is kept.
  std::vector<const recompute::RecomputeOptions*> recompute_options_;  ///< Per device, if `adaptive`.
  bool exact_ = false;  ///< Few and large layers make fractions of a saving a poor guide, and are cheap to solve.
  mutable std::map<std::tuple<const recompute::RecomputeOptions*, int, int, double>, double> exact_seconds_;
};

}  // namespace

StageFitter stage_fitter(const model::JobCosts& costs, const Plan& plan, int in_flight, bool adaptive, double share) {
  return KnapsackFitter(costs, plan, in_flight, adaptive, share);
}

Outcome<Cuts> memory_aware_cuts(std::vector<int> points, int stages, int microbatches, const StageFitter& fit) {
  if (std::ssize(points) <= stages) return too_few_layers(stages, static_cast<int>(points.size()) - 1);
  model::thin_out(points, std::max(most_adaptive_points, stages + 100) + 1);
  // Stage s starts at point s + k.
  const int spare = static_cast<int>(points.size()) - 1 - stages;
  std::vector tails(stages + 1, std::vector<PipelineTail>(spare + 1));
  for (int stage = stages - 1; stage >= 0; --stage) {
    for (int k = 0; k <= (stage == 0 ? 0 : spare); ++k) {
      PipelineTail& best = tails[stage][k] = {.excess = HUGE_VAL};
      for (int next = stage + 1 == stages ? spare : k; next <= spare; ++next) {
        const FittedStage fitted = fit(stage, points[stage + k], points[stage + 1 + next]);
        PipelineTail tail = prepend_stage(fitted, tails[stage + 1][next], stages - 1 - stage, microbatches);
        tail.next_point = next;
        if (std::pair(tail.excess, tail.seconds) < std::pair(best.excess, best.seconds)) best = tail;
      }
    }
  }
  Cuts cuts;
  for (int stage = 0, k = 0; stage + 1 < stages; ++stage) {
    k = tails[stage][k].next_point;
    cuts.push_back(points[stage + 1 + k]);
  }
  return cuts;
}

double estimated_1f1b_seconds(const std::vector<FittedStage>& stages, int microbatches) {
  PipelineTail tail;
  for (int later = 0; later < std::ssize(stages); ++later)
    tail = prepend_stage(stages[stages.size() - 1 - later], tail, later, microbatches);
  return tail.seconds;
}

}  // namespace bubblesim::partition
