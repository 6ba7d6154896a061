#include <algorithm>
#include <cmath>

#include "planners/model/layer_sums.hpp"
#include "planners/model/memory_bounds.hpp"
#include "planners/model/recompute_rule.hpp"
#include "planners/recompute/fitting_bounds.hpp"
#include "planners/recompute/options.hpp"

namespace bubblesim::recompute {
namespace {

/// The seconds for which each byte that passes from the devices up to `device` to those after it keeps one link busy.
double passing_seconds(const model::JobCosts& costs, int device, bool directly) {
  const network::Transfer& next = costs.message(device, device + 1);
  if (next.contended_link < 0) return 0;
  double seconds = next.load_on(next.contended_link);
  try {
    for (int from = 0; directly && from <= device; ++from) {
      for (int to = costs.devices() - 1; to > device && seconds > 0; --to)
        seconds = std::min(seconds, costs.message(from, to).load_on(next.contended_link));
    }
  } catch (const InputError&) {
    return 0;  // Only some cuts need that route.
  }
  return seconds;
}

/// Decides whether 1F1B could end within a time, by giving each device in turn as many layers as it can take.
class GreedyChain {
 public:
  GreedyChain(const Plan& plan, const model::JobCosts& costs)
      : plan_(plan), costs_(costs.alone()), sums_(costs_, plan) {
    const Workload& workload = costs.workload();
    const cost::ShardingRules rules = cost::sharding_rules(plan);
    for (int layer = 0; layer < workload.layer_count(); ++layer) {
      double least = HUGE_VAL;
      for (int device = 0, classes = 0; device < costs.devices(); ++device) {
        if (costs_.speed_class(device) < classes) continue;
        ++classes;
        least = std::min(least, seconds_of(device, layer, layer + 1));
      }
      before_.push_back(before_.back() + least);
      const double bytes = cost::static_bytes(workload, cost::own_parameters(workload, layer), rules, plan).total();
      resident_.push_back(resident_.back() + bytes);
    }
    crossing_ = model::sent_bytes(workload, SkipRouting::relay);
    for (int device = 0; device + 1 < costs.devices(); ++device) {
      passing_.push_back(plan.microbatches * plan.samples_per_gpu() / plan.tp *
                         passing_seconds(costs, device, plan.skips == SkipRouting::direct && !workload.edges.empty()));
    }
    for (int device = 0; device < costs.devices() && model::follows_memory(costs.settings().recompute); ++device)
      options_.push_back(&recompute_options(costs_, device));
  }

  double one_microbatch() const { return before_.back(); }

  bool allows(double seconds) const {
    const int layers = costs_.workload().layer_count();
    int first = 0;
    for (int device = 0; device < costs_.devices() && first < layers; ++device) {
      int end = first;
      for (int too_far = layers + 1; end + 1 < too_far;) {
        const int middle = (end + too_far) / 2;
        (least_seconds(device, first, middle) < seconds ? end : too_far) = middle;
      }
      while (end > first && end < layers && device < std::ssize(passing_) &&
             crossing_[end - 1] * passing_[device] >= seconds)
        --end;
      first = end;
    }
    return first == layers;
  }

 private:
  double seconds_of(int device, int first, int end) const {
    const LayerTime time = sums_.time(device, first, end);
    return time.forward + time.backward();
  }

  double recomputing(int device, int first, int end, int held) const {
    if (plan_.offload.activations || plan_.swap_blocks > 0) return 0;
    const double usable = costs_.usable_bytes(device);
    const double over =
        (resident_[end] - resident_[first] + held * sums_.kept_bytes(first, end)) * model::summing_slack - usable;
    if (over <= 0) return 0;
    if (options_.empty()) return HUGE_VAL;
    const RecomputeOptions& options = *options_[device];
    const double to_fit = options.least_seconds_to_free(first, end, over / held);
    const double to_spare =
        options.least_seconds_to_free(first, end, (over + costs_.settings().headroom * usable) / held);
    const double at_most = std::min(options.full_seconds(first, end), options.seconds_to_free(first, end, HUGE_VAL));
    return std::max(to_fit, std::min(to_spare, at_most));
  }

  /// The first and the last microbatch go through the later stages while the device can only wait.
  double least_seconds(int device, int first, int end) const {
    const int count = plan_.microbatches, held = std::min(count, costs_.devices() - device);
    const double own = seconds_of(device, first, end) + recomputing(device, first, end, held);
    const double later = before_.back() - before_[end];
    return before_[first] + std::max(count * own, count > held ? (count - held + 1) * own + 2 * later : own + later);
  }

  const Plan& plan_;
  model::JobCosts costs_;
  model::LayerSums sums_;
  std::vector<double> crossing_,
      passing_;  ///< Per layer, the bytes after it; per device, the seconds that each such byte takes in all.
  std::vector<double> before_{0},
      resident_{0};  ///< Running sums of the layers' least times, and of their static bytes.
  std::vector<const RecomputeOptions*> options_;  ///< Per device, if the job's rule follows the memory.
};

}  // namespace

double one_f_one_b_lower_bound(const Plan& plan, const model::JobCosts& costs) {
  if (costs.settings().in_flight) return 0;
  const GreedyChain chain(plan, costs);
  if (!chain.allows(HUGE_VAL)) return HUGE_VAL;
  double low = chain.one_microbatch() * std::max(1.0, static_cast<double>(plan.microbatches) / costs.devices());
  if (low == 0) return 0;
  double high = 2 * low;
  for (; !chain.allows(high); high *= 2) low = high;
  constexpr int halvings = 10;
  for (int step = 0; step < halvings; ++step) {
    const double middle = (low + high) / 2;
    (chain.allows(middle) ? high : low) = middle;
  }
  return low;
}

}  // namespace bubblesim::recompute
