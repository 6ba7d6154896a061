#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "sim/simulate.hpp"
#include "tests/support/plans.hpp"

namespace bubblesim {
namespace {

constexpr double private_rate = 1e9;
constexpr double private_latency = 3e-4;

Platform private_links(int gpus) {
  std::string hosts;
  std::string links;
  std::string routes;
  for (int a = 0; a < gpus; ++a) {
    hosts += fmt::format(R"(<host id="g{}" speed="1Tf"><prop id="memory" value="1TB"/></host>)", a);
    for (int b = 0; b < a; ++b) {
      links += fmt::format(R"(<link id="l{}-{}" bandwidth="{}" latency="{}" sharing_policy="SPLITDUPLEX"/>)", a, b,
                           private_rate, private_latency);
      routes += fmt::format(R"(<route src="g{0}" dst="g{1}"><link_ctn id="l{0}-{1}" direction="UP"/></route>)", a, b);
    }
  }
  return parse_platform(
      R"(<platform version="4.1"><zone id="z" routing="Full">)" + hosts + links + routes + "</zone></platform>",
      "mesh.xml");
}

/// The rules of docs/simulation.md applied straight to a plan, for GPUs with a link per pair and no parameters.
class RuleBook {
 public:
  RuleBook(const Plan& plan, const Workload& workload) : plan_(plan), workload_(workload) {
    for (int s = 0; s + 1 < plan.stage_count(); ++s)
      add_hop(s, s + 1, workload.layers[plan.stages[s].last_layer].output_bytes, true);
    for (const Edge& edge : workload.edges) add_edge(edge);
  }

  double makespan() {
    std::vector<std::size_t> next(plan_.pp());
    std::vector<double> free_at(plan_.pp());
    for (bool moved = true; moved;) {
      moved = false;
      for (int d = 0; d < plan_.pp(); ++d) {
        for (; next[d] < plan_.orders[d].size() && run(plan_.orders[d][next[d]], free_at[d]); ++next[d]) moved = true;
      }
    }
    return *std::max_element(free_at.begin(), free_at.end());
  }

  double bytes_sent = 0;

 private:
  struct Hop {
    int from, to;
    bool backward;
    double bytes;
  };

  int device(int stage) const { return plan_.stages[stage].device; }

  void add_hop(int from, int to, double bytes, bool gradient) {
    if (device(from) == device(to)) return;
    hops_.push_back({from, to, false, bytes * plan_.microbatch_size});
    if (gradient) hops_.push_back({to, from, true, bytes * plan_.microbatch_size});
  }

  void add_edge(const Edge& edge) {
    const int from = plan_.stage_of(edge.from);
    const int last = plan_.stage_of(edge.to.back());
    if (plan_.skips == SkipRouting::direct && edge.kind != EdgeKind::residual) {
      const int first = plan_.stage_of(edge.to.front());
      add_hop(from, first, edge.bytes, edge.gradient);
      if (device(first) != device(last)) add_hop(from, last, edge.bytes, edge.gradient);
    } else if (edge.kind != EdgeKind::skip || plan_.skips == SkipRouting::stack || device(from) != device(last)) {
      for (int s = from; s < last; ++s) add_hop(s, s + 1, edge.bytes, edge.gradient);
    }
  }

  double duration(const Action& action) const {
    double seconds = 0;
    for (int l = plan_.stages[action.stage].first_layer; l <= plan_.stages[action.stage].last_layer; ++l) {
      const Timing& timing = workload_.layers[l].timings[0];
      seconds += timing.forward * (action.kind == ActionKind::backward ? 2 : 1);
      if (action.kind == ActionKind::input_grad) seconds += timing.splitting;
    }
    return seconds * plan_.microbatch_size;
  }

  bool run(const Action& action, double& clock) {
    const bool backward = action.kind != ActionKind::forward;
    const int here = device(action.stage);
    std::map<int, double> outgoing;
    double start = clock;
    for (const Hop& hop : hops_) {
      if (hop.backward != backward || action.kind == ActionKind::weight_grad) continue;
      if (hop.from == action.stage) outgoing[device(hop.to)] += hop.bytes;
      if (hop.to != action.stage) continue;
      const auto arrival = arrivals_.find({hop.from, backward, action.microbatch, here});
      if (arrival == arrivals_.end()) return false;
      start = std::max(start, arrival->second);
    }
    const double end = clock = start + duration(action);
    for (const auto& [there, bytes] : outgoing) {
      double& link_free = links_[{here, there}];
      link_free = std::max(link_free, end + private_latency) + bytes / private_rate;
      arrivals_[{action.stage, backward, action.microbatch, there}] = link_free;
      bytes_sent += bytes;
      if (plan_.transfers == Transfers::blocking) clock = std::max(clock, link_free);
    }
    return true;
  }

  const Plan& plan_;
  const Workload& workload_;
  std::vector<Hop> hops_;
  std::map<std::tuple<int, bool, int, int>, double> arrivals_;
  std::map<std::pair<int, int>, double> links_;
};

bool transfers_overlap_compute(const Simulation& simulation) {
  const auto& [graph, timeline, metrics] = simulation;
  for (TaskId m = 0; m < graph.task_count(); ++m) {
    if (graph.tasks[m].kind != TaskKind::message) continue;
    const Pattern& ends = graph.patterns[graph.tasks[m].owner];
    for (TaskId c = 0; c < graph.task_count(); ++c) {
      const Task& task = graph.tasks[c];
      if (task.kind != TaskKind::compute || (task.owner != ends.from_worker && task.owner != ends.to_worker)) continue;
      if (timeline.spans[c].start < timeline.spans[m].end && timeline.spans[m].start < timeline.spans[c].end)
        return true;
    }
  }
  return false;
}

TEST(Rules, HoldOnRandomPlans) {
  Engine engine(private_links(4));
  testing::for_all({.cases = 300}, [&] {
    Workload workload = testing::draw_workload(/*layers=*/testing::draw(4, 12));
    const double splitting = 1e-4 * testing::draw(0, 2);
    for (Layer& layer : workload.layers) {
      layer.parameters = 0;
      layer.timings[0].splitting = splitting;
    }
    const Plan plan = testing::draw_plan(workload, /*devices=*/testing::draw(1, 4));
    const Simulation simulation = simulate(plan, workload, engine);
    RuleBook rules(plan, workload);
    const double expected = rules.makespan();
    EXPECT_EQ(simulation.metrics.traffic.total(), rules.bytes_sent);
    if (plan.transfers == Transfers::rendezvous) {
      EXPECT_GE(simulation.metrics.seconds, expected - 1e-9);
      EXPECT_FALSE(transfers_overlap_compute(simulation));
    } else {
      EXPECT_NEAR(simulation.metrics.seconds, expected, 1e-9);
    }
  });
}

}  // namespace
}  // namespace bubblesim
