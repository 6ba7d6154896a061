#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "planners/strategies.hpp"

/// Which jobs a search considers. Nothing here plans or simulates.
namespace bubblesim::tune {

/// With fewer, a GPU does better with a sample of its own.
constexpr int least_tokens_per_gpu = 2048;

/// A strategy to be tuned, and what the user fixed for it. The engine and the workloads must outlive its candidates.
struct SearchSpace {
  const Strategy* strategy = nullptr;
  Engine* engine = nullptr;
  std::function<const Outcome<Workload>&(int tp)> workload;
  Settings settings;  ///< Its degrees, batch and layout are not read. Recomputation is searched if it is empty.
  std::optional<int> pp, dp, tp, cp, ring, microbatch_size, microbatches;
  std::optional<Layout> layout;
  /// The user asked for it. A pipeline then also runs at pp 1, unless data parallelism stands for that, and data
  /// parallelism on the GPUs of a fixed pp.
  bool named = false;
};

struct Candidate {
  int space = 0;
  int shape = 0;  ///< Shared by the candidates of one space with the same pp, dp, tp and cp. Counts up from 0.
  const Strategy* strategy = nullptr;
  bool budgeted = false;  ///< Its strategy is expensive and was not asked for, so only a few such are tried.
  Job job;                ///< With `settings_for` the strategy.
};

/// Every strategy at every
///  - number of GPUs: all, and those of 1, 2, 4, … nodes;
///  - tp that divides a node's GPUs and that the workload can be split by;
///  - cp that divides the GPUs that are left, if it leaves each `least_tokens_per_gpu`, or if the batch is too small
///    to give each a sample; with the shortest ring that the heads allow, the shortest that keeps Ulysses inside a
///    node, and a ring alone;
///  - pp that divides the GPUs that are left, with the largest dp that they hold and that divides the batch;
///  - microbatch size that divides a replica's batch;
///  - layout, recomputation and shard group, where they can differ.
/// Simpler ones come first: the order settles exact ties.
std::vector<Candidate> list_candidates(const std::vector<SearchSpace>& spaces, int global_batch);

}  // namespace bubblesim::tune
