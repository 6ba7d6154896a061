#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "planners/costs.hpp"
#include "sim/plan/plan.hpp"

/// The model in which orders are searched for: one replica, in seconds. It follows the simulation, except that
/// transfers between different pairs of devices, and collectives, do not slow each other.
namespace bubblesim {

constexpr int unlimited = std::numeric_limits<int>::max();

/// One stage and one microbatch.
struct StageWork {
  int device = 0;
  double forward = 0, input_grad = 0, weight_grad = 0;  ///< Recomputation is part of `input_grad`.
  double splitting = 0;                                 ///< On top of `input_grad`, unless the backward is whole.
  double reduction = 0;                                 ///< Of its gradients, once per iteration.
  double kept = 0, restored = 0, working = 0;           ///< Bytes, as in StageActivations.
};

/// A message of each microbatch, from one pass to a later one on another device.
struct Delivery {
  int from = 0, to = 0;
  double latency = 0;
  double seconds = 0;  ///< While its bytes flow.
  int link = -1;       ///< Deliveries with the same number compete. They count up from 0; -1 for none.
  double bytes = 0;
};

struct DeviceRoom {
  double closing = 0;  ///< Seconds from its last reduction to its end: the optimizer, and gathering weights.
  double bytes = std::numeric_limits<double>::infinity();  ///< For activations.
};

/// A microbatch runs passes 0 to `chain()` - 1 in turn: the stages' forwards, then their backwards from the last
/// stage on. With `split` these are input gradients, and pass `chain()` + s is the weight gradient of stage s.
struct ScheduleProblem {
  std::vector<StageWork> stages;
  std::vector<DeviceRoom> devices;
  std::vector<Delivery> deliveries;  ///< By ascending `from`.
  int microbatches = 1;
  bool split = false;
  int in_flight = unlimited;  ///< Per device, of forwards whose activations are held.
  Transfers transfers = Transfers::overlap;

  int stage_count() const { return static_cast<int>(stages.size()); }
  int device_count() const { return static_cast<int>(devices.size()); }
  int chain() const { return 2 * stage_count(); }
  int pass_count() const { return (split ? 3 : 2) * stage_count(); }
  std::int64_t task_count() const { return std::int64_t{pass_count()} * microbatches; }

  /// A whole backward counts as the stage's backward pass whether or not the problem is split.
  int pass_of(const Action& action) const {
    if (action.kind == ActionKind::forward) return action.stage;
    return action.kind == ActionKind::weight_grad ? chain() + action.stage : chain() - 1 - action.stage;
  }
  double seconds_of(const Action& action) const {
    const StageWork& work = stages[action.stage];
    if (action.kind == ActionKind::forward) return work.forward;
    if (action.kind == ActionKind::weight_grad) return work.weight_grad;
    return work.input_grad + (action.kind == ActionKind::input_grad ? work.splitting : work.weight_grad);
  }
};

/// What schedulers look up about a pass.
struct Pass {
  ActionKind kind = ActionKind::forward;
  int stage = 0, device = 0;
  double seconds = 0;
  int before = -1;                           ///< The pass of the same microbatch that it follows; -1 if none.
  int first_delivery = 0, end_delivery = 0;  ///< Those that it sends.

  /// Frees the stage's activations, and completes the microbatch's gradients.
  bool releases() const { return kind == ActionKind::backward || kind == ActionKind::weight_grad; }
};
std::vector<Pass> passes_of(const ScheduleProblem& problem);

/// The problem of ordering the plan's stages, without limits. It does not read the plan's orders.
ScheduleProblem schedule_problem(const Plan& plan, const JobCosts& costs, bool split);

/// Whether any backward is split.
bool splits_backward(const Orders& orders);

/// The most forwards whose activations any device holds at once.
int peak_in_flight(const Orders& orders);

/// The most stages on any device, which is the least `in_flight` that lets a microbatch through.
int most_stages_per_device(const ScheduleProblem& problem);

/// The most bytes of activations that a device's order holds, and the first step in which it does.
struct ActivationPeak {
  double bytes = 0;
  std::size_t step = 0;
};
ActivationPeak activation_peak(const ScheduleProblem& problem, const std::vector<Action>& order);

/// Per pass, the least time before it can start and after it ends, were a microbatch alone.
struct Margins {
  std::vector<double> head, tail;
};
Margins margins_of(const ScheduleProblem& problem, const std::vector<Pass>& passes);

/// The least time for which a stage holds a microbatch's activations.
double lifetime_of(const ScheduleProblem& problem, const Margins& margins, int stage);

/// No order is faster: the largest head + work + tail of any device's passes, or what `in_flight` lets through. In a
/// split problem with a cost of `splitting`, an order that keeps some backwards whole may be.
double schedule_bound(const ScheduleProblem& problem);
/// Holds for those orders too.
double mixed_schedule_bound(ScheduleProblem problem);

}  // namespace bubblesim
