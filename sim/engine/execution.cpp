#include "sim/engine/execution.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <queue>
#include <span>
#include <tuple>

#include "sim/engine/exposure.hpp"
#include "sim/engine/twin_routes.hpp"
#include "sim/graph/carried_bytes.hpp"
#include "sim/network/slot_sharing.hpp"
#include "sim/network/transfer.hpp"

namespace bubblesim::engine {
namespace {

/// A ring moves at the pace of whichever edge is slowest at the time. A long collective therefore runs in a few
/// rounds that all its flows finish together; a round per step would cost a thousand times more on a large ring.
int round_count(const Pattern& pattern, double bytes) {
  constexpr double round_bytes = 32e6;
  constexpr int most_rounds = 8;
  return static_cast<int>(std::clamp<double>(std::floor(bytes / round_bytes), 1, std::min(pattern.steps, most_rounds)));
}

class Execution {
 public:
  Execution(const TaskGraph& graph, SimGridWorld& world, Shortcuts shortcuts)
      : graph_(graph),
        world_(world),
        shortcuts_(shortcuts),
        shared_slots_(world, world.platform()),
        patterns_(graph.patterns),
        waiting_(graph.tasks.size()),
        queues_(graph.patterns.size()),
        progress_(graph.patterns.size()),
        links_(world.links().size()) {
    timeline_.spans.resize(graph.tasks.size());
    timeline_.link_busy.resize(links_.size());
    for (const Link& link : world.links()) link_rates_.push_back(link.rate);
    for (TaskId next : graph.successors) ++waiting_[next];
    const bool copies = graph::has_host_copies(graph);
    Network& network = copies ? static_cast<Network&>(shared_slots_) : world;
    for (const Flow& flow : graph.flows) routes_.push_back(&network.route(flow.from, flow.to));
    if (copies) reprice_patterns();
    exposure_ = find_exposure(graph, routes_, world.links());
    twin_routes_ = merge_twin_flows(graph, routes_, world.links(), exposure_);
    for (const auto& [flow, route] : twin_routes_.routes) routes_[flow] = &route;
    pattern_of_flow_.resize(graph.flows.size());
    for (int p = 0; p < std::ssize(graph.patterns); ++p) {
      std::fill_n(pattern_of_flow_.begin() + graph.patterns[p].first_flow, graph.patterns[p].flow_count, p);
    }
  }

  std::optional<Timeline> run() && {
    for (TaskId task = 0; task < graph_.task_count(); ++task) {
      if (waiting_[task] == 0) ready_.push_back(task);
    }
    start_ready();
    const SimGridWorld::Listener listener{[this](Nanoseconds time) { wake(time); },
                                          [this](int flow, Nanoseconds time) { end_flow(flow, time); }};
    if (!world_.run(listener)) return std::nullopt;
    // SimGrid returns normally from a deadlock.
    invariant(finished_ == graph_.task_count(), "the simulation stopped before every task had run");
    for (std::size_t link = 0; link < graph_.twins.links.size(); ++link)
      timeline_.link_busy[link] = timeline_.link_busy[graph_.twins.links[link]];
    count_sheltered_flows();
    return std::move(timeline_);
  }

 private:
  struct Event {
    Nanoseconds time;
    TaskId task;
    int generation;  ///< 0 at the end of the transfer's latency; otherwise the end of the round of this generation.

    bool operator>(const Event& other) const {
      return std::tie(time, task, generation) > std::tie(other.time, other.task, other.generation);
    }
  };

  /// The transfer that a pattern has under way.
  struct Progress {
    int rounds_left = 0;
    double round_bytes = 0;
    int flows_left = 0;
    int generation = 0;     ///< Raised to cancel the event of a round.
    bool reserved = false;  ///< The round is a delay.
    Nanoseconds round_start = 0;
    double flowed_bytes = 0;  ///< Of all its transfers so far.
  };

  struct LinkState {
    int flows = 0;
    Nanoseconds busy_since = 0;
    int reserved_by = -1;  ///< The pattern whose round is a delay, on the assumption that it keeps this link to itself.
  };

  /// The front transfer flows, and the others wait their turn.
  std::deque<TaskId>& queue_of(int pattern) {
    const int other = patterns_[pattern].takes_turns_with;
    return queues_[other < 0 ? pattern : other];
  }

