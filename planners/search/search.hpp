#pragma once

#include <string>
#include <vector>

#include "planners/search/space.hpp"

namespace bubblesim {

struct SearchRequest {
  int top = 5;              ///< How many shapes to rank.
  bool baselines = true;    ///< Also find the best of each contender that is not pipelined, wherever it ranks.
  bool exhaustive = false;  ///< Use no bounds. The findings are the same.
};

/// A simulated candidate.
struct Finding {
  int candidate = 0;
  Planned planned;
  double seconds = 0;
  double excess_bytes = 0;  ///< On the tightest GPU; it fits unless this is above zero.

  bool fits() const { return excess_bytes <= 0; }
};

/// What became of the candidates. The four add up to their number.
struct SearchCounts {
  int simulated = 0;
  int pruned_by_time = 0;
  int pruned_by_memory = 0;
  int infeasible = 0;
};

struct SearchOutcome {
  /// The best plan of each of the `top` best shapes, and the baselines, fastest first. Those that do not fit follow,
  /// closest first: one for each baseline that never fits, and if nothing fits, the closest of all.
  std::vector<Finding> findings;
  SearchCounts counts;
  /// Per contender, why the first of its candidates that had no plan had none.
  std::vector<std::string> refusals;
  /// The first InputError that a candidate met, such as a limit or a missing route. It counts as infeasible.
  std::string error;
};

/// Branch and bound over `list_candidates`. A candidate is dropped only if a bound proves that it does not fit, or that
/// it would not be among the findings. Runs in one process, and always in the same order.
SearchOutcome search_candidates(const std::vector<Candidate>& candidates, const SearchRequest& request);

}  // namespace bubblesim
