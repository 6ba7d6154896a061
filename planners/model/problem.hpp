#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "planners/model/job_costs.hpp"
#include "sim/cost/stage_costs.hpp"

/// The model in which orders are searched for: a plan's PlanCosts in seconds, on one pipeline that stands for all its
/// replicas. It follows the simulation, except that nothing slows a worker's own collectives or the sum of tied
/// gradients, that copies to and from host memory are free outside the optimizer's step, that Replay leaves out slight
/// contention, and that under a sharded optimizer alone a stage's buckets go across shard groups together.
namespace bubblesim::model {

constexpr int unlimited = std::numeric_limits<int>::max();

/// Contention is left out where it could add no more than this share of the busiest device's work, since following it
/// makes a replay several times slower.
constexpr double negligible_contention = 0.02;

/// The time that collectives take, one after the other, with their links to themselves.
struct CollectiveTime {
  double latency = 0;
  double flowing = 0;

  double seconds() const { return latency + flowing; }
  void add(const network::Choice& choice) {
    latency += choice.overhead;
    flowing += choice.flowing;
  }
  void add(const network::CollectiveAlgorithms& algorithms, double bytes) {
    if (bytes > 0) add(algorithms.choose(bytes));
  }
};

/// Of all a stage's buckets of gradients, once.
struct Reduction {
  CollectiveTime time;
  /// By how much it outlasts a whole backward, and a weight gradient, if nothing holds either up.
  double after_whole = 0, after_split = 0;

  double exposed(ActionKind last) const { return last == ActionKind::backward ? after_whole : after_split; }
};

/// One stage and one microbatch.
struct StageWork {
  int device = 0;
  LayerTime time;            ///< Recomputation is part of `input_grad`.
  Reduction reduction;       ///< Inside the shard groups.
  Reduction across;          ///< Across them, in the last backward.
  CollectiveTime gathering;  ///< Of its sharded weights, for one pass.
  /// What its last whole backward, or its last weight gradient, loses to the reductions beside it.
  double slowed_whole = 0, slowed_split = 0;
  double kept_bytes = 0;  ///< Its `activations`, without what waits for a later stage.
};

/// A message of each microbatch, from one pass to a later one on another device.
struct Delivery {
  int from = 0, to = 0;
  double latency = 0;
  double seconds = 0;  ///< While its bytes flow.
  int link = -1;       ///< Its slowest, among the problem's `links`; -1 if nothing can compete for that.
  double bytes = 0;
  const network::Transfer* transfer = nullptr;
  int stream = -1;  ///< Among the problem's `streams`, if it takes turns with messages of the other direction.
};

/// Collectives of a device's replicas that run one after the other.
struct CollectiveQueue {
  const network::Transfer* usual = nullptr;  ///< The one that flows for longest; null if none does.
  int link = -1;                             ///< The slowest of them all, as in Delivery; -1 if they differ.
  double flowing = 0;                        ///< Seconds in one iteration.
};

struct DeviceWork {
  double tying = 0;          ///< After its last reduction, the seconds of summing tied gradients,
  double stepping = 0;       ///< of the optimizer,
  CollectiveTime gathering;  ///< and of gathering the new weights.
  /// Null without parameters.
  const network::CollectiveAlgorithms *reduce = nullptr, *gather = nullptr, *reduce_across = nullptr;
  CollectiveQueue within, across;                          ///< Its shard groups.
  double bytes = std::numeric_limits<double>::infinity();  ///< Its room for activations.
  double overlap_slowdown = 0;
  double resident_bytes = 0;

  /// Tied devices all wait for each other before they step.
  bool tied() const { return tying > 0; }
  double closing() const { return tying + stepping + gathering.seconds(); }
};

using cost::action_seconds;

/// A microbatch runs passes 0 to `chain()` - 1 in turn: the stages' forwards, then their backwards from the last
/// stage on. With `split` these are input gradients, and pass `chain()` + s is the weight gradient of stage s.
struct ScheduleProblem {
  std::vector<StageWork> stages;
  std::vector<cost::StageActivations> activations;  ///< Per stage.
  std::vector<DeviceWork> devices;
  std::vector<Delivery> deliveries;  ///< By ascending `from`.
  int microbatches = 1;
  bool split = false;
  int in_flight = unlimited;  ///< Per device, of forwards whose activations are held.
  Transfers transfers = Transfers::overlap;
  int links = 0, streams = 0;
  /// Only if its sharding `holds_up_passes`: the plan's costs, and each bucket's share of each kind of action.
  std::shared_ptr<const cost::PlanCosts> sharded;
  std::vector<std::array<double, 4>> bucket_shares;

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
  double seconds_of(const Action& action) const { return action_seconds(stages[action.stage].time, action.kind); }
  double exposed_reduction(int stage, ActionKind last) const {
    return std::max(stages[stage].reduction.exposed(last), stages[stage].across.exposed(last));
  }
  /// What the stage's pass back along the chain takes when it starts.
  cost::HeldBytes held_going_back(int stage) const {
    return cost::held_by(activations[stage], split ? ActionKind::input_grad : ActionKind::backward);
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
  bool releases() const { return cost::ends_backward(kind); }
};
std::vector<Pass> passes_of(const ScheduleProblem& problem);

/// The problem of ordering the plan's stages, without limits. It does not read the plan's orders, and points into
/// `costs`.
ScheduleProblem schedule_problem(const Plan& plan, const JobCosts& costs, bool split);

/// A cheaper and more hopeful one, for the many steps of a search. No transfer slows another pair's or device's. A
/// stage reduces its gradients once, evenly through its last backward, and collectives have no latency.
ScheduleProblem rough_problem(ScheduleProblem problem);
/// A search goes on in the full problem if its best find takes over this share longer there.
constexpr double worth_refining = 0.01;

/// Whether any backward is split.
bool splits_backward(const Orders& orders);

/// The most forwards whose activations any device holds at once.
int peak_in_flight(const Orders& orders);

/// The seconds that the busiest device computes for one microbatch.
double busiest_device_seconds(const ScheduleProblem& problem, const std::vector<Pass>& passes);

/// The most stages on any device, which is the least `in_flight` that lets a microbatch through.
int most_stages_per_device(const ScheduleProblem& problem);

}  // namespace bubblesim::model
