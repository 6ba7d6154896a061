#include "planners/schedule/list_scheduler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace bubblesim {
namespace {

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

class ListScheduler {
 public:
  ListScheduler(const ScheduleProblem& problem, const Policy& policy)
      : problem_(problem),
        policy_(policy),
        passes_(passes_of(problem)),
        next_(passes_.size()),
        ready_(problem.task_count()),
        held_(problem.stages.size()),
        rations_(problem.stages.size(), unlimited),
        link_free_(problem.deliveries.size()),
        devices_(problem.devices.size()),
        earliest_(problem.device_count()) {
    const std::vector<double> least = least_room(problem);
    const Margins margins = margins_of(problem, passes_);
    double period = 1e-12;
    for (int p = 0; p < std::ssize(passes_); ++p) {
      Device& device = devices_[passes_[p].device];
      const StageWork& stage = problem.stages[passes_[p].stage];
      device.passes.push_back(p);
      device.stage_count += p < problem.stage_count() ? 1 : 0;
      device.headroom = std::max(device.headroom, stage.restored + stage.working);
      device.room = std::max(problem.devices[passes_[p].device].bytes, least[passes_[p].device]) * (1 + 1e-9);
      period = std::max(period, device.load += passes_[p].seconds);
    }
    for (std::size_t p = 0; p < passes_.size(); ++p) {
      offsets_.push_back(margins.head[p] / period + (policy.nudges.empty() ? 0 : policy.nudges[p]));
    }
    if (policy.rationed && problem.in_flight != unlimited) ration(margins);
  }

  ListSchedule run() && {
    ListSchedule schedule{Orders(devices_.size())};
    for (int device = 0; device < std::ssize(devices_); ++device) {
      schedule.orders[device].reserve(devices_[device].passes.size() * problem_.microbatches);
      decide(device);
    }
    for (int device = earliest_.device(); device >= 0; device = earliest_.device())
      schedule.orders[device].push_back(act(device));
    invariant(std::all_of(next_.begin(), next_.end(), [&](int m) { return m == problem_.microbatches; }),
              "the list scheduler is stuck");
    for (std::size_t d = 0; d < devices_.size(); ++d) {
      const double end = std::max(devices_[d].free, devices_[d].reduced) + problem_.devices[d].closing;
      schedule.seconds = std::max(schedule.seconds, end);
      schedule.mean_end += end / static_cast<double>(devices_.size());
    }
    return schedule;
  }

 private:
  struct Device {
    std::vector<int> passes;  ///< Ascending, so its forwards come first.
    int stage_count = 0;
    double load = 0;
    double room = 0, headroom = 0;
    int held = 0;
    double kept = 0, restored = 0;
    double free = 0, reduced = 0;
    int choice = -1;
    double start = 0;
  };
  struct Candidate {
    int pass = -1;
    double start = HUGE_VAL, rank = HUGE_VAL;
  };

  double& ready(int pass, int microbatch) {
    return ready_[static_cast<std::size_t>(pass) * problem_.microbatches + microbatch];
  }

  void ration(const Margins& margins) {
    const auto lifetime = [&](int stage) { return lifetime_of(problem_, margins, stage) + 1e-12; };
    for (const Device& device : devices_) {
      double sum = 0;
      for (int i = 0; i < device.stage_count; ++i) sum += lifetime(device.passes[i]);
      // The last stage takes whatever the others leave.
      for (int i = 0; i + 1 < device.stage_count; ++i) {
        rations_[device.passes[i]] =
            std::max(1, static_cast<int>(problem_.in_flight * lifetime(device.passes[i]) / sum));
      }
    }
  }

  /// Whether the device's `index`th stage may run a forward. Leaving room for one forward of each later stage means
  /// that the oldest microbatch can always go on.
  bool has_room(const Device& device, int index) const {
    const int stage = device.passes[index];
    int count = device.held + 1;
    double bytes = device.kept + problem_.stages[stage].kept + std::max(device.headroom, device.restored);
    for (int later = index + 1; later < device.stage_count; ++later) {
      if (held_[device.passes[later]] > 0) continue;
      ++count;
      bytes += problem_.stages[device.passes[later]].kept;
    }
    return count <= problem_.in_flight && held_[stage] < rations_[stage] && (bytes <= device.room || device.held == 0);
  }

