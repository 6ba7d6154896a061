#include "sim/metrics/critical_path.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::metrics {
namespace {

Cause cause_of_transfer(const Task& task) {
  if (task.kind == TaskKind::host_copy) return Cause::host_copies;
  if (task.label.role == Role::gradient_reduction) return Cause::gradient_reduction;
  if (task.label.role == Role::weight_gather) return Cause::weight_gather;
  const bool inside_layer = task.label.role == Role::tensor_parallel || task.label.role == Role::context_parallel;
  return inside_layer ? Cause::tensor_parallel : Cause::transfers;
}

/// The critical path's time under one cause.
struct CauseTime {
  double seconds = 0;
  double latency = 0;
  std::map<int, double> by_pattern;
};

/// Of the links that a pattern crosses, the one that the whole run loads the most.
int most_loaded_link(const TaskGraph& graph, const Pattern& pattern, const Metrics& metrics, Engine& engine) {
  std::set<int> crossed;
  for (const Flow& flow : graph.flows_of(pattern)) {
    const std::vector<int>& links = engine.route(flow.from, flow.to).links;
    crossed.insert(links.begin(), links.end());
  }
  int chosen = pattern.slowest_link;
  double most = 0;
  for (const LinkUse& use : metrics.links) {
    const double load = use.bytes / engine.links()[use.link].rate;
    if (load <= most || !crossed.contains(use.link)) continue;
    most = load;
    chosen = use.link;
  }
  return chosen;
}

std::string compute_subject(const TaskGraph& graph, const GpuUse& busiest, const Platform& platform) {
  std::set<int> stages;
  std::map<int, int> homes;
  bool shared = false;  // Then a stage's number does not point at one GPU.
  for (const Task& task : graph.tasks) {
    if (task.kind != TaskKind::compute || task.label.stage < 0) continue;
    const int device = graph.workers[task.owner].device;
    shared = shared || homes.try_emplace(task.label.stage, device).first->second != device;
    if (task.owner == busiest.worker) stages.insert(task.label.stage);
  }
  const std::string& host = platform.gpus[busiest.gpu].host;
  if (shared || homes.size() < 2 || stages.empty()) return "compute on " + host;
  const auto numbers = transformed(stages, [&](int stage) { return std::to_string(stage); });
  return fmt::format("compute of stage{} {} on {}", stages.size() > 1 ? "s" : "", join(numbers, ", "), host);
}

/// Collectives that are folded into compute leave only their pattern, which is an exchange in context parallelism.
std::string inside_layers_subject(const TaskGraph& graph) {
  const auto runs = [&](Role role) {
    const auto folded = [&](const Pattern& pattern) {
      return pattern.folded_bytes > 0 && is_exchange(pattern.collective) == (role == Role::context_parallel);
    };
    return std::ranges::any_of(graph.patterns, folded) ||
           std::ranges::any_of(graph.tasks, [&](const Task& task) { return task.label.role == role; });
  };
  if (!runs(Role::context_parallel)) return "tensor-parallel communication";
  return runs(Role::tensor_parallel) ? "tensor- and context-parallel communication" : "context-parallel communication";
}

std::string transfer_subject(Cause cause, const CauseTime& time, const TaskGraph& graph, const Metrics& metrics,
                             Engine& engine) {
  std::string subject = cause == Cause::gradient_reduction ? "the gradient all-reduce"
                        : cause == Cause::weight_gather    ? "gathering weights"
                        : cause == Cause::tensor_parallel  ? inside_layers_subject(graph)
                        : cause == Cause::host_copies      ? "copying to and from host memory"
                                                           : "sending tensors";
  if (time.by_pattern.empty()) return subject;
  const auto longest =
      std::ranges::max_element(time.by_pattern, [](const auto& a, const auto& b) { return a.second < b.second; });
  const Link& link = engine.links()[most_loaded_link(graph, graph.patterns[longest->first], metrics, engine)];
  return fmt::format("{} over link {}{}", subject, link.id, time.latency > time.seconds / 2 ? " (mostly latency)" : "");
}

}  // namespace

std::vector<TaskId> critical_path(const TaskGraph& graph, const Timeline& timeline) {
  std::vector<TaskId> released_by(graph.tasks.size(), no_task);
  TaskId last = no_task;
  for (TaskId task : graph.order) {
    const Nanoseconds end = timeline.spans[task].end;
    if (end == timeline.makespan) last = task;
    for (TaskId next : graph.successors_of(task)) {
      // In a tie a faster link would gain nothing, so compute takes the blame.
      if (timeline.spans[next].start == end &&
          (released_by[next] == no_task || graph.tasks[task].kind == TaskKind::compute))
        released_by[next] = task;
    }
  }
  std::vector<TaskId> path;
  for (TaskId task = last; task != no_task; task = released_by[task]) path.push_back(task);
  std::ranges::reverse(path);
  return path;
}

Bottleneck find_bottleneck(const TaskGraph& graph, const Timeline& timeline, const Metrics& metrics, Engine& engine,
                           std::string_view whole) {
  if (timeline.makespan == 0) return {.shares = {1}, .sentence = "Nothing takes any time."};
  std::array<CauseTime, causes.size()> times;
  const auto time_of = [&](Cause cause) -> CauseTime& { return times[static_cast<std::size_t>(cause)]; };
  double compute = 0;
  for (TaskId id : critical_path(graph, timeline)) {
    const Task& task = graph.tasks[id];
    if (task.kind == TaskKind::compute) {
      compute += to_seconds(task.delay - task.stall);
      time_of(Cause::tensor_parallel).seconds += to_seconds(task.stall);
      continue;
    }
    CauseTime& time = time_of(cause_of_transfer(task));
    const double seconds = to_seconds(timeline.spans[id].end - timeline.spans[id].start);
    time.seconds += seconds;
    time.latency += to_seconds(task.delay);
    time.by_pattern[task.owner] += seconds;
  }
  const GpuUse& busiest = *std::ranges::max_element(
      metrics.gpus, [](const GpuUse& a, const GpuUse& b) { return a.busy_seconds < b.busy_seconds; });
  time_of(Cause::compute).seconds = std::min(compute, busiest.busy_seconds);
  time_of(Cause::warm_up).seconds = compute - time_of(Cause::compute).seconds;

  Bottleneck bottleneck;
  for (std::size_t c = 0; c < times.size(); ++c) bottleneck.shares[c] = times[c].seconds / metrics.seconds;
  auto ranked = causes;
  std::ranges::stable_sort(
      ranked, [&](const auto& a, const auto& b) { return time_of(a.value).seconds > time_of(b.value).seconds; });
  const auto percent = [&](Cause cause) { return 100 * time_of(cause).seconds / metrics.seconds; };
  const auto subject = [&](Cause cause) -> std::string {
    if (cause == Cause::compute) return compute_subject(graph, busiest, engine.platform());
    if (cause == Cause::warm_up) return "warm-up, drain and waiting for other GPUs' work";
    return transfer_subject(cause, time_of(cause), graph, metrics, engine);
  };
  bottleneck.cause = ranked[0].value;
  bottleneck.sentence = fmt::format("The bottleneck is {}, at {:.0f}% of the {}", subject(ranked[0].value),
                                    percent(ranked[0].value), whole);
  if (percent(ranked[1].value) >= 5)
    bottleneck.sentence += fmt::format("; next is {}, at {:.0f}%", subject(ranked[1].value), percent(ranked[1].value));
  bottleneck.sentence += '.';
  return bottleneck;
}

}  // namespace bubblesim::metrics
