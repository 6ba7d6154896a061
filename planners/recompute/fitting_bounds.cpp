#include "planners/recompute/fitting_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "planners/model/layer_sums.hpp"
#include "planners/model/memory_bounds.hpp"
#include "planners/model/recompute_rule.hpp"
#include "planners/model/schedule_bounds.hpp"
#include "planners/recompute/options.hpp"

namespace bubblesim::recompute {
namespace {

/// What one device's stages can free, where a byte counts `weights[stage]` times.
class WeightedSavings {
 public:
  WeightedSavings() = default;
  WeightedSavings(const Plan& plan, const std::vector<int>& stages, const std::vector<double>& weights,
                  const RecomputeOptions& options) {
    for (const int s : stages) {
      const int first = plan.stages[s].first_layer, end = plan.stages[s].last_layer + 1;
      full_seconds_ += options.full_seconds(first, end);
      Saving last;
      for (const Saving& corner : options.frontier(first, end)) {
        const Saving step{weights[s] * (corner.bytes - last.bytes), corner.seconds - last.seconds};
        if (step.bytes > 0) steps_.push_back(step);
        most_bytes_ += step.bytes;
        last = corner;
      }
    }
    std::ranges::sort(steps_, {}, [](const Saving& step) { return step.seconds / step.bytes; });
  }

  double most_bytes() const { return most_bytes_; }

  /// Per microbatch, the least time spent on recomputing where `bytes` must go, less `relief` for each second spent.
  /// A device that cannot free so much recomputes all that it can, or as under `full`.
  double seconds_to_free(double bytes, double relief = 0) const {
    double seconds = 0;
    for (const Saving& step : steps_) {
      if (bytes <= 0) break;
      const double gone = step.bytes + relief * step.seconds;
      seconds += step.seconds * std::min(1.0, bytes / gone);
      bytes -= gone;
    }
    return std::min(seconds, full_seconds_);
  }

 private:
  std::vector<Saving> steps_;  ///< Cheapest first.
  double most_bytes_ = 0, full_seconds_ = 0;
};

/// Per stage, how many microbatches the order holds when it keeps the most bytes.
std::vector<double> held_when_fullest(const model::ScheduleProblem& problem, const std::vector<Action>& order) {
  std::size_t steps = 0;
  double bytes = 0, most = 0;
  for (std::size_t step = 0; step < order.size(); ++step) {
    const Action& action = order[step];
    if (action.kind == ActionKind::forward) bytes += problem.stages[action.stage].kept_bytes;
    if (cost::ends_backward(action.kind)) bytes -= problem.stages[action.stage].kept_bytes;
    if (bytes <= most) continue;
    most = bytes;
    steps = step + 1;
  }
  std::vector<double> held(problem.stages.size());
  for (const Action& action : std::span(order).first(steps)) {
    if (action.kind == ActionKind::forward) ++held[action.stage];
    if (cost::ends_backward(action.kind)) --held[action.stage];
  }
  return held;
}

class FittingBound {
 public:
  FittingBound(const Plan& plan, const model::JobCosts& costs, const model::ScheduleProblem& problem)
      : plan_(plan),
        costs_(costs.alone()),
        alone_(plan.dp == 1 ? problem : model::schedule_problem(plan, costs_, problem.split)),
        stages_(problem.devices.size()),
        recomputing_(problem.devices.size()) {
    alone_.in_flight = problem.in_flight;
    for (int s = 0; s < plan.stage_count(); ++s) stages_[plan.stages[s].device].push_back(s);
  }

  double seconds() && {
    const bool ordered = !plan_.orders.empty();
    // With offloading, a rule that follows the memory recomputes everything or nothing.
    const bool known = !adapts() || !plan_.offload.activations;
    for (int device = 0; device < alone_.device_count() && known; ++device) {
      const auto held =
          ordered ? held_when_fullest(alone_, plan_.orders[device]) : std::vector(alone_.stages.size(), 1.0);
      if (!make_room(device, held)) return HUGE_VAL;
    }
    // A given order may keep some backwards whole.
    if (ordered && alone_.split) return model::mixed_schedule_bound(alone_);
    double bound = std::max(model::schedule_bound(alone_), model::link_bound(alone_));
    const model::HeadsAndTails margins = model::heads_and_tails(alone_, model::passes_of(alone_));
    for (int device = 0; device < alone_.device_count() && known; ++device)
      bound = std::max(bound, device_seconds(device, margins, !ordered && (plan_.dp == 1 || costs_.gpus_alike())));
    return bound;
  }

