#include "planners/schedule/replay.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/lower/messages.hpp"

namespace bubblesim {
namespace {

/// A send per delivery, in their order, with all that lowering needs in order to post receives.
Routing routing_of(const ScheduleProblem& problem, const std::vector<Pass>& passes) {
  Routing routing;
  for (const Delivery& delivery : problem.deliveries) {
    const Pass& user = passes[delivery.to];
    routing.sends.push_back(
        {passes[delivery.from].stage, delivery.from >= problem.stage_count(), user.device, user.stage, user.stage});
  }
  return routing;
}

}  // namespace

Replay::Replay(const ScheduleProblem& problem)
    : problem_(problem), passes_(passes_of(problem)), done_(problem.devices.size()) {
  std::map<std::pair<int, int>, int> pairs;
  for (const Delivery& delivery : problem.deliveries) {
    const std::pair ends{passes_[delivery.from].device, passes_[delivery.to].device};
    pair_of_.push_back(pairs.try_emplace(ends, static_cast<int>(pairs.size())).first->second);
  }
  pair_free_.resize(pairs.size());
}

void Replay::reset(const Orders& orders) {
  std::fill(pair_free_.begin(), pair_free_.end(), Cause{});
  ready_.assign(problem_.task_count(), {});
  finished_.assign(problem_.task_count(), 0);
  released_.assign(problem_.stages.size(), 0);
  devices_.assign(orders.size(), {});
  for (std::size_t device = 0; device < orders.size(); ++device) done_[device].resize(orders[device].size());
  sum_of_ends_ = 0;
}

Replay::Cause Replay::execute(int device, const Action& action, const Cause& ready) {
  Device& state = devices_[device];
  Cause start = state.free;
  start.raise(ready);
  const Cause end{start.time + problem_.seconds_of(action), {device, state.next}};
  done_[device][state.next++] = {end.time, start.step};
  state.free = end;
  sum_of_ends_ += end.time;
  const bool releases = action.kind == ActionKind::backward || action.kind == ActionKind::weight_grad;
  if (releases && ++released_[action.stage] == problem_.microbatches) {
    // Buckets are reduced while the last backward runs.
    state.reduced.raise({start.time, end.step});
    state.reduced.time += problem_.stages[action.stage].reduction;
  }
  return end;
}

Replay::Cause Replay::deliver(int delivery, const Cause& leaves) {
  Cause& pair = pair_free_[pair_of_[delivery]];
  const double first_byte = leaves.time + problem_.deliveries[delivery].latency;
  if (first_byte >= pair.time) pair = {first_byte, leaves.step};
  pair.time += problem_.deliveries[delivery].seconds;
  return pair;
}

/// True if the device ran anything.
bool Replay::advance(int device, const std::vector<Action>& order) {
  Device& state = devices_[device];
  const int first = state.next;
  while (state.next < std::ssize(order)) {
    const Action& action = order[state.next];
    const int id = problem_.pass_of(action);
    const Pass& pass = passes_[id];
    if (pass.before >= 0 && finished_[task(pass.before, action.microbatch)] == 0) break;
    const Cause end = execute(device, action, ready_[task(id, action.microbatch)]);
    finished_[task(id, action.microbatch)] = 1;
    if (id + 1 < problem_.chain()) ready_[task(id + 1, action.microbatch)].raise(end);
    for (int delivery = pass.first_delivery; delivery < pass.end_delivery; ++delivery) {
      const Cause arrival = deliver(delivery, end);
      ready_[task(problem_.deliveries[delivery].to, action.microbatch)].raise(arrival);
      if (problem_.transfers != Transfers::overlap) state.free.raise(arrival);
    }
  }
  return state.next > first;
}

/// A device leaves the gap before an action once every message posted in it has met its other end and arrived.
void Replay::run_rendezvous(const Orders& orders) {
  Plan plan{.orders = orders, .microbatches = problem_.microbatches, .transfers = Transfers::rendezvous};
  for (const StageWork& stage : problem_.stages) plan.stages.push_back({.device = stage.device});
  const Routing routing = routing_of(problem_, passes_);
  const std::vector<Message> messages = plan_messages(plan, routing, ActionIndex(plan));

  struct Gap {
    int unmet = 0;
    int first_sent = 0, end_sent = 0;
    Cause over;
  };
  std::vector<std::vector<Gap>> gaps;
  for (const std::vector<Action>& order : orders) gaps.emplace_back(order.size() + 1);
  for (int m = 0; m < std::ssize(messages); ++m) {
    Gap& sending = gaps[messages[m].from_device][messages[m].sent_by + 1];
    if (sending.end_sent == 0) sending.first_sent = m;
    sending.end_sent = m + 1;
    ++sending.unmet;
    ++gaps[messages[m].send->to_device][messages[m].posted_before].unmet;
  }

  reset(orders);
  std::vector<char> met(messages.size());
  for (bool moved = true; moved;) {
    moved = false;
    for (int device = 0; device < std::ssize(orders); ++device) {
      Device& sender = devices_[device];
      Gap& gap = gaps[device][sender.next];
      for (int m = gap.first_sent; m < gap.end_sent; ++m) {
        const Device& receiver = devices_[messages[m].send->to_device];
        if (met[m] != 0 || receiver.next != messages[m].posted_before) continue;
        Cause leaves = sender.free;
        leaves.raise(receiver.free);
        const Cause arrival = deliver(static_cast<int>(messages[m].send - routing.sends.data()), leaves);
        for (Gap* end : {&gap, &gaps[messages[m].send->to_device][receiver.next]}) {
          end->over.raise(arrival);
          --end->unmet;
        }
        met[m] = 1;
        moved = true;
      }
      if (gap.unmet > 0 || sender.next == std::ssize(orders[device])) continue;
      execute(device, orders[device][sender.next], gap.over);
      moved = true;
    }
  }
  for (std::size_t device = 0; device < orders.size(); ++device) devices_[device].free.raise(gaps[device].back().over);
}

double Replay::run(const Orders& orders) {
  reset(orders);
  const int count = static_cast<int>(orders.size());
  for (bool moved = true; moved;) {
    moved = false;
    for (int device = 0; device < count; ++device) moved = advance(device, orders[device]) || moved;
    for (int device = count - 2; device > 0; --device) moved = advance(device, orders[device]) || moved;
  }
  for (int device = 0; device < count; ++device) {
    if (devices_[device].next < std::ssize(orders[device])) return HUGE_VAL;
  }
  if (problem_.transfers == Transfers::rendezvous) run_rendezvous(orders);
  last_ = {};
  for (int device = 0; device < count; ++device) {
    Cause end = devices_[device].free;
    end.raise(devices_[device].reduced);
    last_.raise({end.time + problem_.devices[device].closing, end.step});
  }
  return last_.time;
}

void Replay::critical_path(std::vector<Step>& path) const {
  path.clear();
  for (Step step = last_.step; step.device >= 0; step = done_[step.device][step.index].cause) path.push_back(step);
}

}  // namespace bubblesim
