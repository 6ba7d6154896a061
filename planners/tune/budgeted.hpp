#pragma once

#include <optional>

#include "planners/tune/contest.hpp"

namespace bubblesim::tune {

/// Plans a few of the budgeted candidates. Without a number of `tries` it plans more the smaller the model is, and for
/// a large model none whose sketch is far behind.
class Budget {
 public:
  Budget(Evaluator& evaluator, std::optional<int> tries, ContestRules rules, const StepWatcher& watcher);

  /// Spends all tries but one on the best sketches of those whose bounds allow that they beat `leader`, which may be
  /// null.
  void try_likeliest(const Evaluation* leader);
  /// Spends the last on the leader's degrees, microbatch size and layout, or else on the next likeliest, and leaves the
  /// rest untried.
  void try_beside(const Evaluation* leader);

 private:
  double to_beat(int candidate) const;
  /// The slowest sketch with which it is still worth a try.
  double worst_sketch(int candidate) const;
  bool could_win(int candidate) const;
  void try_in_turn(std::vector<int> chosen, int tries);

  Evaluator& evaluator_;
  ContestRules rules_;
  const StepWatcher& watcher_;
  std::vector<int> budgeted_;
  std::vector<int> likeliest_;
  std::map<int, double> guesses_;
  int tries_ = 0;
  double hope_ = 0;  ///< The least share of a sketch's distance from its bound that a plan is expected to keep.
  double leading_ = HUGE_VAL, own_best_ = HUGE_VAL;  ///< The seconds of the leader, and of the fastest try.
};

}  // namespace bubblesim::tune
