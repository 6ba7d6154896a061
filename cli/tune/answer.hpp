#pragma once

#include <optional>
#include <vector>

#include "cli/inputs/resources.hpp"
#include "cli/results/result.hpp"
#include "planners/search/search.hpp"

namespace bubblesim {

struct Tuning {
  std::vector<Result> results;  ///< Best first, and never empty (docs/tuning.md).
  SearchCounts counts;
  bool asked_paper = false;            ///< `pulse` was named.
  std::optional<Result> paper_choice;  ///< What its paper's formulas choose, simulated.
  std::string error;                   ///< As in SearchOutcome.
  bool unproved_ranks = false;         ///< A pruned plan may belong among the rows after the best.
};

/// Prints nothing but its progress, and writes no file. Throws InputError for bad input.
Tuning answer_tuning(const Options& options, Resources& resources);

/// The first of those results, with the counts as its `search`. It is quicker, since no other plan is ranked.
Result best_tuned(const Options& options, Resources& resources);

/// `results_document`, with `search` and `paper_choice`.
Json tuning_document(const Tuning& tuning);

}  // namespace bubblesim
