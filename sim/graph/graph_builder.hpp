#pragma once

#include <map>
#include <vector>

#include "sim/graph/task_graph.hpp"
#include "sim/network/algorithms.hpp"

namespace bubblesim::graph {

/// Throws InputError if a graph of `count` tasks would be over the limit, or too large for this machine's memory. Call
/// it before building a large one.
void check_task_count(double count);

/// The worker's own GPUs, as one group.
network::Groups gpus_inside(const Worker& worker);
/// The first GPUs of the `members` of `workers`, their second GPUs, and so on.
network::Groups gpus_across(const std::vector<Worker>& workers, const std::vector<int>& members);

/// Those of each of `sets`, which have one size.
network::Groups gpus_across_each(const std::vector<Worker>& workers, const std::vector<std::vector<int>>& sets);

/// Makes a TaskGraph, for training and inference alike. Sizes are per GPU of a worker.
class GraphBuilder {
 public:
  GraphBuilder(RoutedPlatform& cluster, std::vector<Worker> workers);

  /// Does not order the task after the worker's earlier ones: say so with `after`.
  TaskId compute(int worker, const Label& label, double seconds, double stall_seconds = 0);

  /// Each GPU of `from` sends `traffic` to its counterpart in `to`. Holds no memory by itself.
  TaskId message(int from, int to, const Label& label, const Traffic& traffic);
  int message_pattern(int from, int to);
  /// From now on, new pairs of workers have one queue for the messages of both directions.
  void share_streams() { shares_streams_ = true; }

  /// Each GPU of the worker copies `bytes` to its host memory, or from there. Copies of one worker and direction take
  /// turns in the order in which they become ready. Holds no memory by itself.
  TaskId host_copy(int worker, HostCopy direction, const Label& label, double bytes);
  int host_pattern(int worker, HostCopy direction);

  // A collective has a pattern per algorithm. It is known by the first, and each size takes the one that NCCL would.
  /// The collective of one worker's own GPUs.
  int pattern_inside(Collective kind, int worker);
  /// The collectives of the `gpus_across` at least two workers, run together.
  int pattern_across(Collective kind, const std::vector<int>& workers);
  /// The same for several sets of workers, which also run together.
  int pattern_across_each(Collective kind, const std::vector<std::vector<int>>& sets);
  /// The same for any groups of GPUs, the first of which lies in `first_worker`.
  int collective_pattern(Collective kind, int first_worker, const network::Groups& groups);
  /// All patterns of these collectives, among which -1 stands for none.
  std::vector<int> patterns_of(std::span<const int> collectives) const;
  /// The pattern that a collective of this size takes, and its cost.
  std::pair<int, network::Choice> choose(int collective, double bytes) const;
  /// Runs after the earlier collectives of the same group. `bytes` is the size of the whole tensor, unsharded.
  TaskId collective(int pattern, const Label& label, double bytes);
  /// Accounts for a collective that has its links to itself without making it a task. Returns its seconds, which
  /// belong in the stall of a compute task. Its patterns must be `disjoint` or `in_step`.
  double fold_collective(int pattern, double bytes);

  /// What a message or a collective takes with its links to itself.
  double seconds_alone(TaskId transfer) const;

  /// `later` starts when `earlier` has ended. Does nothing if either is `no_task`.
  void after(TaskId earlier, TaskId later);

  void hold(int worker, MemoryUse use, double bytes, Moment from, Moment until);
  void hold_throughout(int worker, MemoryUse use, double bytes);
  /// In the host memory of each GPU of the worker. Moments without a task mean from the start, and until the end.
  void hold_on_host(int worker, double bytes, Moment from, Moment until);

  /// Call it once all patterns exist, and before any task does. Only the first of twins may then get tasks.
  void set_twins(Twins twins);
  void reserve(std::size_t tasks);
  /// What has been added so far, without its dependencies.
  const TaskGraph& graph() const { return graph_; }
  /// A cycle is a broken invariant.
  TaskGraph finish() &&;

 private:
  TaskId add(const Task& task);
  TaskId add_transfer(TaskKind kind, int pattern, const Label& label, double bytes, double delay_seconds);
  int add_pattern(const network::Transfer& transfer, int from_worker, int to_worker = -1);

  RoutedPlatform& cluster_;
  TaskGraph graph_;
  std::vector<std::pair<TaskId, TaskId>> edges_;
  std::vector<int> twin_counts_;                      ///< Per worker, how many it stands for; or empty.
  std::vector<std::map<int, int>> message_patterns_;  ///< By sender, then receiver.
  bool shares_streams_ = false;
  std::map<std::pair<int, HostCopy>, int> host_patterns_;
  std::map<std::pair<network::Groups, Collective>, int> collective_patterns_;
  std::map<std::pair<network::Groups, bool>, TaskId> last_of_group_;
  struct KnownCollective {
    const network::CollectiveAlgorithms* algorithms = nullptr;
    TaskId* last = nullptr;  ///< Points into `last_of_group_`.
  };
  std::vector<KnownCollective> collectives_;  ///< By first pattern.
};

}  // namespace bubblesim::graph