  /// Patterns were priced without the slots that they now share with host copies.
  void reprice_patterns() {
    for (Pattern& pattern : patterns_) {
      const std::span<const Flow> flows = graph_.flows_of(pattern);
      const network::Transfer alone = network::with_link_loads({.flows = {flows.begin(), flows.end()}}, shared_slots_);
      pattern.seconds_per_byte = std::max(pattern.seconds_per_byte, alone.seconds_per_byte);
      pattern.disjoint = pattern.disjoint && alone.disjoint;
    }
  }

  /// Handles the earliest events, in an order that does not depend on SimGrid's.
  void wake(Nanoseconds time) {
    now_ = time;
    while (!events_.empty() && events_.top().time <= now_) {
      const Event event = events_.top();
      events_.pop();
      const Task& task = graph_.tasks[event.task];
      if (event.generation == 0) {
        queue_of(task.owner).push_back(event.task);
        if (queue_of(task.owner).size() == 1) start_transfer(event.task);
      } else if (event.generation == progress_[task.owner].generation) {
        end_round(task.owner);
      }
    }
    if (!events_.empty()) world_.wake_by(events_.top().time);
  }

  /// Compute depends on nothing but its predecessors, so it is settled at once, ahead of the clock. Only transfers wait
  /// for SimGrid, which halves the times that it is woken.
  void start_ready() {
    while (!ready_.empty()) {
      const TaskId task = ready_.back();
      ready_.pop_back();
      Timeline::Span& span = timeline_.spans[task];
      span.first_byte = span.start;
      if (graph_.tasks[task].kind == TaskKind::compute) {
        finish(task, span.start + graph_.tasks[task].delay);
      } else {
        events_.push({span.start + graph_.tasks[task].delay, task, 0});
      }
    }
  }

  void finish(TaskId task, Nanoseconds time) {
    check_duration(to_seconds(time));
    timeline_.spans[task].end = time;
    timeline_.makespan = std::max(timeline_.makespan, time);
    ++finished_;
    for (TaskId next : graph_.successors_of(task)) {
      timeline_.spans[next].start = std::max(timeline_.spans[next].start, time);
      if (--waiting_[next] == 0) ready_.push_back(next);
    }
  }

  void finish_transfer(int pattern, Nanoseconds time) {
    finish(queue_of(pattern).front(), time);
    queue_of(pattern).pop_front();
    start_ready();
  }

  void start_transfer(TaskId task) {
    const int pattern = graph_.tasks[task].owner;
    Progress& transfer = progress_[pattern];
    const double bytes = graph_.tasks[task].bytes;
    timeline_.spans[task].first_byte = now_;
    transfer.flowed_bytes += bytes;
    transfer.rounds_left = round_count(patterns_[pattern], bytes);
    transfer.round_bytes = bytes / transfer.rounds_left;
    start_round(pattern);
  }

  void start_round(int p) {
    const Pattern& pattern = patterns_[p];
    Progress& transfer = progress_[p];
    transfer.round_start = now_;
    if (transfer.round_bytes == 0) return end_round_at(p, now_);
    bool alone = !twin_routes_.crowded[p];
    for_each_link(p, [&](int /*flow*/, int link) {
      if (links_[link].reserved_by >= 0) hand_to_simgrid(links_[link].reserved_by);
      alone = alone && links_[link].flows == 0;
    });
    if (alone && (pattern.in_step || (pattern.disjoint && shortcuts_ == Shortcuts::on))) {
      for_each_link(p, [&](int /*flow*/, int link) { links_[link].reserved_by = p; });
      transfer.reserved = true;
      return end_round_at(p, now_ + to_nanoseconds(transfer.round_bytes * pattern.seconds_per_byte));
    }
    for (int flow : exposure_[p].exposed) {
      start_flow(flow, transfer.round_bytes * graph_.flows[flow].share);
    }
  }

  void end_round_at(int pattern, Nanoseconds time) {
    events_.push({time, queue_of(pattern).front(), ++progress_[pattern].generation});
  }

  void end_round(int p) {
    Progress& transfer = progress_[p];
    if (transfer.reserved) end_reservation(p);
    if (--transfer.rounds_left > 0) return start_round(p);
    finish_transfer(p, now_);
    if (!queue_of(p).empty()) start_transfer(queue_of(p).front());
  }

