#include "planners/schedule/list_scheduler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "planners/model/schedule_bounds.hpp"

namespace bubblesim::schedule {
namespace {

/// Ranks that keep weight gradients in their own order, and behind every other pass.
constexpr double last_rank = 1e9;
constexpr double weight_grad_rank_scale = 1e-6;

/// Finds the device that acts next: a tournament of start times.
class Earliest {
 public:
  explicit Earliest(int count)
      : leaves_(std::bit_ceil(static_cast<unsigned>(count))), nodes_(2 * leaves_, {HUGE_VAL, -1}) {}

  void set(int device, double time) {
    std::size_t node = leaves_ + device;
    nodes_[node] = {time, device};
    for (node /= 2; node > 0; node /= 2)
      nodes_[node] = nodes_[2 * node + (nodes_[2 * node + 1].first < nodes_[2 * node].first ? 1 : 0)];
  }
  /// -1 if none can act.
  int device() const { return nodes_[1].first < HUGE_VAL ? nodes_[1].second : -1; }

 private:
  std::size_t leaves_;
  std::vector<std::pair<double, int>> nodes_;
};

/// The turns on a stream. Both of its ends book theirs when an action starts, and so not in the order of time.
class Turns {
 public:
  /// Returns the end of the first free turn from `ready` on. No later call has an earlier `now`.
  double book(double now, double ready, double seconds) {
    booked_.erase(booked_.begin(), std::ranges::find_if(booked_, [&](const Turn& turn) { return turn.end > now; }));
    auto next = booked_.begin();
    for (; next != booked_.end() && next->start < ready + seconds; ++next) ready = std::max(ready, next->end);
    if (next != booked_.begin() && (next - 1)->end == ready) return (next - 1)->end += seconds;
    return booked_.insert(next, {ready, ready + seconds})->end;
  }

 private:
  struct Turn {
    double start = 0, end = 0;
  };
  std::vector<Turn> booked_;
};

class ListScheduler {
 public:
  ListScheduler(const model::ScheduleProblem& problem, const Policy& policy)
      : problem_(problem),
        policy_(policy),
        passes_(model::passes_of(problem)),
        next_(passes_.size()),
        ready_(problem.task_count()),
        held_(problem.stages.size()),
        quotas_(problem.stages.size(), model::unlimited),
        link_free_(problem.links),
        streams_(problem.streams),
        devices_(problem.devices.size()),
        earliest_(problem.device_count()),
        candidates_(passes_.size()) {
    const std::vector<double> least = least_room(problem);
    const model::HeadsAndTails margins = model::heads_and_tails(problem, passes_);
    double period = 1e-12;
    for (int p = 0; p < std::ssize(passes_); ++p) {
      Device& device = devices_[passes_[p].device];
      device.passes.push_back(p);
      if (p < problem.stage_count()) device.one_microbatch += problem.activations[p].kept;
      device.stage_count += p < problem.stage_count() ? 1 : 0;
      device.headroom = std::max(device.headroom, problem.held_going_back(passes_[p].stage).total());
      device.room = std::max(problem.devices[passes_[p].device].bytes, least[passes_[p].device]) * (1 + 1e-9);
      period = std::max(period, device.load += passes_[p].seconds);
    }
    for (int d = 0; d < problem.device_count(); ++d)
      devices_[d].remaining = problem.microbatches * devices_[d].load + problem.devices[d].closing();
    for (std::size_t p = 0; p < passes_.size(); ++p) {
      const double offset = margins.head[p] / period + (policy.nudges.empty() ? 0 : policy.nudges[p]);
      ranks_.push_back(offset);
    }
    if (policy.stage_quotas && problem.in_flight != model::unlimited) set_quotas(margins);
  }

  ListSchedule run(double give_up) && {
    ListSchedule schedule{Orders(devices_.size())};
    open(0);
    for (int device = 0; device < std::ssize(devices_); ++device) {
      schedule.orders[device].reserve(devices_[device].passes.size() * problem_.microbatches);
      decide(device);
    }
    for (int device = earliest_.device(); device >= 0; device = earliest_.device()) {
      if (devices_[device].start + devices_[device].remaining > give_up) return {.seconds = HUGE_VAL};
      schedule.orders[device].push_back(act(device));
    }
    invariant(std::ranges::all_of(next_, [&](int m) { return m == problem_.microbatches; }),
              "the list scheduler is stuck");
    for (std::size_t d = 0; d < devices_.size(); ++d) {
      const double end = std::max(devices_[d].free, devices_[d].reduced) + problem_.devices[d].closing();
      schedule.seconds = std::max(schedule.seconds, end);
      schedule.mean_end += end / static_cast<double>(devices_.size());
    }
    return schedule;
  }

