#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "planners/tune/contest.hpp"

namespace bubblesim::tune {

constexpr double runner_up_margin = 0.1;

struct Progress {
  int settled = 0, total = 0;  ///< Candidates.
  double best_seconds = HUGE_VAL;
};

/// Is told of the progress before each slow step, and returns false to end the search with what it has.
using Watcher = std::function<bool(const Progress&)>;

struct SearchRequest {
  int top = 1;  ///< How many shapes to rank by proof.
  /// Fill the ranking up to this many with shapes that were simulated anyway and are within `runner_up_margin` of the
  /// best. A pruned plan may be faster than these.
  int runners_up = 0;
  bool baselines = true;      ///< Also find the best of each family that is not pipelined, wherever it ranks.
  bool exhaustive = false;    ///< Use no bounds. The ranking is the same, runners-up aside.
  std::optional<int> budget;  ///< How many budgeted candidates to plan.
  ContestRules rules;         ///< With finite `most_seconds`, no near misses are sought.
  int jobs = 1;               ///< Threads. They change nothing in the outcome.
  Watcher watcher;
};

struct SearchOutcome {
  /// The winner of the Contest of all. Then, fastest first: those of `top` − 1 further contests without the shapes
  /// that have won, runners-up, the baselines, and with runners-up a rival to `adaptive` recomputation. Near misses
  /// follow, closest first: one for each baseline that never fits, and if nothing fits, the closest. They are sought
  /// only among a few frugal candidates.
  std::vector<Evaluation> ranking;
  SearchCounts counts;
  std::map<int, std::string> refusals;  ///< As in the Evaluator.
  std::string error;                    ///< Likewise.
  bool interrupted = false;             ///< The watcher ended it, so nothing is proved.
};

/// Branch and bound over `list_candidates`. One that is not budgeted is dropped only if a bound proves that it does not
/// fit, or that it would not be among the results. Budgeted ones then try to beat the winner.
/// The outcome does not depend on the machine.
SearchOutcome search_candidates(const std::vector<Candidate>& candidates, const SearchRequest& request);

}  // namespace bubblesim::tune
