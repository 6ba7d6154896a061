#include "planners/schedule/order_search.hpp"

#include <algorithm>
#include <cmath>

#include "planners/schedule/replay.hpp"

namespace bubblesim {
namespace {

/// Tasks list-scheduled, and tasks replayed, at an effort of 1; and the most rounds that a small problem deserves.
constexpr double listed_tasks = 100'000;
constexpr double replayed_tasks = 600'000;
constexpr double rounds_per_task = 40;
/// Larger problems are good enough a little above their bound.
constexpr int small_problem_tasks = 400;

class OrderSearch {
 public:
  OrderSearch(const ScheduleProblem& problem, double effort)
      : problem_(problem),
        effort_(effort),
        replay_(problem),
        room_(least_room(problem)),
        goal_(schedule_bound(problem) * (problem.task_count() > small_problem_tasks ? 1.002 : 1 + 1e-9)) {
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
    const int count = std::max(4, rounds(listed_tasks, 4));
    Policy leader;
    double leading = HUGE_VAL;
    for (int round = 0; round < count && !at_goal(); ++round) {
      Policy policy = round < std::ssize(common) ? common[round] : leader;
      if (round >= std::ssize(common)) vary_policy(policy, problem_, dice_);
      const double score = offer(list_schedule(problem_, policy).orders);
      if (score > leading) continue;
      leading = score;
      leader = std::move(policy);
    }
  }

  /// Accepts a move that costs less than a threshold, which falls to nothing.
  void polish() {
    const int count = rounds(replayed_tasks, rounds_per_task);
    if (count < problem_.task_count() / 8 || at_goal()) return;  // Too few moves to mend so long an order.
    Orders orders = best_.orders;
    double score = score_of(replay_.run(orders));
    const double action_seconds = best_.seconds * problem_.device_count() / static_cast<double>(problem_.task_count());
    std::vector<Replay::Step> path;
    find_movable(path);
    for (int round = 0; round < count && !at_goal() && !path.empty(); ++round) {
      const auto [device, index] = path[dice_.below(path.size())];
      const std::vector<Action> before = orders[device];
      const bool moved = move_action(orders[device], index) && within_limits(device, orders[device]);
      const double seconds = moved ? replay_.run(orders) : HUGE_VAL;
      const double threshold = action_seconds * dice_.share() * dice_.share() * 0.8 * (count - round) / count;
      if (!(score_of(seconds) <= score + threshold)) {
        orders[device] = before;
        continue;
      }
      score = score_of(seconds);
      if (seconds < best_.seconds * (1 - 1e-12)) best_ = {orders, seconds};
      find_movable(path);
    }
  }

  Schedule best() && { return std::move(best_); }

 private:
  bool at_goal() const { return best_.seconds <= goal_; }
  double score_of(double seconds) const { return seconds + 0.1 * replay_.mean_end(); }

  int rounds(double tasks, double most_per_task) const {
    const auto size = static_cast<double>(problem_.task_count());
    const double price = problem_.transfers == Transfers::rendezvous ? 4 : 1;
    return static_cast<int>(effort_ * std::min(tasks / (price * size), most_per_task * size));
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
      if (action.kind == ActionKind::backward || action.kind == ActionKind::weight_grad) --held;
    }
    return std::isinf(room_[device]) || activation_peak(problem_, order).bytes <= room_[device];
  }

  /// The critical actions that waited for their device, or under `rendezvous` for any.
  void find_movable(std::vector<Replay::Step>& path) const {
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
    const int reach = dice_.below(2) == 0 ? 1 : 1 + dice_.below(6);
    const bool earlier = dice_.below(2) == 0;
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

  const ScheduleProblem& problem_;
  double effort_;
  Replay replay_;
  std::vector<double> room_;
  double goal_;
  Dice dice_;
  Schedule best_{.seconds = HUGE_VAL};
};

}  // namespace

std::vector<Policy> common_policies(const ScheduleProblem& problem) {
  const bool can_ration = problem.in_flight != unlimited && most_stages_per_device(problem) > 1;
  std::vector<Policy> policies;
  for (Urgency urgency : {Urgency::unblock, Urgency::prepare, Urgency::never}) {
    for (double patience : {0.0, 0.5, 1.0}) {
      for (double spacing : {1.0, 0.25, 100.0, 0.5, 2.0}) {
        policies.push_back({spacing, patience, urgency});
        if (can_ration) policies.push_back({spacing, patience, urgency, true});
      }
    }
    if (!problem.split) break;
  }
  return policies;
}

void vary_policy(Policy& policy, const ScheduleProblem& problem, Dice& dice) {
  policy.nudges.resize(problem.pass_count());
  const int kind = dice.below(10);
  if (kind == 0) {
    policy.patience = dice.share();
  } else if (kind == 1) {
    policy.spacing = std::clamp(policy.spacing * (0.5 + 1.25 * dice.share()), 0.01, 100.0);
  } else {
    for (int i = dice.below(3); i >= 0; --i)
      policy.nudges[dice.below(problem.chain())] += dice.sign() * 3 * dice.share() * policy.spacing;
  }
}

Schedule search_orders(const ScheduleProblem& problem, std::vector<Orders> seeds, double effort) {
  OrderSearch search(problem, effort);
  for (Orders& seed : seeds) search.try_seed(std::move(seed));
  search.try_policies();
  search.polish();
  return std::move(search).best();
}

}  // namespace bubblesim
