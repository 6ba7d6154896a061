#include "planners/schedule/order_search.hpp"

#include <algorithm>
#include <cmath>

#include "planners/model/random.hpp"
#include "planners/model/replay.hpp"
#include "planners/model/schedule_bounds.hpp"

namespace bubblesim::schedule {
namespace {

/// Each phase of the search may cost as much as a rough replay of this many tasks, at an effort of 1: about 10 ms.
constexpr double phase_tasks = 600'000;
/// Trying a policy costs about this many replays.
constexpr double listing_cost = 6;
/// A small problem has few orders, so it gets no more rounds than this per task.
constexpr double policies_per_task = 4, moves_per_task = 40;
/// The first policies are tried at any effort.
constexpr int least_policies = 4;
/// With fewer moves than this per task, moving single actions mends too little of an order to be worth starting.
constexpr double least_moves_per_task = 0.125;
/// A larger problem than this is good enough within `near_bound` of its bound, which is far inside a tie.
constexpr int small_problem_tasks = 400;
constexpr double near_bound = 0.002;
/// How much the mean end of all actions counts beside the iteration's, so that the search can cross plateaus.
constexpr double mean_end_weight = 0.1;
/// The most that a move may lose at first, in mean actions.
constexpr double first_threshold = 0.8;
/// A move passes up to this many actions.
constexpr int longest_move = 6;

/// Policies that between them suit most problems, the likeliest first.
std::vector<Policy> common_policies(const model::ScheduleProblem& problem) {
  const bool can_share = problem.in_flight != model::unlimited && model::most_stages_per_device(problem) > 1;
  std::vector<Policy> policies;
  for (Urgency urgency : {Urgency::unblock, Urgency::prepare, Urgency::never}) {
    for (double patience : {0.0, 0.5, 1.0}) {
      // Like 1F1B, then towards forwards first, then the oldest microbatch first, then between those.
      for (double spacing : {1.0, 0.25, 100.0, 0.5, 2.0}) {
        policies.push_back({spacing, patience, urgency});
        if (can_share) policies.push_back({spacing, patience, urgency, true});
      }
    }
    if (!problem.split) break;
  }
  return policies;
}

void vary_policy(Policy& policy, const model::ScheduleProblem& problem, model::Random& random) {
  policy.nudges.resize(problem.pass_count());
  // Offsets are many, so eight changes in ten move a few of them, each by up to a few microbatches.
  constexpr int kinds = 10, most_offsets = 3;
  constexpr double longest_nudge = 3;
  // Spacing is halved at most, and grows a little more often than it shrinks, within what still changes any order.
  constexpr double least_factor = 0.5, factor_range = 1.25, least_spacing = 0.01, most_spacing = 100;
  const int kind = random.below(kinds);
  if (kind == 0) {
    policy.patience = random.uniform();
  } else if (kind == 1) {
    policy.spacing =
        std::clamp(policy.spacing * (least_factor + factor_range * random.uniform()), least_spacing, most_spacing);
  } else {
    for (int i = random.below(most_offsets); i >= 0; --i)
      policy.nudges[random.below(problem.chain())] += random.sign() * longest_nudge * random.uniform() * policy.spacing;
  }
}

class OrderSearch {
 public:
  OrderSearch(const model::ScheduleProblem& problem, double effort, double least_seconds)
      : problem_(problem),
        effort_(effort),
        replay_(problem),
        room_(least_room(problem)),
        goal_(std::max(model::schedule_bound(problem), least_seconds) *
              (problem.task_count() > small_problem_tasks ? 1 + near_bound : 1 + 1e-9)) {
    for (std::size_t d = 0; d < room_.size(); ++d) room_[d] = std::max(room_[d], problem.devices[d].bytes) * (1 + 1e-8);
  }

  void try_seed(Orders orders) {
    for (int device = 0; device < problem_.device_count(); ++device) {
      if (!within_limits(device, orders[device])) return;
    }
    offer(std::move(orders));
  }

  void try_policies() {
    const std::vector<Policy> common = common_policies(problem_);
    const int count = std::max(least_policies, rounds(listing_cost, policies_per_task));
    Policy leader;
    double leading = HUGE_VAL;
    for (int round = 0; round < count && !at_goal(); ++round) {
      Policy policy = round < std::ssize(common) ? common[round] : leader;
      if (round >= std::ssize(common)) vary_policy(policy, problem_, random_);
      const double score = offer(list_schedule(problem_, policy).orders);
      if (score > leading) continue;
      leading = score;
      leader = std::move(policy);
    }
  }

