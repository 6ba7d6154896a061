#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include "planners/tune/evaluator.hpp"

namespace bubblesim::tune {

/// A plan is preferred to a more complex one that is faster by up to this share, which is less than any tie.
constexpr double simplicity_margin = 0.025;

/// Is told before each slow step how many candidates may still need one, and returns false to end the search.
using StepWatcher = std::function<bool(int open)>;

struct ContestRules {
  double most_seconds = HUGE_VAL;  ///< No slower plan is sought.
  /// Unless this is 0, a `large` candidate is judged by its sketch too. If it is more complex than the winner, it must
  /// then promise to be faster by this share.
  double tie_margin = 0;

  /// What a candidate that is more complex than a plan of `seconds` must take less than.
  double to_beat(const Candidate& candidate, double seconds) const {
    return seconds / (1 + std::max(simplicity_margin, candidate.large() ? tie_margin : 0));
  }
};

/// Finds the winner among some candidates: the simplest of the plans that fit and are within `simplicity_margin` of the
/// fastest, and of those the fastest. It always refines the lowest bound, so no plan is made that a bound could spare.
class Contest {
 public:
  /// Of the candidates for which `enters` holds. Those that are budgeted count only once something else has tried
  /// them.
  Contest(Evaluator& evaluator, std::function<bool(const Candidate&)> enters, ContestRules rules,
          const StepWatcher& watcher);

  /// Null if none fits. If the watcher ends the search, it is the winner so far.
  Evaluation* winner();
  /// The next winner is of another shape.
  void retire(int shape);
  /// The candidates that could still change the last winner.
  std::vector<int> undecided() const;

 private:
  using Queue = std::set<std::pair<double, int>>;  ///< Bounds with their candidates.

  void judge();
  /// Whether it could change the winner, going by its bound.
  bool could_matter(int candidate, const ContestRules& rules) const;
  bool matters(int candidate) const { return could_matter(candidate, rules_); }
  std::vector<int> next_to_refine();

  Evaluator& evaluator_;
  std::function<bool(const Candidate&)> enters_;
  ContestRules rules_;
  const StepWatcher& watcher_;
  Queue queue_;
  std::vector<int> set_aside_;  ///< Those that do not matter beside the present winner.
  std::set<int> retired_;
  Evaluation* winner_ = nullptr;
  double fastest_ = HUGE_VAL;
};

}  // namespace bubblesim::tune
