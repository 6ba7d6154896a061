#include "cli/output/report/lanes.hpp"

#include <algorithm>
#include <map>

#include "sim/graph/dependencies.hpp"

namespace bubblesim::output {
namespace {

/// Per lane that sends in a pattern, the share of a task's bytes that it sends.
using LaneShares = std::map<int, double>;

std::vector<LaneShares> pattern_senders(const TaskGraph& graph, const std::vector<int>& workers) {
  std::map<int, int> lane_of_gpu;
  for (int lane = 0; lane < std::ssize(workers); ++lane) {
    const Worker& worker = graph.workers[workers[lane]];
    for (int rank = 0; rank < worker.gpus; ++rank) lane_of_gpu[worker.first_gpu + rank] = lane;
  }
  std::vector<LaneShares> senders(graph.patterns.size());
  for (std::size_t pattern = 0; pattern < senders.size(); ++pattern) {
    for (const Flow& flow : graph.flows_of(graph.patterns[pattern])) {
      const auto lane = lane_of_gpu.find(flow.active_gpu());
      if (lane != lane_of_gpu.end()) senders[pattern][lane->second] += flow.share;
    }
  }
  return senders;
}

std::vector<Bar>& track_of(const Task& transfer, const TaskGraph& graph, Lane& lane) {
  if (transfer.kind == TaskKind::message) return lane.messages;
  if (transfer.kind == TaskKind::collective) return lane.collectives;
  return graph.flows_of(graph.patterns[transfer.owner]).front().to == host_memory ? lane.to_host : lane.from_host;
}

/// Lowering splits an action wherever something happens inside it; a reader wants the action.
void join_segments(std::vector<Bar>& bars) {
  std::vector<Bar> joined;
  for (const Bar& bar : bars) {
    const auto continues = [&](const Bar& last) {
      return last.end == bar.start && last.label.role == bar.label.role && last.label.stage == bar.label.stage &&
             last.label.microbatch == bar.label.microbatch;
    };
    if (!joined.empty() && continues(joined.back())) {
      joined.back().end = bar.end;
    } else {
      joined.push_back(bar);
    }
  }
  bars = std::move(joined);
}

/// `tasks` are a worker's. Each gap between them starts with as much bubble as it has on a free network. Where a gap is
/// shorter than that, the waiting before it has only used up bubble, and counts as such.
std::vector<Bar> waiting_bars(std::vector<TaskId> tasks, const TaskGraph& graph, const Timeline& timeline,
                              const std::vector<Nanoseconds>& free_ends, Nanoseconds free_makespan) {
  std::ranges::stable_sort(tasks, {}, [&](TaskId id) { return timeline.spans[id].start; });
  std::vector<Bar> bars;
  Nanoseconds until = timeline.makespan, free_until = free_makespan, bubble = 0;
  for (auto place = std::ssize(tasks); place >= 0; --place) {
    const TaskId before = place > 0 ? tasks[place - 1] : no_task;
    const Nanoseconds from = place > 0 ? timeline.spans[before].end : 0;
    bubble += free_until - (place > 0 ? free_ends[before] : 0);
    const Nanoseconds here = std::clamp<Nanoseconds>(bubble, 0, until - from);
    bubble -= here;
    if (from + here < until) bars.push_back({from + here, until});
    if (place == 0) break;
    until = timeline.spans[before].start;
    free_until = free_ends[before] - (graph.tasks[before].delay - graph.tasks[before].stall);
  }
  return bars;
}

/// Leaves one bar per slice of time in which any start. A merged bar keeps the length of what it merged, not the
/// gaps, so that a lane looks as busy as it was.
void merge_bars(std::vector<Bar>& bars, Nanoseconds slice) {
  std::vector<Bar> merged;
  Nanoseconds longest = 0;
  Nanoseconds covered_until = 0;
  for (const Bar& bar : bars) {
    const Nanoseconds length = bar.end - bar.start;
    if (merged.empty() || merged.back().start / slice != bar.start / slice) {
      merged.push_back(bar);
      longest = length;
      covered_until = bar.end;
      continue;
    }
    Bar& last = merged.back();
    if (length > longest) last.label = bar.label;
    longest = std::max(longest, length);
    last.end += std::max<Nanoseconds>(0, bar.end - std::max(bar.start, covered_until));
    covered_until = std::max(covered_until, bar.end);
    last.bytes += bar.bytes;
    last.receiver = -1;
    ++last.merged;
  }
  bars = std::move(merged);
}

}  // namespace

std::vector<Lane> timeline_lanes(const TaskGraph& graph, const Timeline& timeline, const std::vector<int>& workers,
                                 std::size_t most_bars) {
  std::vector<Lane> lanes(workers.size());
  std::vector<Lane*> lane_of_worker(graph.workers.size());
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    lanes[lane].worker = workers[lane];
    lane_of_worker[workers[lane]] = &lanes[lane];
  }
  const std::vector<LaneShares> senders = pattern_senders(graph, workers);
  std::vector<std::vector<TaskId>> computed(graph.workers.size());
  for (TaskId id = 0; id < graph.task_count(); ++id) {
    const Task& task = graph.tasks[id];
    const Timeline::Span& span = timeline.spans[id];
    if (span.end == span.start) continue;
    if (task.kind == TaskKind::compute) {
      if (Lane* lane = lane_of_worker[task.owner]) {
        lane->compute.push_back({span.start, span.end, task.label});
        computed[task.owner].push_back(id);
      }
      continue;
    }
    const int receiver = task.kind == TaskKind::message ? graph.patterns[task.owner].to_worker : -1;
    for (const auto& [lane, share] : senders[task.owner]) {
      track_of(task, graph, lanes[lane]).push_back({span.start, span.end, task.label, task.bytes * share, receiver});
    }
  }

