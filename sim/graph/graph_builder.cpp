#include "sim/graph/graph_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <numeric>

#include "sim/core/limits.hpp"
#include "sim/core/machine.hpp"
#include "sim/core/units.hpp"
#include "sim/graph/dependencies.hpp"

namespace bubblesim::graph {

void check_task_count(double count) {
  // The peak of a run per task, in this process and in SimGrid's, with its orders and its metrics.
  constexpr double bytes_per_task = 400;
  static const double memory = available_memory();
  const char* remedy = "use fewer microbatches, steps or GPUs";
  if (count > limits::tasks) {
    throw InputError(
        fmt::format("the run needs at least {:.0f} tasks, over the limit of {}; {}", count, limits::tasks, remedy));
  }
  if (count * bytes_per_task > memory) {
    throw InputError(fmt::format(
        "the run needs at least {:.0f} tasks, which take about {} to simulate, and this process may use {}; {}", count,
        format_memory(count * bytes_per_task), format_memory(memory), remedy));
  }
}

network::Groups gpus_inside(const Worker& worker) {
  std::vector<int> gpus(worker.gpus);
  std::iota(gpus.begin(), gpus.end(), worker.first_gpu);
  return {gpus};
}

network::Groups gpus_across(const std::vector<Worker>& workers, const std::vector<int>& members) {
  network::Groups groups(workers[members.front()].gpus);
  for (int rank = 0; rank < std::ssize(groups); ++rank) {
    for (int member : members) groups[rank].push_back(workers[member].first_gpu + rank);
  }
  return groups;
}

network::Groups gpus_across_each(const std::vector<Worker>& workers, const std::vector<std::vector<int>>& sets) {
  network::Groups all;
  for (const std::vector<int>& members : sets)
    std::ranges::move(gpus_across(workers, members), std::back_inserter(all));
  return all;
}

GraphBuilder::GraphBuilder(RoutedPlatform& cluster, std::vector<Worker> workers)
    : cluster_(cluster), message_patterns_(workers.size()) {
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

TaskId GraphBuilder::add_transfer(TaskKind kind, int pattern, const Label& label, double bytes, double delay_seconds) {
  if (bytes > 0x1p60) throw InputError("a transfer is over the limit of 1 EiB; check the units of sizes");
  check_duration(bytes * graph_.patterns[pattern].seconds_per_byte);
  return add({.kind = kind, .label = label, .owner = pattern, .delay = to_nanoseconds(delay_seconds), .bytes = bytes});
}

TaskId GraphBuilder::message(int from, int to, const Label& label, const Traffic& traffic) {
  graph_.traffic.add(traffic, graph_.workers[from].gpus * (twin_counts_.empty() ? 1 : twin_counts_[from]));
  const int pattern = message_pattern(from, to);
  return add_transfer(TaskKind::message, pattern, label, traffic.total(), graph_.patterns[pattern].latency);
}

int GraphBuilder::message_pattern(int from, int to) {
  if (const auto known = message_patterns_[from].find(to); known != message_patterns_[from].end()) return known->second;
  invariant(from != to && graph_.workers[from].gpus == graph_.workers[to].gpus,
            "a message needs two workers of one size");
  const int pattern =
      add_pattern(network::message_transfer(cluster_, gpus_across(graph_.workers, {from, to})), from, to);
  if (const auto back = message_patterns_[to].find(from); shares_streams_ && back != message_patterns_[to].end())
    graph_.patterns[pattern].takes_turns_with = back->second;
  return message_patterns_[from][to] = pattern;
}

TaskId GraphBuilder::host_copy(int worker, HostCopy direction, const Label& label, double bytes) {
  const int pattern = host_pattern(worker, direction);
  return add_transfer(TaskKind::host_copy, pattern, label, bytes, graph_.patterns[pattern].latency);
}

int GraphBuilder::host_pattern(int worker, HostCopy direction) {
  if (const auto known = host_patterns_.find({worker, direction}); known != host_patterns_.end()) return known->second;
  const std::vector<int> gpus = gpus_inside(graph_.workers[worker]).front();
  return host_patterns_[{worker, direction}] =
             add_pattern(network::host_transfer(cluster_, gpus, direction), worker, worker);
}

int GraphBuilder::pattern_inside(Collective kind, int worker) {
  return collective_pattern(kind, worker, gpus_inside(graph_.workers[worker]));
}

int GraphBuilder::pattern_across(Collective kind, const std::vector<int>& workers) {
  return collective_pattern(kind, workers.front(), gpus_across(graph_.workers, workers));
}

int GraphBuilder::pattern_across_each(Collective kind, const std::vector<std::vector<int>>& sets) {
  return collective_pattern(kind, sets.front().front(), gpus_across_each(graph_.workers, sets));
}

int GraphBuilder::collective_pattern(Collective kind, int first_worker, const network::Groups& groups) {
  const auto [known, fresh] = collective_patterns_.try_emplace({groups, kind});
  if (!fresh) return known->second;
  const int first = known->second = static_cast<int>(graph_.patterns.size());
  const network::CollectiveAlgorithms& algorithms = cluster_.algorithms(kind, groups);
  for (const network::Transfer& transfer : algorithms.transfers()) {
    const int pattern = add_pattern(transfer, first_worker);
    graph_.patterns[pattern].collective = kind;
  }
  collectives_.resize(first + 1);
  // Attention's exchanges have a communicator of their own, even where the same GPUs reduce gradients.
  const std::pair communicator(groups, is_exchange(kind));
  collectives_[first] = {&algorithms, &last_of_group_.try_emplace(communicator, no_task).first->second};
  return first;
}

std::vector<int> GraphBuilder::patterns_of(std::span<const int> collectives) const {
  std::vector<int> patterns;
  for (int first : collectives) {
    for (int i = 0; first >= 0 && i < std::ssize(collectives_[first].algorithms->transfers()); ++i)
      patterns.push_back(first + i);
  }
  return patterns;
}

std::pair<int, network::Choice> GraphBuilder::choose(int collective, double bytes) const {
  const network::CollectiveAlgorithms& algorithms = *collectives_[collective].algorithms;
  const network::Choice choice = algorithms.choose(bytes);
  return {collective + static_cast<int>(choice.transfer - algorithms.transfers().data()), choice};
}

int GraphBuilder::add_pattern(const network::Transfer& transfer, int from_worker, int to_worker) {
  graph_.patterns.push_back({.first_flow = static_cast<int>(graph_.flows.size()),
                             .flow_count = static_cast<int>(transfer.flows.size()),
                             .from_worker = from_worker,
                             .to_worker = to_worker,
                             .steps = transfer.steps,
                             .latency = transfer.latency,
                             .seconds_per_byte = transfer.seconds_per_byte,
                             .slowest_link = transfer.slowest_link,
                             .disjoint = transfer.disjoint,
                             .algorithm = transfer.algorithm,
                             .in_step = transfer.in_step});
  graph_.flows.insert(graph_.flows.end(), transfer.flows.begin(), transfer.flows.end());
  return static_cast<int>(graph_.patterns.size()) - 1;
}

TaskId GraphBuilder::collective(int pattern, const Label& label, double bytes) {
  const auto [chosen, choice] = choose(pattern, bytes);
  const TaskId task = add_transfer(TaskKind::collective, chosen, label, bytes, choice.overhead);
  after(std::exchange(*collectives_[pattern].last, task), task);
  return task;
}

double GraphBuilder::fold_collective(int pattern, double bytes) {
  const auto [chosen, choice] = choose(pattern, bytes);
  graph_.patterns[chosen].folded_bytes += bytes;
  return choice.seconds();
}

double GraphBuilder::seconds_alone(TaskId transfer) const {
  const Task& task = graph_.tasks[transfer];
  return to_seconds(task.delay) + task.bytes * graph_.patterns[task.owner].seconds_per_byte;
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

void GraphBuilder::hold_on_host(int worker, double bytes, Moment from, Moment until) {
  if (bytes > 0) graph_.host_buffers.push_back({worker, from, until, bytes});
}

void GraphBuilder::set_twins(Twins twins) {
  twin_counts_.assign(twins.workers.size(), 0);
  for (const int first : twins.workers) ++twin_counts_[first];
  graph_.twins = std::move(twins);
}

TaskGraph GraphBuilder::finish() && {
  for (int pattern = 0; pattern < std::ssize(graph_.patterns); ++pattern)
    graph_.patterns[pattern].folded_bytes = graph_.patterns[graph_.twins.pattern(pattern)].folded_bytes;
  set_dependencies(graph_, edges_);
  return std::move(graph_);
}

}  // namespace bubblesim::graph
