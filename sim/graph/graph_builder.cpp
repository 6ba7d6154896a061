#include "sim/graph/graph_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/core/limits.hpp"
#include "sim/graph/dependencies.hpp"

namespace bubblesim {

void check_task_count(double count) {
  if (count <= limits::tasks) return;
  throw InputError(
      fmt::format("the run needs at least {:.0f} tasks, over the limit of {}; use fewer microbatches, steps or GPUs",
                  count, limits::tasks));
}

GraphBuilder::GraphBuilder(Engine& engine, std::vector<Worker> workers)
    : engine_(engine), message_patterns_(workers.size()) {
  graph_.workers = std::move(workers);
}

void GraphBuilder::reserve(std::size_t tasks) {
  graph_.tasks.reserve(tasks);
  graph_.buffers.reserve(2 * tasks);
  edges_.reserve(2 * tasks);
}

TaskId GraphBuilder::add(const Task& task) {
  check_task_count(graph_.task_count() + 1);
  graph_.tasks.push_back(task);
  return graph_.task_count() - 1;
}

TaskId GraphBuilder::compute(int worker, const Label& label, double seconds, double stall_seconds) {
  const Nanoseconds stall = to_nanoseconds(stall_seconds);
  return add({.label = label, .owner = worker, .delay = to_nanoseconds(seconds) + stall, .stall = stall});
}

TaskId GraphBuilder::add_transfer(TaskKind kind, int pattern, const Label& label, double bytes) {
  if (bytes > 0x1p60) throw InputError("a transfer is over the limit of 1 EiB; check the units of sizes");
  check_duration(bytes * graph_.patterns[pattern].seconds_per_byte);
  return add({.kind = kind,
              .label = label,
              .owner = pattern,
              .delay = to_nanoseconds(graph_.patterns[pattern].latency),
              .bytes = bytes});
}

TaskId GraphBuilder::message(int from, int to, const Label& label, const Traffic& traffic) {
  graph_.traffic.add(traffic, graph_.workers[from].gpus);
  return add_transfer(TaskKind::message, message_pattern(from, to), label, traffic.total());
}

int GraphBuilder::message_pattern(int from, int to) {
  if (const auto known = message_patterns_[from].find(to); known != message_patterns_[from].end()) return known->second;
  const Worker& sender = graph_.workers[from];
  const Worker& receiver = graph_.workers[to];
  invariant(from != to && sender.gpus == receiver.gpus, "a message needs two workers of one size");
  Pattern pattern{.from_worker = from, .to_worker = to};
  std::vector<Flow> flows;
  for (int rank = 0; rank < sender.gpus; ++rank) {
    flows.push_back({sender.first_gpu + rank, receiver.first_gpu + rank});
    pattern.latency = std::max(pattern.latency, engine_.route(flows.back().from, flows.back().to).latency);
  }
  return message_patterns_[from][to] = add_pattern(pattern, flows);
}

int GraphBuilder::pattern_inside(Collective kind, int worker) {
  std::vector<int> gpus(graph_.workers[worker].gpus);
  std::iota(gpus.begin(), gpus.end(), graph_.workers[worker].first_gpu);
  return collective_pattern(kind, {worker}, {gpus});
}

int GraphBuilder::pattern_across(Collective kind, const std::vector<int>& workers) {
  std::vector<std::vector<int>> sets(graph_.workers[workers.front()].gpus);
  for (int rank = 0; rank < static_cast<int>(sets.size()); ++rank) {
    for (int worker : workers) sets[rank].push_back(graph_.workers[worker].first_gpu + rank);
  }
  return collective_pattern(kind, workers, sets);
}

int GraphBuilder::collective_pattern(Collective kind, const std::vector<int>& workers,
                                     const std::vector<std::vector<int>>& sets) {
  const auto [known, fresh] = collective_patterns_.try_emplace({workers, kind});
  if (!fresh) return known->second;
  const int size = static_cast<int>(sets.front().size());
  invariant(size > 1, "a collective needs two GPUs");
  Pattern pattern{.from_worker = workers.front()};
  if (kind != Collective::all_to_all) pattern.steps = (size - 1) * (kind == Collective::all_reduce ? 2 : 1);
  std::vector<Flow> flows;
  for (const std::vector<int>& gpus : sets) {
    if (kind == Collective::all_to_all) {
      for (int from : gpus) {
        for (int to : gpus) {
          if (from == to) continue;
          flows.push_back({from, to, 1.0 / size / size});
          pattern.latency = std::max(pattern.latency, engine_.route(from, to).latency);
        }
      }
      continue;
    }
    // A chunk goes round the ring, so each step costs the mean latency of the edges.
    double lap = 0;
    for (const Flow& edge : engine_.rings(gpus)) {
      flows.push_back({edge.from, edge.to, edge.share * pattern.steps / size});
      lap += edge.share * engine_.route(edge.from, edge.to).latency;
    }
    pattern.latency = std::max(pattern.latency, lap * pattern.steps / size);
  }
  known->second = add_pattern(pattern, flows);
  last_of_pattern_[known->second] = &last_of_group_.try_emplace(workers, no_task).first->second;
  return known->second;
}

int GraphBuilder::add_pattern(Pattern pattern, const std::vector<Flow>& flows) {
  std::map<int, double> loads;
  for (const Flow& flow : flows) {
    for (int link : engine_.route(flow.from, flow.to).links) {
      double& load = loads[link];
      if (load > 0) pattern.disjoint = false;
      load = engine_.links()[link].shared ? load + flow.share : std::max(load, flow.share);
      if (const double seconds = load / engine_.links()[link].rate; seconds > pattern.seconds_per_byte) {
        pattern.seconds_per_byte = seconds;
        pattern.slowest_link = link;
      }
    }
  }
  pattern.first_flow = static_cast<int>(graph_.flows.size());
  pattern.flow_count = static_cast<int>(flows.size());
  graph_.flows.insert(graph_.flows.end(), flows.begin(), flows.end());
  graph_.patterns.push_back(pattern);
  return static_cast<int>(graph_.patterns.size()) - 1;
}

TaskId GraphBuilder::collective(int pattern, const Label& label, double bytes) {
  const TaskId task = add_transfer(TaskKind::collective, pattern, label, bytes);
  after(std::exchange(*last_of_pattern_.at(pattern), task), task);
  return task;
}

double GraphBuilder::fold_collective(int pattern, double bytes) {
  Pattern& folded = graph_.patterns[pattern];
  folded.folded_bytes += bytes;
  return folded.latency + bytes * folded.seconds_per_byte;
}

void GraphBuilder::after(TaskId earlier, TaskId later) {
  if (earlier != no_task && later != no_task) edges_.emplace_back(earlier, later);
}

void GraphBuilder::hold(int worker, MemoryUse use, double bytes, Moment from, Moment until) {
  if (bytes > 0) graph_.buffers.push_back({worker, use, from, until, bytes});
}

void GraphBuilder::hold_throughout(int worker, MemoryUse use, double bytes) {
  hold(worker, use, bytes, start_of(no_task), end_of(no_task));
}

TaskGraph GraphBuilder::finish() && {
  set_dependencies(graph_, edges_);
  return std::move(graph_);
}

}  // namespace bubblesim
