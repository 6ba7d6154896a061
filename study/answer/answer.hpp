#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "study/request/resources.hpp"
#include "study/result/result.hpp"

/// From requests to results. Nothing here prints or writes a file, and bad input throws InputError.
namespace bubblesim::answer {

/// A result for the saved plan or the schedule that the request names, and one for each strategy that it names, or
/// else for each of the list `fallback`.
std::vector<Result> answer_training(Request request, Resources& resources, const std::string& fallback);

/// As `answer_training`, for 1F1B if the request names nothing to run.
std::vector<Result> answer_run(const Request& request, Resources& resources);

/// A result for each strategy that the request names, or else for all (docs/inference.md).
std::vector<Result> answer_inference(const Request& request, Resources& resources);

/// A way to make a plan fit that does not.
struct Remedy {
  std::string flags;  ///< To give, in place of any values that the command has for them.
  bool changes_arithmetic = false;
  double slowdown = 0;  ///< The share by which the iteration is longer than it would be with memory to spare.
  Result result;
};

struct Tuning {
  std::vector<Result> results;  ///< Best first, and never empty (docs/tuning.md).
  tune::SearchCounts counts;
  bool asked_paper = false;            ///< `pulse` was named.
  std::optional<Result> paper_choice;  ///< What its paper's formulas choose, simulated.
  std::string error;                   ///< As in SearchOutcome.
  bool unproved_ranks = false;         ///< A pruned plan may belong among the rows after the best.
  std::vector<Remedy> remedies;        ///< If nothing fits.
  std::vector<Result> better_batches;  ///< The winners at nearby batches, where they are clearly faster per sample, or
                                       ///< as fast without a pipeline.
  bool interrupted = false;
};

/// On `jobs` threads.
Tuning answer_tuning(const Request& asked, Resources& resources, int jobs = 1, const tune::Watcher& watcher = {});

/// The first of those results, with the counts as its `search`. It is quicker, since no other plan is ranked.
Result best_tuned(const Request& asked, Resources& resources);

}  // namespace bubblesim::answer