  /// The rate of a flow while its round is a delay.
  double rate_alone(int flow) const {
    const Pattern& pattern = patterns_[pattern_of_flow_[flow]];
    return pattern.in_step ? graph_.flows[flow].share / pattern.seconds_per_byte : routes_[flow]->rate;
  }

  /// Counts the links' busy time under a round that has been a delay until now.
  void end_reservation(int p) {
    Progress& transfer = progress_[p];
    transfer.reserved = false;
    for_each_link(p, [&](int flow, int link) {
      const Nanoseconds elapsed = now_ - transfer.round_start;
      // Flows in step take turns on a link, each for as long as its bytes need.
      timeline_.link_busy[link] +=
          patterns_[p].in_step
              ? static_cast<Nanoseconds>(static_cast<double>(elapsed) * rate_alone(flow) / link_rates_[link])
              : std::min(to_nanoseconds(transfer.round_bytes * graph_.flows[flow].share / rate_alone(flow)), elapsed);
      links_[link].reserved_by = -1;
    });
  }

  void count_sheltered_flows() {
    for (int p = 0; p < std::ssize(exposure_); ++p) {
      const double bytes = progress_[graph_.twins.pattern(p)].flowed_bytes;
      for (int flow : exposure_[p].sheltered) {
        for (int link : routes_[flow]->links)
          timeline_.link_busy[link] += to_nanoseconds(bytes * graph_.flows[flow].share / link_rates_[link]);
      }
    }
  }

  /// Other traffic has come: what is left of a round that was a delay goes to SimGrid after all.
  void hand_to_simgrid(int p) {
    end_reservation(p);
    Progress& transfer = progress_[p];
    for (int flow : exposure_[p].exposed) {
      const double left =
          transfer.round_bytes * graph_.flows[flow].share - rate_alone(flow) * to_seconds(now_ - transfer.round_start);
      if (left >= 1) start_flow(flow, left);
    }
    if (transfer.flows_left > 0) ++transfer.generation;
  }

  void start_flow(int flow, double bytes) {
    for (int link : routes_[flow]->links) {
      if (links_[link].flows++ == 0) links_[link].busy_since = now_;
    }
    ++progress_[pattern_of_flow_[flow]].flows_left;
    world_.start_flow(graph_.flows[flow], *routes_[flow], bytes, flow);
  }

  void end_flow(int flow, Nanoseconds time) {
    time = std::max(time, now_);
    for (int link : routes_[flow]->links) {
      if (--links_[link].flows == 0) timeline_.link_busy[link] += time - links_[link].busy_since;
    }
    const int pattern = pattern_of_flow_[flow];
    Progress& transfer = progress_[pattern];
    if (--transfer.flows_left > 0) return;
    const Nanoseconds sheltered_end =
        transfer.round_start + to_nanoseconds(transfer.round_bytes * exposure_[pattern].sheltered_seconds_per_byte);
    // Further flows start from an event, in a fixed order.
    if (transfer.rounds_left > 1 || queue_of(pattern).size() > 1 || sheltered_end > time) {
      end_round_at(pattern, std::max(time, sheltered_end));
    } else {
      finish_transfer(pattern, time);
    }
    if (!events_.empty()) world_.wake_by(events_.top().time);
  }

  template <class Visit>
  void for_each_link(int p, const Visit& visit) const {
    for (int flow : exposure_[p].exposed) {
      for (int link : routes_[flow]->links) visit(flow, link);
    }
  }

  const TaskGraph& graph_;
  SimGridWorld& world_;
  Shortcuts shortcuts_;
  network::SharedSlots shared_slots_;
  std::vector<Pattern> patterns_;
  std::vector<int> waiting_;  ///< Per task, its predecessors that have not ended.
  std::vector<TaskId> ready_;
  std::vector<std::deque<TaskId>> queues_;
  std::vector<Progress> progress_;  ///< Per pattern.
  std::vector<LinkState> links_;
  std::vector<double> link_rates_;
  std::vector<const Route*> routes_;  ///< Per flow.
  std::vector<int> pattern_of_flow_;
  std::vector<Exposure> exposure_;  ///< Per pattern.
  TwinRoutes twin_routes_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  Timeline timeline_;
  Nanoseconds now_ = 0;
  int finished_ = 0;
};

}  // namespace

std::optional<Timeline> execute(const TaskGraph& graph, SimGridWorld& world, Shortcuts shortcuts) {
  return Execution(graph, world, shortcuts).run();
}

}  // namespace bubblesim::engine