  void list_candidates(const Device& device) {
    candidates_.clear();
    double blocked = HUGE_VAL;  // The best rank of what waits for memory.
    for (int i = 0; i < std::ssize(device.passes); ++i) {
      const int id = device.passes[i];
      const Pass& pass = passes_[id];
      const int microbatch = next_[id];
      if (microbatch == problem_.microbatches) continue;
      const bool known = pass.before < 0 || next_[pass.before] > microbatch;
      if (!known && (pass.kind != ActionKind::forward || policy_.urgency != Urgency::prepare)) continue;
      double rank = offsets_[id] + policy_.spacing * microbatch;
      if (pass.kind == ActionKind::forward && !has_room(device, i)) {
        if (policy_.urgency != Urgency::never) blocked = std::min(blocked, rank);
        continue;
      }
      const StageWork& stage = problem_.stages[pass.stage];
      if (pass.kind == ActionKind::input_grad && device.held > unreturned(device) &&
          device.kept + device.restored + stage.restored + stage.working > device.room) {
        blocked = std::min(blocked, rank);
        continue;
      }
      // Weight gradients keep their own order, behind all else or in the place of what they unblock.
      if (pass.kind == ActionKind::weight_grad) rank = std::min(blocked, 1e9) + 1e-6 * rank;
      if (known) candidates_.push_back({id, std::max(device.free, ready(id, microbatch)), rank});
    }
  }

  /// The forwards held whose input gradient has not run.
  int unreturned(const Device& device) const {
    if (device.restored == 0) return device.held;
    int count = 0;
    for (int i = 0; i < device.stage_count; ++i)
      count += next_[device.passes[i]] - next_[problem_.chain() - 1 - device.passes[i]];
    return count;
  }

  void decide(int index) {
    Device& device = devices_[index];
    list_candidates(device);
    Candidate best;
    for (const Candidate& candidate : candidates_) {
      if (candidate.start < best.start || (candidate.start == best.start && candidate.rank < best.rank))
        best = candidate;
    }
    if (best.pass >= 0) {
      const double deadline = best.start + std::max(policy_.patience, 1e-9) * passes_[best.pass].seconds;
      for (const Candidate& candidate : candidates_) {
        if (candidate.start < deadline && candidate.rank < best.rank) best = candidate;
      }
    }
    device.choice = best.pass;
    device.start = best.start;
    earliest_.set(index, best.start);
  }

  void account_memory(Device& device, const Pass& pass) {
    const StageWork& stage = problem_.stages[pass.stage];
    const int change = pass.kind == ActionKind::forward ? 1 : pass.releases() ? -1 : 0;
    held_[pass.stage] += change;
    device.held += change;
    device.kept = device.held == 0 ? 0 : device.kept + change * stage.kept;
    if (pass.kind == ActionKind::input_grad) device.restored += stage.restored;
    if (pass.kind == ActionKind::weight_grad) device.restored = device.held == 0 ? 0 : device.restored - stage.restored;
  }

  Action act(int index) {
    Device& device = devices_[index];
    const int id = device.choice;
    const Pass& pass = passes_[id];
    const int microbatch = next_[id]++;
    const double end = device.free = device.start + pass.seconds;
    account_memory(device, pass);
    if (pass.releases() && next_[id] == problem_.microbatches) {
      device.reduced = std::max(device.reduced, device.start) + problem_.stages[pass.stage].reduction;
    }
    for (int d = pass.first_delivery; d < pass.end_delivery; ++d) {
      const Delivery& sent = problem_.deliveries[d];
      double arrival = end + sent.latency + sent.seconds;
      if (sent.link >= 0) arrival = link_free_[sent.link] = std::max(arrival, link_free_[sent.link] + sent.seconds);
      ready(sent.to, microbatch) = std::max(ready(sent.to, microbatch), arrival);
      if (problem_.transfers != Transfers::overlap) device.free = std::max(device.free, arrival);
    }
    if (id + 1 < problem_.chain()) {
      ready(id + 1, microbatch) = std::max(ready(id + 1, microbatch), end);
      if (passes_[id + 1].device != index && next_[id + 1] == microbatch) decide(passes_[id + 1].device);
    }
    decide(index);
    return {pass.kind, pass.stage, microbatch};
  }

  const ScheduleProblem& problem_;
  const Policy& policy_;
  std::vector<Pass> passes_;
  std::vector<double> offsets_;
  std::vector<int> next_;  ///< Per pass, its next microbatch.
  std::vector<double> ready_;
  std::vector<int> held_, rations_;  ///< Per stage.
  std::vector<double> link_free_;
  std::vector<Device> devices_;
  Earliest earliest_;
  std::vector<Candidate> candidates_;
};

}  // namespace

ListSchedule list_schedule(const ScheduleProblem& problem, const Policy& policy) {
  invariant(problem.in_flight >= most_stages_per_device(problem), "no microbatch fits in flight");
  return ListScheduler(problem, policy).run();
}

std::vector<double> least_room(const ScheduleProblem& problem) {
  std::vector<double> kept(problem.devices.size());
  std::vector<double> headroom(problem.devices.size());
  for (const StageWork& stage : problem.stages) {
    kept[stage.device] += stage.kept;
    headroom[stage.device] = std::max(headroom[stage.device], stage.restored + stage.working);
  }
  for (std::size_t device = 0; device < kept.size(); ++device) kept[device] += headroom[device];
  return kept;
}

}  // namespace bubblesim
