// The graph algorithms that are our own, each beside Boost.Graph's on the same input.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dag_shortest_paths.hpp>
#include <boost/graph/dijkstra_shortest_paths.hpp>
#include <boost/graph/topological_sort.hpp>
#include <boost/range/iterator_range.hpp>
#include <numeric>

#include "sim/graph/dependencies.hpp"
#include "sim/plan/check.hpp"
#include "sim/platform/topology.hpp"
#include "sim/simulate.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/plans.hpp"

namespace bubblesim {
namespace {

using Arcs = std::vector<std::pair<int, int>>;
using Sparse = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, std::int64_t,
                                                  boost::no_property, int, int>;

Sparse sparse_of(const Arcs& arcs, int vertices) {
  return {boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(), vertices};
}

std::vector<int> boost_order(const Sparse& graph) {
  std::vector<int> order(boost::num_vertices(graph));
  boost::topological_sort(graph, order.rbegin());
  return order;
}

constexpr int stages = 16, replicas = 64, microbatches = 64;

Plan gpipe_plan() {
  std::vector<int> devices(stages);
  std::iota(devices.begin(), devices.end(), 0);
  Plan plan = testing::plan_of(testing::all_forwards_first(devices, microbatches), /*layers=*/stages);
  plan.dp = replicas;
  return plan;
}

const TaskGraph& gpipe_graph() {
  static const TaskGraph graph = [] {
    Engine engine(testing::switched(stages * replicas));
    return simulate(gpipe_plan(), testing::chain(std::vector(stages, 0.01), /*output_bytes=*/1e6), engine).graph;
  }();
  return graph;
}

Arcs arcs_of(const TaskGraph& graph) {
  Arcs arcs;
  for (TaskId task = 0; task < graph.task_count(); ++task) {
    for (TaskId next : graph.successors_of(task)) arcs.emplace_back(task, next);
  }
  return arcs;
}

// An order is timed with one pass in that order, of which a simulation makes several.
void order_ours(benchmark::State& state) {
  TaskGraph graph = gpipe_graph();
  const Arcs arcs = arcs_of(graph);
  for ([[maybe_unused]] auto round : state) {
    graph.first_successor = graph.successors = graph.order = {};
    graph::set_dependencies(graph, arcs);
    benchmark::DoNotOptimize(graph::longest_path(graph, graph::NetworkModel::free));
  }
}

void order_boost(benchmark::State& state) {
  TaskGraph graph = gpipe_graph();
  const Arcs arcs = arcs_of(graph);
  for ([[maybe_unused]] auto round : state) {
    graph.order = boost_order(sparse_of(arcs, graph.task_count()));
    benchmark::DoNotOptimize(graph::longest_path(graph, graph::NetworkModel::free));
  }
}

void longest_path_ours(benchmark::State& state) {
  const TaskGraph& graph = gpipe_graph();
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(graph::longest_path(graph, graph::NetworkModel::free));
}

/// The shortest path by negated times, from one more vertex that leads to every task without a predecessor.
void longest_path_boost(benchmark::State& state) {
  const TaskGraph& graph = gpipe_graph();
  const int start = graph.task_count();
  Arcs arcs = arcs_of(graph);
  std::vector<bool> waits(start);
  for (TaskId next : graph.successors) waits[next] = true;
  for (TaskId task = 0; task < start; ++task) {
    if (!waits[task]) arcs.emplace_back(start, task);
  }
  Sparse dag = sparse_of(arcs, start + 1);
  for (const auto arc : boost::make_iterator_range(boost::edges(dag)))
    dag[arc] = -graph.tasks[boost::target(arc, dag)].delay;
  for ([[maybe_unused]] auto round : state) {
    std::vector<Nanoseconds> ends(start + 1);
    boost::dag_shortest_paths(dag, start,
                              boost::weight_map(boost::get(boost::edge_bundle, dag)).distance_map(ends.data()));
    benchmark::DoNotOptimize(std::ranges::min(ends));
  }
}

/// All of `check_orders`, of which the search for a deadlock is a part.
void deadlock_ours(benchmark::State& state) {
  const Plan plan = gpipe_plan();
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(check_orders(plan));
}

void deadlock_boost(benchmark::State& state) {
  const Plan plan = gpipe_plan();
  // A microbatch's passes are numbered in the order that they need each other.
  const auto pass_of = [](const Action& action) {
    return action.kind == ActionKind::forward ? action.stage : 2 * stages - 1 - action.stage;
  };
  for ([[maybe_unused]] auto round : state) {
    Arcs arcs;
    for (const std::vector<Action>& order : plan.orders) {
      int before = -1;
      for (const Action& action : order) {
        const int vertex = 2 * stages * action.microbatch + pass_of(action);
        if (before >= 0) arcs.emplace_back(before, vertex);
        if (pass_of(action) > 0) arcs.emplace_back(vertex - 1, vertex);
        before = vertex;
      }
    }
    benchmark::DoNotOptimize(boost_order(sparse_of(arcs, 2 * stages * microbatches)));
  }
}

constexpr int star_gpus = 1024;

Platform routed_star() {
  std::string xml = R"(<platform><zone id="star" routing="Dijkstra"><prop id="memory" value="1GB"/><router id="hub"/>)";
  for (int gpu = 0; gpu < star_gpus; ++gpu) {
    xml += fmt::format(R"(<host id="g{0}" speed="1Tf"/><link id="l{0}" bandwidth="1GBps"/>)"
                       R"(<route src="g{0}" dst="hub"><link_ctn id="l{0}"/></route>)",
                       gpu);
  }
  return parse_platform(xml + "</zone></platform>", "star.xml");
}

void route_ours(benchmark::State& state) {
  const Platform platform = routed_star();
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(platform::has_route(*platform.topology, 0, star_gpus / 2));
}

/// Stops as soon as it sees the goal, as ours does.
struct StopAt : boost::default_dijkstra_visitor {
  struct Found {};
  int goal = 0;
  void discover_vertex(int vertex, const Sparse&) const {
    if (vertex == goal) throw Found{};
  }
};

void route_boost(benchmark::State& state) {
  const Platform platform = routed_star();
  const Topology& topology = *platform.topology;
  const int points = static_cast<int>(topology.points.size());
  Arcs arcs;
  for (int from = 0; from < points; ++from) {
    for (const auto& [to, hop] : topology.points[from].hops) arcs.emplace_back(from, to);
  }
  const Sparse graph = sparse_of(arcs, points);
  for ([[maybe_unused]] auto round : state) {
    std::vector<int> previous(points);
    try {
      boost::dijkstra_shortest_paths(graph, topology.hosts[0],
                                     boost::weight_map(boost::static_property_map<int>(1))
                                         .predecessor_map(previous.data())
                                         .visitor(StopAt{.goal = topology.hosts[star_gpus / 2]}));
    } catch (const StopAt::Found&) {
      benchmark::DoNotOptimize(previous.data());
    }
  }
}

BENCHMARK(order_ours)->Unit(benchmark::kMillisecond);
BENCHMARK(order_boost)->Unit(benchmark::kMillisecond);
BENCHMARK(longest_path_ours)->Unit(benchmark::kMillisecond);
BENCHMARK(longest_path_boost)->Unit(benchmark::kMillisecond);
BENCHMARK(deadlock_ours)->Unit(benchmark::kMicrosecond);
BENCHMARK(deadlock_boost)->Unit(benchmark::kMicrosecond);
BENCHMARK(route_ours)->Unit(benchmark::kMicrosecond);
BENCHMARK(route_boost)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace bubblesim
