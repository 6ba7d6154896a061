#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <map>

#include "sim/graph/dependencies.hpp"
#include "sim/simulate.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/plans.hpp"

namespace bubblesim {
namespace {

/// A plain fluid simulation of a task graph that shares no code with the engine: at every event it shares the links
/// afresh by progressive filling. Collectives must be small enough to run in one round.
class FluidReplay {
 public:
  FluidReplay(const TaskGraph& graph, Network& network)
      : ends(graph.tasks.size(), -1), graph_(graph), network_(network), waiting_(graph.tasks.size()) {
    for (TaskId next : graph.successors) ++waiting_[next];
    for (TaskId task = 0; task < graph.task_count(); ++task) {
      if (waiting_[task] == 0) begin(task);
    }
    while (!timers_.empty() || !streams_.empty()) advance();
  }

  std::vector<double> ends;

 private:
  struct Stream {
    TaskId task;
    const Route* route;
    double left, rate;
  };

  void begin(TaskId task) { timers_.emplace(now_ + to_seconds(graph_.tasks[task].delay), task); }

  void finish(TaskId task) {
    ends[task] = now_;
    for (TaskId next : graph_.successors_of(task)) {
      if (--waiting_[next] == 0) begin(next);
    }
  }

  void flow(TaskId task) {
    for (const Flow& part : graph_.flows_of(graph_.patterns[graph_.tasks[task].owner])) {
      streams_.push_back({task, &network_.route(part.from, part.to), graph_.tasks[task].bytes * part.share, 0});
    }
  }

  void share() {
    std::vector<double> room;
    for (const Link& link : network_.links()) room.push_back(link.rate);
    std::list<Stream*> rising;
    for (Stream& stream : streams_) {
      stream.rate = 0;
      rising.push_back(&stream);
    }
    while (!rising.empty()) {
      std::map<int, int> users;
      for (const Stream* stream : rising) {
        for (int link : stream->route->links) ++users[link];
      }
      double rise = HUGE_VAL;
      for (const auto& [link, count] : users) rise = std::min(rise, room[link] / count);
      for (const auto& [link, count] : users) room[link] -= rise * count;
      rising.remove_if([&](Stream* stream) {
        stream->rate += rise;
        return std::any_of(stream->route->links.begin(), stream->route->links.end(),
                           [&](int link) { return room[link] < 1e-3; });
      });
    }
  }

  void advance() {
    share();
    double step = timers_.empty() ? HUGE_VAL : timers_.begin()->first - now_;
    for (const Stream& stream : streams_) step = std::min(step, stream.left / stream.rate);
    now_ += step;
    for (Stream& stream : streams_) stream.left -= step * stream.rate;
    std::erase_if(streams_, [](const Stream& stream) { return stream.left < 1e-3; });
    for (auto& [pattern, queue] : queues_) {
      if (queue.empty()) continue;
      const TaskId front = queue.front();
      if (std::any_of(streams_.begin(), streams_.end(), [&](const Stream& stream) { return stream.task == front; }))
        continue;
      finish(front);
      queue.pop_front();
      if (!queue.empty()) flow(queue.front());
    }
    if (timers_.empty() || timers_.begin()->first > now_ + 1e-13) return;
    const TaskId task = timers_.extract(timers_.begin()).mapped();
    if (graph_.tasks[task].kind == TaskKind::compute) return finish(task);
    std::list<TaskId>& queue = queues_[graph_.tasks[task].owner];
    queue.push_back(task);
    if (queue.size() == 1) flow(task);
  }

  const TaskGraph& graph_;
  Network& network_;
  std::vector<int> waiting_;
  std::multimap<double, TaskId> timers_;
  std::map<int, std::list<TaskId>> queues_;
  std::vector<Stream> streams_;
  double now_ = 0;
};

Plan draw_replicated_plan(const Workload& workload) {
  Plan plan = testing::draw_plan(workload, /*devices=*/testing::draw(2, 4));
  plan.dp = testing::draw(1, 3);
  plan.sharding = testing::draw_from(shardings).value;
  plan.bucket_bytes = 2e6;
  return plan;
}

TEST(Engine, EqualsAnIndependentReplayOnRandomPlans) {
  Engine shared(testing::shared_nic({.nodes = 4, .gpus_per_node = 3, .nic_rate = 0.7e9, .inner_rate = 3.1e9}));
  Engine distant(testing::switched(12, {.rate = 1.3e9, .latency = 0.4e-3}));
  testing::for_all({.cases = 120}, [&] {
    Engine& engine = testing::one_in(2) ? shared : distant;
    const Workload workload = testing::draw_workload(/*layers=*/testing::draw(4, 10));
    const auto [graph, timeline, metrics] = simulate(draw_replicated_plan(workload), workload, engine);
    const FluidReplay replay(graph, engine);
    double worst = 0;
    for (TaskId task = 0; task < graph.task_count(); ++task) {
      worst = std::max(worst, std::abs(replay.ends[task] - to_seconds(timeline.spans[task].end)));
    }
    EXPECT_LT(worst, 1e-6);
    EXPECT_NEAR(to_seconds(engine.run(graph, Shortcuts::off).makespan), metrics.seconds, 1e-6);
    EXPECT_GE(timeline.makespan + graph.task_count(), longest_path(graph, graph::NetworkModel::uncontended));
    EXPECT_NEAR(metrics.compute_seconds + metrics.bubble_seconds + metrics.exposed_seconds, metrics.seconds, 1e-12);
  });
}

TEST(Engine, GivesTheSameTimelineWhateverRanBefore) {
  const Platform platform =
      testing::shared_nic({.nodes = 4, .gpus_per_node = 3, .nic_rate = 0.3e9, .inner_rate = 3.1e9});
  Engine used(platform);
  testing::for_all({.cases = 40}, [&] {
    const Workload workload = testing::draw_workload(/*layers=*/testing::draw(4, 10));
    const Plan plan = draw_replicated_plan(workload);
    Engine fresh(platform);
    const Timeline first = simulate(plan, workload, fresh).timeline;
    const Timeline again = simulate(plan, workload, used).timeline;
    EXPECT_TRUE(first.spans == again.spans);
    EXPECT_EQ(first.link_busy, again.link_busy);
  });
}

}  // namespace
}  // namespace bubblesim
