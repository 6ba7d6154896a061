#include "planners/model/replay.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "sim/lower/messages.hpp"

namespace bubblesim::model {
namespace {

/// A lane per device for the collectives inside its shard groups, then one each for those across them, and then one per
/// ordered pair of devices that has messages.
Lanes lanes_for(const ScheduleProblem& problem, const std::vector<Pass>& passes, std::vector<int>& lane_of) {
  std::vector<Lanes::Demand> demands;
  for (const auto queue : {&DeviceWork::within, &DeviceWork::across}) {
    for (const DeviceWork& device : problem.devices)
      demands.push_back({(device.*queue).usual, (device.*queue).flowing});
  }
  std::map<std::pair<int, int>, int> pairs;
  for (const Delivery& sent : problem.deliveries) {
    const int from = passes[sent.from].device, to = passes[sent.to].device;
    const auto [pair, fresh] = pairs.try_emplace({from, to}, demands.size());
    if (fresh) demands.push_back({sent.transfer});
    if (const auto back = pairs.find({to, from}); fresh && sent.stream >= 0 && back != pairs.end()) {
      demands.back().opposite = back->second;
      demands[back->second].opposite = pair->second;
    }
    demands[lane_of.emplace_back(pair->second)].seconds += problem.microbatches * sent.seconds;
  }
  return {demands, negligible_contention * problem.microbatches * busiest_device_seconds(problem, passes)};
}

}  // namespace

Replay::Replay(const ScheduleProblem& problem)
    : problem_(problem),
      passes_(passes_of(problem)),
      lanes_(lanes_for(problem, passes_, lane_of_)),
      devices_(problem.devices.size()),
      done_(problem.devices.size()) {}

double Replay::relative_cost() const {
  // Measured on the presets, roughly.
  const double buckets = static_cast<double>(problem_.bucket_shares.size()) / problem_.stage_count();
  return (problem_.transfers == Transfers::rendezvous ? 4 : 1) * (lanes_.contended() ? 3 : 1) * (1 + buckets);
}

double Replay::run(const Orders& orders) {
  // Receives can be posted only for orders that do not deadlock by themselves.
  if (!play(orders, false)) return HUGE_VAL;
  if (problem_.transfers == Transfers::rendezvous) play(orders, true);
  return last_.time;
}

bool Replay::play(const Orders& orders, bool rendezvous) {
  orders_ = &orders;
  reset(rendezvous);
  for (int device = problem_.device_count() - 1; device >= 0; --device) wake(device);
  // All that contention cannot delay is settled ahead of the lanes' clock.
  while (true) {
    while (!awake_.empty()) {
      const int device = awake_.back();
      awake_.pop_back();
      advance(device);
    }
    const std::optional<Lanes::Arrival> arrival = lanes_.next();
    if (!arrival) break;
    if (arrival->lane >= 2 * problem_.device_count()) {
      arrive(arrival->tag / problem_.microbatches, arrival->tag % problem_.microbatches,
             {arrival->time, messages_[arrival->tag].leaves.open.step});
      continue;
    }
    const int device = arrival->lane % problem_.device_count();
    if (arrival->lane == device) {
      end_collective(device, arrival->time);
    } else {
      lane_free_[arrival->lane].time = arrival->time;
      --devices_[device].reducing_across;
    }
    wake(device);
  }
  last_ = {};
  for (int d = 0; d < problem_.device_count(); ++d) {
    const Device& device = devices_[d];
    if (device.next <= std::ssize(orders[d])) return false;
    last_.raise({std::max(device.free.time, device.collected.empty() ? 0 : device.collected.back()), device.free.step});
  }
  return true;
}

void Replay::reset(bool rendezvous) {
  lanes_.reset();
  lane_free_.assign(2 * problem_.devices.size() + problem_.deliveries.size(), {});
  const int microbatches = problem_.microbatches;
  tasks_.resize(problem_.task_count());
  for (int pass = 0; pass < std::ssize(passes_); ++pass)
    std::fill_n(tasks_.begin() + task(pass, 0), microbatches, Gate{.missing = pass == 0 ? 0 : 1});
  messages_.clear();
  first_posted_.clear();
  if (rendezvous || lanes_.contended()) {
    for (const Delivery& sent : problem_.deliveries) {
      for (int m = 0; m < microbatches; ++m) messages_.push_back({{.missing = 1}, task(sent.to, m)});
    }
  }
  if (rendezvous) post_receives();
  for (const SentMessage& sent : messages_) ++tasks_[sent.needed_by].missing;
  backwards_done_.assign(problem_.stages.size(), 0);
  for (int d = 0; d < problem_.device_count(); ++d) {
    devices_[d] = {.collected = std::move(devices_[d].collected)};
    devices_[d].collected.clear();
    if (problem_.sharded)
      devices_[d].program = cost::device_program(*problem_.sharded, (*orders_)[d], problem_.microbatches);
    done_[d].resize((*orders_)[d].size());
  }
  tied_ = {.missing = static_cast<int>(std::ranges::count(problem_.devices, true, &DeviceWork::tied))};
  sum_of_ends_ = 0;
}

/// Asks lowering where each receive is posted. The message then also waits for the receiver's action before that.
void Replay::post_receives() {
  Plan plan{.orders = *orders_, .microbatches = problem_.microbatches, .transfers = Transfers::rendezvous};
  for (const StageWork& stage : problem_.stages) plan.stages.push_back({.device = stage.device});
  cost::Routing routing;
  for (const Delivery& sent : problem_.deliveries) {
    const Pass& user = passes_[sent.to];
    routing.sends.push_back(
        {passes_[sent.from].stage, sent.from >= problem_.stage_count(), user.device, user.stage, user.stage});
  }
  first_posted_.assign(tasks_.size(), -1);
  for (const lower::Message& message : lower::plan_messages(plan, routing, plan::ActionIndex(plan))) {
    const int id = task(static_cast<int>(message.send - routing.sends.data()), message.microbatch);
    SentMessage& sent = messages_[id];
    sent.needed_by = task(plan.orders[message.send->to_device][message.posted_before]);
    if (message.posted_before == 0) continue;
    ++sent.leaves.missing;
    sent.next_posted = std::exchange(first_posted_[sent.needed_by], id);
  }
}

inline void Replay::wake(int device) {
  if (awake_.empty() || awake_.back() != device) awake_.push_back(device);
}

void Replay::advance(int d) {
  Device& device = devices_[d];
  const std::vector<Action>& order = (*orders_)[d];
  while (device.next < std::ssize(order)) {
    const Action& action = order[device.next];
    if (problem_.sharded) issue(d, device.program.segments[device.segment].issued);
    const Gate& inputs = tasks_[task(action)];
    if (inputs.missing > 0 || device.sending > 0) return;
    Cause start = device.free;
    start.raise(inputs.open);
    if (!problem_.sharded) {
      device.computed = start.time + problem_.seconds_of(action);
      if (cost::ends_backward(action.kind) && backwards_done_[action.stage] + 1 == problem_.microbatches) {
        const StageWork& stage = problem_.stages[action.stage];
        device.computed += action.kind == ActionKind::backward ? stage.slowed_whole : stage.slowed_split;
      }
    } else if (!run_segments(d, action, start.time)) {
      return;
    }
    finish(d, action, start);
  }
  if (device.next == std::ssize(order)) close(d);
}

bool Replay::run_segments(int d, const Action& action, double start) {
  Device& device = devices_[d];
  const std::vector<cost::Segment>& segments = device.program.segments;
  for (; device.segment < std::ssize(segments) && segments[device.segment].step == device.next; ++device.segment) {
    const cost::Segment& segment = segments[device.segment];
    issue(d, segment.issued);
    const int awaited = std::max(segment.gather, segment.awaited);
    if (awaited >= std::ssize(device.collected)) return false;
    const double share = segment.bucket < 0 ? 1 : problem_.bucket_shares[segment.bucket][static_cast<int>(action.kind)];
    const double seconds = share * problem_.seconds_of(action);
    double beside = 0;
    for (int index = segment.beside; index < segment.issued; ++index) beside += device.issued_seconds[index];
    device.computed = std::max({device.computed, start, awaited < 0 ? 0 : device.collected[awaited]}) + seconds +
                      cost::overlap_loss(problem_.devices[d].overlap_slowdown, seconds, beside);
    issue(d, segment.reduction + 1);
  }
  return true;
}

void Replay::issue(int d, int count) {
  Device& device = devices_[d];
  while (device.issued < count) {
    const auto [gathers, bytes, step, across_bytes] = device.program.collectives[device.issued];
    CollectiveTime time;
    time.add(gathers ? *problem_.devices[d].gather : *problem_.devices[d].reduce, bytes);
    device.issued_seconds.push_back(time.seconds());
    start_collective(d, device.computed, time);
  }
}

inline void Replay::finish(int d, const Action& action, const Cause& start) {
  Device& device = devices_[d];
  const Cause end = device.free = {device.computed, {d, device.next}};
  done_[d][device.next++] = {end.time, start.step};
  sum_of_ends_ += end.time;
  const auto [kind, stage, microbatch] = action;
  if (cost::ends_backward(kind) && ++backwards_done_[stage] == problem_.microbatches) {
    if (device.collected.empty() || device.collected.back() < start.time) device.last_reduced = end.step;
    // The buckets of one backward go as one transfer, which starts as late as it can without ending later.
    const StageWork& work = problem_.stages[stage];
    if (const double seconds = work.reduction.time.seconds(); !problem_.sharded && seconds > 0)
      start_collective(d, end.time + work.reduction.exposed(kind) - seconds, work.reduction.time);
    if (const double seconds = work.across.time.seconds(); !problem_.sharded && seconds > 0)
      start_across(d, end.time + work.across.exposed(kind) - seconds, work.across.time);
  }

  const int id = problem_.pass_of(action);
  const Pass& pass = passes_[id];
  if (id + 1 < problem_.chain() && tasks_[task(id + 1, microbatch)].pass(end)) {
    if (passes_[id + 1].device != d) wake(passes_[id + 1].device);
  }
  if (kind == ActionKind::input_grad) tasks_[task(problem_.chain() + stage, microbatch)].pass(end);
  if (messages_.empty()) {
    // Each arrival is known at once, and so before the receiver's turn in the chain.
    for (int delivery = pass.first_delivery; delivery < pass.end_delivery; ++delivery) {
      const Cause arrival = deliver(delivery, end);
      tasks_[task(problem_.deliveries[delivery].to, microbatch)].open.raise(arrival);
      if (problem_.transfers != Transfers::overlap) device.free.raise(arrival);
    }
    return;
  }
  if (problem_.transfers != Transfers::overlap) device.sending = pass.end_delivery - pass.first_delivery;
  for (int delivery = pass.first_delivery; delivery < pass.end_delivery; ++delivery) release(delivery, microbatch, end);
  if (first_posted_.empty() || device.next == std::ssize((*orders_)[d])) return;
  for (int posted = first_posted_[task((*orders_)[d][device.next])]; posted >= 0;
       posted = messages_[posted].next_posted)
    release(posted / problem_.microbatches, posted % problem_.microbatches, end);
}

void Replay::close(int d) {
  Device& device = devices_[d];
  if (device.sending > 0 || std::ssize(device.collected) < device.issued || device.reducing_across > 0) return;
  ++device.next;
  if (device.issued > 0) device.free.raise({device.collected.back(), device.last_reduced});
  device.free.raise({lane_free_[problem_.device_count() + d].time, device.last_reduced});
  const auto step = [&](int stepper, Cause start) {
    const DeviceWork& work = problem_.devices[stepper];
    devices_[stepper].free = {start.time + work.tying + work.stepping, start.step};
    if (work.gathering.seconds() > 0)
      start_collective(stepper, start.time + work.tying + work.stepping, work.gathering);
  };
  if (!problem_.devices[d].tied()) return step(d, device.free);
  if (!tied_.pass(device.free)) return;
  for (int other = 0; other < problem_.device_count(); ++other) {
    if (problem_.devices[other].tied()) step(other, tied_.open);
  }
}

void Replay::start_collective(int d, double ready, const CollectiveTime& time) {
  ++devices_[d].issued;
  if (lanes_.contended(d)) return lanes_.add(d, {ready, time.latency, time.flowing});
  end_collective(d, lane_free_[d].time = std::max(lane_free_[d].time, ready) + time.seconds());
}

void Replay::end_collective(int d, double end) {
  Device& device = devices_[d];
  const std::size_t index = device.collected.size();
  device.collected.push_back(end);
  if (index >= device.program.collectives.size() || device.program.collectives[index].across_bytes == 0) return;
  CollectiveTime time;
  time.add(*problem_.devices[d].reduce_across, device.program.collectives[index].across_bytes);
  start_across(d, end, time);
}

void Replay::start_across(int d, double ready, const CollectiveTime& time) {
  const int lane = problem_.device_count() + d;
  if (lanes_.contended(lane)) {
    ++devices_[d].reducing_across;
    return lanes_.add(lane, {ready, time.latency, time.flowing});
  }
  lane_free_[lane].time = std::max(lane_free_[lane].time, ready) + time.seconds();
}

void Replay::release(int delivery, int microbatch, const Cause& cause) {
  const int id = task(delivery, microbatch);
  Gate& leaves = messages_[id].leaves;
  if (!leaves.pass(cause)) return;
  if (!lanes_.contended(lane_of_[delivery])) return arrive(delivery, microbatch, deliver(delivery, leaves.open));
  const Delivery& sent = problem_.deliveries[delivery];
  lanes_.add(lane_of_[delivery], {.ready = leaves.open.time + sent.latency, .flowing = sent.seconds, .tag = id});
}

inline Replay::Cause Replay::deliver(int delivery, const Cause& leaves) {
  Cause& lane = lane_free_[lane_of_[delivery]];
  const double first_byte = leaves.time + problem_.deliveries[delivery].latency;
  if (first_byte >= lane.time) lane = {first_byte, leaves.step};
  lane.time += problem_.deliveries[delivery].seconds;
  return lane;
}

void Replay::arrive(int delivery, int microbatch, const Cause& arrival) {
  const Delivery& sent = problem_.deliveries[delivery];
  const SentMessage& message = messages_[task(delivery, microbatch)];
  if (tasks_[message.needed_by].pass(arrival)) wake(passes_[sent.to].device);
  if (problem_.transfers == Transfers::overlap) return;
  Device& sender = devices_[passes_[sent.from].device];
  sender.free.raise(arrival);
  if (--sender.sending == 0) wake(passes_[sent.from].device);
}

void Replay::critical_path(std::vector<Step>& path) const {
  path.clear();
  for (Step step = last_.step; step.device >= 0; step = done_[step.device][step.index].cause) path.push_back(step);
}

}  // namespace bubblesim::model