 private:
  bool adapts() const { return model::follows_memory(costs_.settings().recompute); }
  double room(int device) const {
    return costs_.usable_bytes(device) / model::summing_slack - alone_.devices[device].resident_bytes;
  }
  double headroom(int device) const { return costs_.settings().headroom * costs_.usable_bytes(device); }

  double kept_bytes(int device, const std::vector<double>& weights) const {
    double bytes = 0;
    for (const int s : stages_[device]) bytes += weights[s] * alone_.stages[s].kept_bytes;
    return bytes;
  }

  WeightedSavings savings(int device, const std::vector<double>& weights) const {
    return adapts() ? WeightedSavings(plan_, stages_[device], weights, recompute_options(costs_, device))
                    : WeightedSavings();
  }

  /// Adds what the device must recompute to hold so many microbatches of each stage at once. False if it cannot.
  bool make_room(int device, const std::vector<double>& held) {
    const double over = kept_bytes(device, held) - room(device);
    if (over <= 0) return true;
    const WeightedSavings saved = savings(device, held);
    const double seconds = saved.seconds_to_free(over + headroom(device));
    // Which of several stages recomputes is not known.
    if (stages_[device].size() == 1) alone_.stages[stages_[device].front()].time.input_grad += seconds;
    recomputing_[device] = seconds;
    return over <= saved.most_bytes();
  }

  /// Its work; and `by_little` what Little's law allows: the bytes that it holds on average cannot exceed its room.
  double device_seconds(int device, const model::HeadsAndTails& margins, bool by_little) const {
    const int first = stages_[device].front();
    const double count = alone_.microbatches, closing = alone_.devices[device].closing();
    const double tail = alone_.split ? closing : margins.tail[alone_.chain() - 1 - first];
    double work = stages_[device].size() == 1 ? -recomputing_[device] : 0;
    std::vector<double> lifetimes(alone_.stages.size());
    for (const int s : stages_[device]) {
      const LayerTime& time = alone_.stages[s].time;
      work += time.forward + time.backward() + (alone_.split ? time.splitting + time.deferring : 0);
      lifetimes[s] = model::lifetime_of(alone_, margins, s);
    }
    const double busy = margins.head[first] + count * (work + recomputing_[device]) + tail;
    const double byte_seconds = kept_bytes(device, lifetimes);
    if (!by_little || byte_seconds == 0) return busy;
    const double holding = margins.head[first] + count * byte_seconds / room(device) + closing;
    if (holding <= busy || !adapts()) return std::max(busy, holding);
    // Recomputing frees memory, and also leaves more time in which to hold what is left.
    const double spare = std::max(0.0, room(device) - headroom(device));
    const WeightedSavings saved = savings(device, lifetimes);
    const double period = work + (tail - closing) / count;
    const double again = saved.seconds_to_free(byte_seconds - spare * period, spare);
    const double recomputing = margins.head[first] + count * (work + again) + tail;
    return std::max(busy, room(device) > 0 ? std::min(holding, recomputing) : recomputing);
  }

  const Plan& plan_;
  model::JobCosts costs_;
  model::ScheduleProblem alone_;
  std::vector<std::vector<int>> stages_;  ///< Per device.
  std::vector<double> recomputing_;       ///< Per device and microbatch, the least that it recomputes.
};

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
  std::vector<double> before_{0},
      resident_{0};  ///< Running sums of the layers' least times, and of their static bytes.
  std::vector<const RecomputeOptions*> options_;  ///< Per device, if the job's rule follows the memory.
};

}  // namespace

double fitting_lower_bound(const Plan& plan, const model::JobCosts& costs, const model::ScheduleProblem& problem) {
  return std::max(FittingBound(plan, costs, problem).seconds(), model::shared_link_bound(problem));
}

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
