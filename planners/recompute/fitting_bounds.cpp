#include "planners/recompute/fitting_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "planners/model/memory_bounds.hpp"
#include "planners/model/recompute_rule.hpp"
#include "planners/model/schedule_bounds.hpp"
#include "planners/recompute/options.hpp"

namespace bubblesim::recompute {
namespace {

/// What one device's stages can free.
class DeviceSavings {
 public:
  DeviceSavings(const Plan& plan, const std::vector<int>& stages, const RecomputeOptions& options) {
    for (const int s : stages) {
      const int first = plan.stages[s].first_layer, end = plan.stages[s].last_layer + 1;
      full_seconds_ += options.full_seconds(first, end);
      Saving last;
      for (const Saving& corner : options.frontier(first, end)) {
        if (corner.bytes > last.bytes)
          steps_.emplace_back(s, Saving{corner.bytes - last.bytes, corner.seconds - last.seconds});
        last = corner;
      }
    }
  }

  /// Per microbatch, the least time spent on recomputing where `needed` bytes must go, and `wanted` ones should. A byte
  /// counts `weights[stage]` times. Short of its wish, a device recomputes all that it can, or as under `full`.
  double seconds_to_free(double needed, double wanted, const std::vector<double>& weights) {
    std::ranges::sort(steps_, [&](const auto& a, const auto& b) { return price(a, weights) < price(b, weights); });
    double seconds = 0;
    for (const auto& [stage, step] : steps_) {
      const double bytes = weights[stage] * step.bytes;
      if (wanted <= 0 || bytes == 0) break;
      seconds += step.seconds * std::min(1.0, wanted / bytes);
      wanted -= bytes;
      needed -= bytes;
    }
    return needed > 0 ? HUGE_VAL : std::min(seconds, full_seconds_);
  }

 private:
  static double price(const std::pair<int, Saving>& step, const std::vector<double>& weights) {
    return weights[step.first] > 0 ? step.second.seconds / step.second.bytes / weights[step.first] : HUGE_VAL;
  }

  std::vector<std::pair<int, Saving>> steps_;  ///< Along the stages' frontiers, each with its stage.
  double full_seconds_ = 0;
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

/// A longer backward also hides more of its reductions.
void lengthen_backward(model::StageWork& stage, double seconds) {
  stage.time.input_grad += seconds;
  for (model::Reduction* reduction : {&stage.reduction, &stage.across})
    reduction->after_whole = std::max(0.0, reduction->after_whole - seconds);
}

class FittingBound {
 public:
  FittingBound(const Plan& plan, const model::JobCosts& costs, const model::ScheduleProblem& problem)
      : plan_(plan),
        costs_(costs.alone()),
        alone_(plan.dp == 1 ? problem : model::schedule_problem(plan, costs_, problem.split)),
        adapts_(model::follows_memory(costs.settings().recompute)),
        devices_(problem.devices.size()) {
    alone_.in_flight = problem.in_flight;
    for (int s = 0; s < plan.stage_count(); ++s) {
      const LayerTime& time = alone_.stages[s].time;
      Device& device = devices_[plan.stages[s].device];
      device.stages.push_back(s);
      device.work += time.forward + time.backward() + (alone_.split ? time.splitting + time.deferring : 0);
    }
    for (int d = 0; d < alone_.device_count(); ++d) {
      devices_[d].index = d;
      devices_[d].room = costs.usable_bytes(d) / model::summing_slack - alone_.devices[d].resident_bytes;
      devices_[d].spare = devices_[d].room - costs.settings().headroom * costs.usable_bytes(d);
    }
    std::ranges::sort(devices_, std::greater(), [](const Device& device) { return device.stages.front(); });
  }

  double seconds() && {
    const bool ordered = !plan_.orders.empty();
    // With offloading, a rule that follows the memory recomputes everything or nothing.
    const bool memory_known = !adapts_ || !plan_.offload.activations;
    if (memory_known && !make_room()) return HUGE_VAL;
    // A given order may keep some backwards whole.
    if (ordered && alone_.split) return model::mixed_schedule_bound(alone_);
    margins_ = model::heads_and_tails(alone_, model::passes_of(alone_));
    double bound = std::max(model::schedule_bound(alone_), model::link_bound(alone_));
    for (const Device& device : devices_) bound = std::max(bound, busy_seconds(device, device.recomputing));
    // The replica with the least room need not be the slowest.
    if (ordered || !memory_known || (plan_.dp > 1 && !costs_.gpus_alike())) return bound;
    const double plain = holding_seconds();
    if (plain <= bound || !adapts_) return std::max(bound, plain);
    constexpr int halvings = 8;
    double high = std::min(plain, 2 * bound);
    for (int step = 0; step < halvings; ++step) {
      const double middle = (bound + high) / 2;
      (recomputing_allows(middle) ? high : bound) = middle;
    }
    return bound;
  }

 private:
  struct Device {
    int index = 0;
    std::vector<int> stages;
    double room = 0, spare = 0;        ///< For activations; the second leaves the headroom.
    double work = 0, recomputing = 0;  ///< Per microbatch: its passes, and the least that it adds to them.
    std::optional<DeviceSavings> savings;
  };

