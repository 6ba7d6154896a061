#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>

#include "sim/graph/graph_builder.hpp"
#include "sim/simulate.hpp"
#include "tests/support/examples.hpp"

namespace bubblesim {
namespace {

/// Each node has one more GPU than this, from which the competing traffic comes.
constexpr int members_per_node = 4;

struct TreeCase {
  std::vector<std::vector<int>> parents;  ///< Per tree and node; -1 for the root. As in NCCL's trees.cc.
  double bytes = 0;
  int busy_node = 0;  ///< Sends the competing message.
  double competing_bytes = 0;

  int nodes() const { return static_cast<int>(parents.front().size()); }
};

int member_gpu(int node, int rank) { return node * (members_per_node + 1) + rank; }

/// One chunk's sums go up to the root, which sends the result down. Returns the last messages.
std::vector<TaskId> add_chunk(graph::GraphBuilder& builder, const std::vector<int>& node_parents, double bytes) {
  std::map<int, std::vector<int>> children;
  int root = 0;
  for (int node = 0; node < std::ssize(node_parents); ++node) {
    if (node_parents[node] < 0) root = member_gpu(node, 0);
    if (node_parents[node] >= 0) children[member_gpu(node_parents[node], 0)].push_back(member_gpu(node, 0));
    for (int rank = 1; rank < members_per_node; ++rank)
      children[member_gpu(node, rank - 1)].push_back(member_gpu(node, rank));
  }
  const auto send = [&](int from, int to, const std::vector<TaskId>& inputs) {
    const TaskId message = builder.message(from, to, {}, {bytes});
    for (TaskId input : inputs) builder.after(input, message);
    return message;
  };
  const std::function<std::vector<TaskId>(int)> sums_at = [&](int gpu) {
    std::vector<TaskId> sums;
    for (int child : children[gpu]) sums.push_back(send(child, gpu, sums_at(child)));
    return sums;
  };
  std::vector<TaskId> results;
  const std::function<void(int, const std::vector<TaskId>&)> pass_down = [&](int gpu,
                                                                             const std::vector<TaskId>& inputs) {
    for (int child : children[gpu]) pass_down(child, {results.emplace_back(send(gpu, child, inputs))});
  };
  pass_down(root, sums_at(root));
  return results;
}

enum class TreeAs { collective, messages };

/// The seconds from the all-reduce's first byte, when the competing message starts too, to its end.
double contended_tree(TreeAs form, const TreeCase& tree) {
  Platform platform = testing::shared_nic(
      {.nodes = tree.nodes(), .gpus_per_node = members_per_node + 1, .nic_rate = 1e9, .inner_rate = 1e11});
  platform.collectives = CollectiveModel::nccl;
  Engine engine(platform);
  std::vector<Worker> workers(platform.gpus.size());
  for (int gpu = 0; gpu < platform.gpu_count(); ++gpu) workers[gpu].first_gpu = gpu;
  graph::GraphBuilder builder(engine, workers);

  std::vector<TaskId> ends;
  double overhead = 0;
  if (form == TreeAs::collective) {
    std::vector<int> members(static_cast<std::size_t>(tree.nodes()) * members_per_node);
    for (int i = 0; i < std::ssize(members); ++i) members[i] = member_gpu(i / members_per_node, i % members_per_node);
    ends = {builder.collective(builder.pattern_across(Collective::all_reduce, members), {}, tree.bytes)};
    const Task& task = builder.graph().tasks[ends.front()];
    EXPECT_EQ(builder.graph().patterns[task.owner].algorithm, Algorithm::tree);
    overhead = to_seconds(task.delay);
  } else {
    constexpr int chunks = 50;
    for (int chunk = 0; chunk < 2 * chunks; ++chunk)
      std::ranges::copy(add_chunk(builder, tree.parents[chunk % 2], tree.bytes / 2 / chunks), std::back_inserter(ends));
  }
  const int sender = member_gpu(tree.busy_node, members_per_node);
  builder.after(builder.compute(sender, {}, overhead),
                builder.message(sender, member_gpu(0, members_per_node), {}, {tree.competing_bytes}));
  const Timeline timeline = engine.run(std::move(builder).finish());
  Nanoseconds end = 0;
  for (TaskId task : ends) end = std::max(end, timeline.spans[task].end);
  return to_seconds(end) - overhead;
}

TEST(Tree, EqualsAChunkByChunkTreeOnTwoNodesUnderCompetingTraffic) {
  // None, some, and for all of the time.
  for (const auto& [competing_bytes, seconds] : {std::pair{0.0, 0.4}, {1e8, 0.5}, {2e9, 0.8}}) {
    const TreeCase tree{
        .parents = {{-1, 0}, {1, -1}}, .bytes = 4e8, .busy_node = 1, .competing_bytes = competing_bytes};
    EXPECT_NEAR(contended_tree(TreeAs::collective, tree), seconds, 1e-6);
    EXPECT_NEAR(contended_tree(TreeAs::messages, tree), seconds, 0.02 * seconds);
  }
}

TEST(Tree, WaitsForItsChainsWhenOtherTrafficLeavesThemTheSlowest) {
  Platform platform = testing::shared_nic({.nodes = 2, .gpus_per_node = 5, .nic_rate = 1e10, .inner_rate = 1e9});
  platform.collectives = CollectiveModel::nccl;
  Engine engine(platform);
  std::vector<Worker> workers(10);
  for (int gpu = 0; gpu < 10; ++gpu) workers[gpu].first_gpu = gpu;
  graph::GraphBuilder builder(engine, workers);
  const TaskId tree =
      builder.collective(builder.pattern_across(Collective::all_reduce, {0, 1, 2, 3, 5, 6, 7, 8}), {}, 100);
  builder.message(4, 9, {}, {1e9});
  const TaskGraph graph = std::move(builder).finish();
  ASSERT_EQ(graph.patterns[graph.tasks[tree].owner].algorithm, Algorithm::tree);
  const Timeline::Span span = engine.run(graph).spans[tree];
  // Each GPU heads one of four chains, so its port carries 1.5 tensors along them and a quarter to the other node.
  EXPECT_EQ(span.end - span.first_byte, 175);
}

TEST(Tree, StaysCloseToAChunkByChunkTreeOnFourNodesUnderCompetingTraffic) {
  for (double competing_bytes : {0.0, 1e4, 4e4}) {
    const TreeCase tree{
        .parents = {{-1, 2, 0, 2}, {1, 3, 1, -1}}, .bytes = 1e5, .busy_node = 2, .competing_bytes = competing_bytes};
    const double seconds = (2 * tree.bytes + competing_bytes) / 1e9;
    EXPECT_NEAR(contended_tree(TreeAs::collective, tree), seconds, 0.01 * seconds);
    EXPECT_NEAR(contended_tree(TreeAs::messages, tree), seconds, 0.05 * seconds);
  }
}

}  // namespace
}  // namespace bubblesim