 private:
  struct Candidate {
    int pass = -1;
    double start = HUGE_VAL, rank = HUGE_VAL;
  };
  struct Device {
    std::vector<int> passes;      ///< Ascending, so its forwards come first.
    std::vector<Candidate> open;  ///< Passes whose next microbatch has left the pass before; ascending.
    int stage_count = 0;
    double one_microbatch = 0;
    double load = 0;
    double remaining = 0;  ///< Seconds of its work and its closing.
    double room = 0, headroom = 0;
    int held = 0, put_off = 0;
    double kept = 0, restored = 0;
    double free = 0, reduced = 0;
    int choice = -1;
    double start = 0;
  };

  double& ready(int pass, int microbatch) {
    return ready_[static_cast<std::size_t>(pass) * problem_.microbatches + microbatch];
  }

  void set_quotas(const model::HeadsAndTails& margins) {
    const auto lifetime = [&](int stage) { return model::lifetime_of(problem_, margins, stage) + 1e-12; };
    for (const Device& device : devices_) {
      double sum = 0;
      for (int i = 0; i < device.stage_count; ++i) sum += lifetime(device.passes[i]);
      // The last stage takes whatever the others leave.
      for (int i = 0; i + 1 < device.stage_count; ++i) {
        quotas_[device.passes[i]] =
            std::max(1, static_cast<int>(problem_.in_flight * lifetime(device.passes[i]) / sum));
      }
    }
  }

  /// Whether a stage may run a forward. Leaving room for one forward of each later stage on its device means that the
  /// oldest microbatch can always go on.
  bool has_room(const Device& device, int stage) const {
    if (held_[stage] >= quotas_[stage]) return false;
    int count = device.held + 1;
    double bytes = device.kept + problem_.activations[stage].kept + std::max(device.headroom, device.restored);
    for (int later = device.stage_count - 1; device.passes[later] > stage; --later) {
      if (held_[device.passes[later]] > 0) continue;
      ++count;
      bytes += problem_.activations[device.passes[later]].kept;
    }
    return count <= problem_.in_flight && (bytes <= device.room || device.held == 0);
  }

  bool may_run(const Device& device, const model::Pass& pass) const {
    if (pass.kind == ActionKind::forward) return has_room(device, pass.stage);
    if (pass.kind != ActionKind::input_grad) return true;
    return device.kept + device.restored + problem_.held_going_back(pass.stage).total() <= device.room ||
           device.put_off == 0;
  }

  /// The best rank of the device's forwards that lack room, whether or not their inputs are on the way.
  double best_blocked_forward(const Device& device) const {
    double rank = HUGE_VAL;
    for (int i = 0; i < device.stage_count; ++i) {
      const int stage = device.passes[i];
      if (ranks_[stage] < rank && next_[stage] < problem_.microbatches && !has_room(device, stage))
        rank = ranks_[stage];
    }
    return rank;
  }

  std::span<const Candidate> list_candidates(const Device& device) {
    std::size_t count = 0;
    const bool roomy = !policy_.stage_quotas && device.held <= problem_.in_flight - device.stage_count &&
                       device.kept + device.one_microbatch + device.restored + device.headroom <= device.room;
    // The best rank of what waits for memory.
    double blocked = !roomy && policy_.urgency == Urgency::prepare ? best_blocked_forward(device) : HUGE_VAL;
    for (Candidate candidate : device.open) {
      if (!roomy && !may_run(device, passes_[candidate.pass])) {
        if (policy_.urgency != Urgency::never) blocked = std::min(blocked, candidate.rank);
        continue;
      }
      // Weight gradients keep their own order, behind all else or in the place of what they unblock.
      if (candidate.pass >= problem_.chain())
        candidate.rank = std::min(blocked, last_rank) + weight_grad_rank_scale * candidate.rank;
      candidate.start = std::max(candidate.start, device.free);
      candidates_[count++] = candidate;
    }
    return std::span(candidates_).first(count);
  }

  void open(int pass) {
    std::vector<Candidate>& list = devices_[passes_[pass].device].open;
    const auto place = std::ranges::find_if(list, [&](const Candidate& other) { return other.pass > pass; });
    list.insert(place, {pass, ready(pass, next_[pass]), ranks_[pass]});
  }

  /// Moves the pass on to its next microbatch.
  void step_on(Device& device, int pass) {
    const int microbatch = ++next_[pass];
    ranks_[pass] += policy_.spacing;
    const auto entry = std::ranges::find_if(device.open, [&](const Candidate& c) { return c.pass == pass; });
    if (microbatch == (pass == 0 ? problem_.microbatches : next_[passes_[pass].before])) {
      device.open.erase(entry);
    } else {
      *entry = {pass, ready(pass, microbatch), ranks_[pass]};
    }
  }