  double kept_bytes(const Device& device, const std::vector<double>& weights) const {
    double bytes = 0;
    for (const int s : device.stages) bytes += weights[s] * alone_.stages[s].kept_bytes;
    return bytes;
  }

  DeviceSavings& savings(Device& device) const {
    return device.savings ? *device.savings
                          : device.savings.emplace(plan_, device.stages, recompute_options(costs_, device.index));
  }

  /// Finds what each device must recompute at its order's peak, or without orders for one microbatch. False if nothing
  /// is enough.
  bool make_room() {
    const auto held_by = [&](const Device& device) {
      return plan_.orders.empty() ? std::vector(alone_.stages.size(), 1.0)
                                  : held_when_fullest(alone_, plan_.orders[device.index]);
    };
    const std::vector<std::vector<double>> held = transformed(devices_, held_by);
    for (std::size_t d = 0; d < held.size(); ++d)
      must_recompute_ |= kept_bytes(devices_[d], held[d]) > devices_[d].room;
    if (!must_recompute_ || !adapts_) return !must_recompute_;
    for (std::size_t d = 0; d < held.size(); ++d) {
      Device& device = devices_[d];
      const double kept = kept_bytes(device, held[d]);
      if (kept > device.spare)
        device.recomputing = savings(device).seconds_to_free(kept - device.room, kept - device.spare, held[d]);
      if (std::isinf(device.recomputing)) return false;
      // Which of several stages recomputes is not known.
      if (device.stages.size() == 1) lengthen_backward(alone_.stages[device.stages.front()], device.recomputing);
    }
    return true;
  }

  double busy_seconds(const Device& device, double recomputing) const {
    const int first = device.stages.front();
    const double closing = alone_.devices[device.index].closing();
    const double tail =
        alone_.split ? closing : std::max(closing, margins_.tail[alone_.chain() - 1 - first] - recomputing);
    return margins_.head[first] + alone_.microbatches * (device.work + recomputing) + tail;
  }

  /// The time for which the device cannot keep `room` full: before its first forward, after its last backward, and
  /// while those fill and empty it.
  double unfilled_seconds(const Device& device, double room) const {
    double largest = 0, filling = HUGE_VAL, emptying = HUGE_VAL;  // The last two in seconds per byte.
    for (const int s : device.stages) {
      const model::StageWork& stage = alone_.stages[s];
      if (stage.kept_bytes == 0) continue;
      largest = std::max(largest, stage.kept_bytes);
      filling = std::min(filling, stage.time.forward / stage.kept_bytes);
      emptying = std::min(emptying, (alone_.split ? stage.time.weight_grad : stage.time.backward()) / stage.kept_bytes);
    }
    const double ramps = room > largest ? (room - largest) * (room - largest) / room * (filling + emptying) / 2 : 0;
    return margins_.head[device.stages.front()] + std::min(ramps, alone_.microbatches * device.work / 2) +
           alone_.devices[device.index].closing();
  }

  std::vector<double> lifetimes() const {
    std::vector<double> seconds(alone_.stages.size());
    for (int s = 0; s < alone_.stage_count(); ++s) seconds[s] = model::lifetime_of(alone_, margins_, s);
    return seconds;
  }

  /// Without further recomputation, by Little's law: what a device holds on average cannot exceed its room.
  double holding_seconds() const {
    if (must_recompute_) return HUGE_VAL;
    const std::vector<double> held_for = lifetimes();
    double seconds = 0;
    for (const Device& device : devices_) {
      if (const double held = alone_.microbatches * kept_bytes(device, held_for); held > 0)
        seconds = std::max(seconds, held / device.room + unfilled_seconds(device, device.room));
    }
    return seconds;
  }

  /// Whether by that law every device has the time to recompute what it cannot hold. Doing so makes the stages before
  /// it hold theirs for longer.
  bool recomputing_allows(double seconds) {
    std::vector<double> held_for = lifetimes();
    for (Device& device : devices_) {
      const double kept = kept_bytes(device, held_for);
      const auto excess = [&](double room) {
        return kept -
               std::max(0.0, room) * std::max(0.0, seconds - unfilled_seconds(device, room)) / alone_.microbatches;
      };
      double again = device.recomputing;
      if (excess(device.spare) > 0)
        again = std::max(again, savings(device).seconds_to_free(excess(device.room), excess(device.spare), held_for));
      if (busy_seconds(device, again) > seconds) return false;
      for (int s = 0; s < device.stages.front(); ++s)
        held_for[s] += again - (device.stages.size() == 1 ? device.recomputing : 0);
    }
    return true;
  }

  const Plan& plan_;
  model::JobCosts costs_;
  model::ScheduleProblem alone_;
  bool adapts_;
  std::vector<Device> devices_;  ///< By their first stages, from the last.
  bool must_recompute_ = false;
  model::HeadsAndTails margins_;
};

}  // namespace

double fitting_lower_bound(const Plan& plan, const model::JobCosts& costs, const model::ScheduleProblem& problem) {
  return std::max(FittingBound(plan, costs, problem).seconds(), model::shared_link_bound(problem));
}

}  // namespace bubblesim::recompute
