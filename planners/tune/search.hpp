#pragma once

#include <string>
#include <vector>

#include "planners/tune/evaluator.hpp"

namespace bubblesim::tune {

constexpr double runner_up_margin = 0.1;

struct SearchRequest {
  int top = 1;  ///< How many shapes to rank by proof.
  /// Fill the ranking up to this many with shapes that were simulated anyway and are within `runner_up_margin` of the
  /// best. A pruned plan may be faster than these.
  int runners_up = 0;
  bool baselines = true;    ///< Also find the best of each space that is not pipelined, wherever it ranks.
  bool exhaustive = false;  ///< Use no bounds. The ranking are the same, runners-up aside.
  int budget = 4;           ///< How many budgeted candidates to plan.
  Evaluator::Watcher watcher;
};

struct SearchOutcome {
  /// Fastest first: the best plan of each of the `top` best shapes, runners-up, the baselines, and a budgeted plan if
  /// it beats all. Near misses follow, closest first: one for each baseline that never fits, and if nothing fits, the
  /// closest. They are sought only among a few frugal candidates.
  std::vector<Evaluation> ranking;
  SearchCounts counts;
  std::vector<std::string> refusals;  ///< As in the Evaluator.
  std::string error;                  ///< Likewise.
};

/// Branch and bound over `list_candidates`. One that is not budgeted is dropped only if a bound proves that it does not
/// fit, or that it would not be among the results. Budgeted ones then try to beat the best, the likeliest first.
/// The outcome does not depend on the machine.
SearchOutcome search_candidates(const std::vector<Candidate>& candidates, const SearchRequest& request);

}  // namespace bubblesim::tune