  void decide(int index) {
    Device& device = devices_[index];
    const std::span<const Candidate> candidates = list_candidates(device);
    Candidate best;
    for (const Candidate& candidate : candidates) {
      if (candidate.start < best.start || (candidate.start == best.start && candidate.rank < best.rank))
        best = candidate;
    }
    if (candidates.size() > 1) {
      const double deadline = best.start + std::max(policy_.patience, 1e-9) * passes_[best.pass].seconds;
      for (const Candidate& candidate : candidates) {
        if (candidate.start < deadline && candidate.rank < best.rank) best = candidate;
      }
    }
    device.choice = best.pass;
    device.start = best.start;
    earliest_.set(index, best.start);
  }

  void account_memory(Device& device, const model::Pass& pass) {
    const cost::StageActivations& stage = problem_.activations[pass.stage];
    const int change = pass.kind == ActionKind::forward ? 1 : pass.releases() ? -1 : 0;
    held_[pass.stage] += change;
    device.held += change;
    device.kept = device.held == 0 ? 0 : device.kept + change * stage.kept;
    device.put_off += pass.kind == ActionKind::input_grad ? 1 : pass.kind == ActionKind::weight_grad ? -1 : 0;
    if (pass.kind == ActionKind::input_grad) device.restored += stage.restored;
    if (pass.kind == ActionKind::weight_grad)
      device.restored = device.put_off == 0 ? 0 : device.restored - stage.restored;
  }

  Action act(int index) {
    Device& device = devices_[index];
    const int id = device.choice;
    const model::Pass& pass = passes_[id];
    const int microbatch = next_[id];
    step_on(device, id);
    const double end = device.free = device.start + pass.seconds;
    device.remaining -= pass.seconds;
    account_memory(device, pass);
    if (pass.releases() && next_[id] == problem_.microbatches)
      device.reduced =
          std::max(device.reduced, device.start) +
          std::max(problem_.stages[pass.stage].reduction.time.flowing, problem_.stages[pass.stage].across.time.flowing);
    for (int d = pass.first_delivery; d < pass.end_delivery; ++d) {
      const model::Delivery& sent = problem_.deliveries[d];
      double arrival = end + sent.latency + sent.seconds;
      if (sent.link >= 0) arrival = std::max(arrival, link_free_[sent.link] + sent.seconds);
      if (sent.stream >= 0) arrival = streams_[sent.stream].book(device.start, arrival - sent.seconds, sent.seconds);
      if (sent.link >= 0) link_free_[sent.link] = arrival;
      ready(sent.to, microbatch) = std::max(ready(sent.to, microbatch), arrival);
      if (problem_.transfers != Transfers::overlap) device.free = std::max(device.free, arrival);
    }
    if (id + 1 < problem_.chain()) {
      ready(id + 1, microbatch) = std::max(ready(id + 1, microbatch), end);
      if (next_[id + 1] == microbatch) {
        open(id + 1);
        if (passes_[id + 1].device != index) decide(passes_[id + 1].device);
      }
    }
    if (pass.kind == ActionKind::input_grad && next_[problem_.chain() + pass.stage] == microbatch)
      open(problem_.chain() + pass.stage);
    decide(index);
    return {pass.kind, pass.stage, microbatch};
  }

  const model::ScheduleProblem& problem_;
  const Policy& policy_;
  std::vector<model::Pass> passes_;
  std::vector<double> ranks_;  ///< Per pass, of its next microbatch.
  std::vector<int> next_;      ///< Per pass, its next microbatch.
  std::vector<double> ready_;
  std::vector<int> held_, quotas_;  ///< Per stage.
  std::vector<double> link_free_;
  std::vector<Turns> streams_;
  std::vector<Device> devices_;
  Earliest earliest_;
  std::vector<Candidate> candidates_;
};

}  // namespace

ListSchedule list_schedule(const model::ScheduleProblem& problem, const Policy& policy, double give_up) {
  invariant(problem.in_flight >= model::most_stages_per_device(problem), "no microbatch fits in flight");
  return ListScheduler(problem, policy).run(give_up);
}

std::vector<double> least_room(const model::ScheduleProblem& problem) {
  std::vector<double> kept(problem.devices.size());
  std::vector<double> headroom(problem.devices.size());
  for (int stage = 0; stage < problem.stage_count(); ++stage) {
    const int device = problem.stages[stage].device;
    kept[device] += problem.activations[stage].kept;
    headroom[device] = std::max(headroom[device], problem.held_going_back(stage).total());
  }
  for (std::size_t device = 0; device < kept.size(); ++device) kept[device] += headroom[device];
  return kept;
}

}  // namespace bubblesim::schedule
