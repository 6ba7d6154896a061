#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "planners/model/trial.hpp"

/// Which jobs a search considers. Nothing here plans or simulates.
namespace bubblesim::tune {

/// With fewer, a GPU does better with a sample of its own.
constexpr int least_tokens_per_gpu = 2048;

constexpr int most_counted_nodes = 16;

/// A strategy to be tuned, and what the user fixed for it. It, the engine and the workloads must outlive its
/// candidates.
struct SearchSpace {
  const Strategy* strategy = nullptr;
  Engine* engine = nullptr;
  std::function<const Outcome<Workload>&(int tp)> workload;
  Settings settings;  ///< Its degrees, batch and layout are not read. Recomputation, sharding and skips are searched if
                      ///< empty.
  std::optional<int> pp, dp, tp, cp, ring, microbatch_size, microbatches;
  std::optional<Layout> layout;
  /// The user asked for it. A pipeline then also runs at pp 1, unless data parallelism stands for that, and data
  /// parallelism on the GPUs of a fixed pp.
  bool named = false;
  /// Spaces that differ only in the GPUs that they leave out have the same number. It counts up from 0.
  int family = 0;
  /// Tries every number of nodes up to `most_counted_nodes`, since the fewest that meet a deadline may be any number.
  bool counts_nodes = false;
};

/// One job of a space. There may be a million, so it holds only what was chosen.
struct Candidate {
  const SearchSpace* space = nullptr;
  const Workload* workload = nullptr;
  int shape = 0;  ///< Shared by the candidates of one space with the same pp, dp, tp and cp. Counts up from 0.
  int pp = 1, dp = 1, tp = 1, cp = 1, ring = 1, microbatch_size = 1, microbatches = 1;
  std::optional<int> shard_group;
  Layout layout = Layout::dp_inside;
  std::optional<RecomputeRule> recompute;
  std::optional<Sharding> sharding;
  std::optional<SkipRouting> skips;

  const Strategy& strategy() const { return *space->strategy; }
  /// Its strategy is expensive and was not asked for, so only a few such are tried.
  bool budgeted() const { return strategy().expensive && !space->named; }
  bool large() const { return model::is_large_pipeline(pp, cp * tp, microbatches); }
  /// How hard it is to run: its strategy's complexity, and more for each further thing that a trainer must be able to
  /// do.
  int complexity() const;
  /// With `settings_for` the strategy.
  Job job(std::shared_ptr<Memos> memos = {}) const;
};

/// Every strategy at every
///  - number of GPUs: all, and those of 1, 2, 4, … nodes;
///  - tp that divides a node's GPUs and that the workload can be split by;
///  - cp that divides the GPUs that are left, if it leaves each `least_tokens_per_gpu`, or if the batch is too small
///    to give each a sample; with the shortest ring that the heads allow, the shortest that keeps Ulysses inside a
///    node, and a ring alone;
///  - pp that divides the GPUs that are left, with the largest dp that they hold and that divides the batch;
///  - microbatch size that divides a replica's batch;
///  - layout, shard group, sharding of the optimizer, routing of skips and recomputation, where they can differ.
/// The order settles exact ties. Of those with one layout and size, the last needs the least memory.
std::vector<Candidate> list_candidates(const std::vector<SearchSpace>& spaces, int global_batch);

}  // namespace bubblesim::tune
