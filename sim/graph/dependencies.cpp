#include "sim/graph/dependencies.hpp"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>

namespace bubblesim::graph {

void set_dependencies(TaskGraph& graph, const std::vector<std::pair<TaskId, TaskId>>& edges) {
  using Dag = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                 boost::no_property, TaskId, int>;
  const Dag dag(boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(), graph.task_count());
  graph.first_successor.reserve(graph.tasks.size() + 1);
  graph.successors.reserve(edges.size());
  graph.first_successor.push_back(0);
  for (TaskId task = 0; task < graph.task_count(); ++task) {
    const auto [first, last] = boost::adjacent_vertices(task, dag);
    graph.successors.insert(graph.successors.end(), first, last);
    graph.first_successor.push_back(static_cast<int>(graph.successors.size()));
  }

  // Breadth first, so that replicas, whose tasks lie side by side, are visited together (docs/speed.md).
  std::vector<int> waiting(graph.tasks.size());
  for (TaskId next : graph.successors) ++waiting[next];
  graph.order.reserve(graph.tasks.size());
  for (TaskId task = 0; task < graph.task_count(); ++task) {
    if (waiting[task] == 0) graph.order.push_back(task);
  }
  for (std::size_t done = 0; done < graph.order.size(); ++done) {
    for (TaskId next : graph.successors_of(graph.order[done])) {
      if (--waiting[next] == 0) graph.order.push_back(next);
    }
  }
  invariant(graph.order.size() == graph.tasks.size(), "the task graph has a cycle");
}

std::vector<Nanoseconds> earliest_ends(const TaskGraph& graph, NetworkModel network) {
  std::vector<Nanoseconds> times(graph.tasks.size());  // A task's start, until its turn comes.
  for (TaskId id : graph.order) {
    const Task& task = graph.tasks[id];
    Nanoseconds& end = times[id];
    if (task.kind == TaskKind::compute) {
      end += task.delay - (network == NetworkModel::free ? task.stall : 0);
    } else if (network == NetworkModel::uncontended) {
      end += task.delay + to_nanoseconds(task.bytes * graph.patterns[task.owner].seconds_per_byte);
    }
    check_duration(to_seconds(end));
    for (TaskId next : graph.successors_of(id)) times[next] = std::max(times[next], end);
  }
  return times;
}

Nanoseconds longest_path(const TaskGraph& graph, NetworkModel network) {
  return graph.tasks.empty() ? 0 : std::ranges::max(earliest_ends(graph, network));
}

}  // namespace bubblesim::graph