  /// Accepts a move that costs less than a threshold, which falls to nothing.
  void polish() {
    const int count = rounds(1, moves_per_task);
    if (count < least_moves_per_task * static_cast<double>(problem_.task_count()) || at_goal()) return;
    Orders orders = best_.orders;
    double score = score_of(replay_.run(orders));
    const double action_seconds = best_.seconds * problem_.device_count() / static_cast<double>(problem_.task_count());
    std::vector<Action> before;
    std::vector<model::Replay::Step> path;
    find_movable(path);
    for (int round = 0; round < count && !at_goal() && !path.empty(); ++round) {
      const auto [device, index] = path[random_.below(path.size())];
      before = orders[device];
      const bool moved = move_action(orders[device], index) && within_limits(device, orders[device]);
      const double seconds = moved ? replay_.run(orders) : HUGE_VAL;
      const double threshold =
          action_seconds * random_.uniform() * random_.uniform() * first_threshold * (count - round) / count;
      if (!(score_of(seconds) <= score + threshold)) {
        orders[device] = before;
        continue;
      }
      score = score_of(seconds);
      if (seconds < best_.seconds * (1 - 1e-12)) best_ = {orders, seconds};
      find_movable(path);
    }
  }

  TimedOrders best() && { return std::move(best_); }

 private:
  bool at_goal() const { return best_.seconds <= goal_; }
  double score_of(double seconds) const { return seconds + mean_end_weight * replay_.mean_end(); }

  /// That cost `replays` each.
  int rounds(double replays, double most_per_task) const {
    const auto size = static_cast<double>(problem_.task_count());
    return static_cast<int>(effort_ *
                            std::min(phase_tasks / (replays * replay_.relative_cost() * size), most_per_task * size));
  }

  double offer(Orders orders) {
    const double seconds = replay_.run(orders);
    if (seconds < best_.seconds * (1 - 1e-12)) best_ = {std::move(orders), seconds};
    return score_of(seconds);
  }

  bool within_limits(int device, const std::vector<Action>& order) const {
    int held = 0;
    for (const Action& action : order) {
      if (action.kind == ActionKind::forward && ++held > problem_.in_flight) return false;
      if (cost::ends_backward(action.kind)) --held;
    }
    return std::isinf(room_[device]) || cost::activation_peak(problem_.activations, order).bytes <= room_[device];
  }

  /// The critical actions that waited for their device, or under `rendezvous` for any.
  void find_movable(std::vector<model::Replay::Step>& path) const {
    replay_.critical_path(path);
    std::size_t kept = 0;
    for (std::size_t i = 0; i + 1 < path.size(); ++i) {
      const bool queued = path[i + 1].device == path[i].device && path[i + 1].index + 1 == path[i].index;
      if (queued || (problem_.transfers == Transfers::rendezvous && path[i].index > 0)) path[kept++] = path[i];
    }
    path.resize(kept);
  }

  /// Moves the action at `index` a few places earlier, or the one before it later. Each pass keeps its microbatches
  /// in order, so they are numbered afresh.
  bool move_action(std::vector<Action>& order, int index) {
    const int reach = random_.below(2) == 0 ? 1 : 1 + random_.below(longest_move);
    const bool earlier = random_.below(2) == 0;
    const int step = earlier ? -1 : 1;
    int at = earlier ? index : index - 1;
    bool changed = false;
    for (int i = 0; i < reach && at + step >= 0 && at + step < std::ssize(order); ++i, at += step) {
      if (order[at].kind == order[at + step].kind && order[at].stage == order[at + step].stage) continue;
      if (order[at].microbatch == order[at + step].microbatch && order[at].stage == order[at + step].stage) break;
      std::swap(order[at], order[at + step]);
      changed = true;
    }
    return changed;
  }

  const model::ScheduleProblem& problem_;
  double effort_;
  model::Replay replay_;
  std::vector<double> room_;
  double goal_;
  model::Random random_;
  TimedOrders best_{.seconds = HUGE_VAL};
};

}  // namespace

TimedOrders search_orders(const model::ScheduleProblem& problem, std::vector<Orders> seeds, double effort) {
  const auto search_in = [&](const model::ScheduleProblem& model, double least_seconds) {
    OrderSearch search(model, effort, least_seconds);
    for (const Orders& seed : seeds) search.try_seed(seed);
    search.try_policies();
    search.polish();
    return std::move(search).best();
  };
  TimedOrders rough = search_in(model::rough_problem(problem), 0);
  const double seconds = model::Replay(problem).run(rough.orders);
  if (seconds <= rough.seconds * (1 + model::worth_refining)) return {std::move(rough.orders), seconds};
  seeds.insert(seeds.begin(), std::move(rough.orders));
  return search_in(problem, model::link_bound(problem));
}

}  // namespace bubblesim::schedule