  std::vector<std::vector<Bar>*> tracks;
  std::size_t count = 0;
  const std::vector<Nanoseconds> free_ends = graph::earliest_ends(graph, graph::NetworkModel::free);
  const Nanoseconds free_makespan = std::ranges::max(free_ends);
  for (Lane& lane : lanes) {
    lane.waiting = waiting_bars(std::move(computed[lane.worker]), graph, timeline, free_ends, free_makespan);
    for (std::vector<Bar>* track :
         {&lane.compute, &lane.messages, &lane.collectives, &lane.to_host, &lane.from_host, &lane.waiting}) {
      std::ranges::stable_sort(*track, {}, &Bar::start);
      if (track == &lane.compute) join_segments(*track);
      if (!track->empty()) tracks.push_back(track);
      count += track->size();
    }
  }
  if (count <= most_bars) return lanes;
  const std::size_t per_track = std::max<std::size_t>(1, most_bars / tracks.size());
  for (std::vector<Bar>* track : tracks) {
    if (track->size() > per_track) merge_bars(*track, timeline.makespan / static_cast<Nanoseconds>(per_track) + 1);
  }
  return lanes;
}

std::vector<MemoryLevel> thinned_curve(const std::vector<MemoryLevel>& curve, Nanoseconds makespan,
                                       std::size_t most_levels) {
  if (curve.size() <= most_levels) return curve;
  const Nanoseconds slice = makespan / static_cast<Nanoseconds>(std::max<std::size_t>(1, most_levels / 2)) + 1;
  std::vector<MemoryLevel> kept{curve.front()};
  const auto last = curve.end() - 1;
  for (auto first = curve.begin() + 1; first < last;) {
    const auto next =
        std::find_if(first, last, [&](const MemoryLevel& level) { return level.time / slice != first->time / slice; });
    const auto [low, high] =
        std::minmax_element(first, next, [](const MemoryLevel& a, const MemoryLevel& b) { return a.total < b.total; });
    kept.push_back(*std::min(low, high));
    if (low != high) kept.push_back(*std::max(low, high));
    first = next;
  }
  kept.push_back(*last);
  return kept;
}

}  // namespace bubblesim::output
