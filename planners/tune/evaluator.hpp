#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "planners/tune/space.hpp"
#include "sim/core/lookahead.hpp"

namespace bubblesim::tune {

/// A simulated candidate.
struct Evaluation {
  int candidate = 0;
  Planned planned;
  double seconds = 0;
  double excess_bytes = 0;  ///< On the tightest GPU; it fits unless this is above zero.
  int complexity = 0;       ///< The candidate's, and more if the plan lacks the headroom that its job asks for.

  bool fits() const { return excess_bytes <= 0; }
};

/// Those that fit by time, then the others by their excess. Of two equals, the earlier candidate is better.
bool better_evaluation(const Evaluation& a, const Evaluation& b);

/// An `open` candidate has a bound and no plan. One that is still open when a search ends was too slow.
enum class CandidateStatus : std::uint8_t { open, too_large, infeasible, untried, simulated };

struct SearchCounts {
  int simulated = 0;
  int pruned_by_time = 0;
  int pruned_by_memory = 0;
  int infeasible = 0;
  int untried = 0;

  int pruned() const { return pruned_by_time + pruned_by_memory; }
  int candidates() const { return simulated + pruned() + infeasible + untried; }
};

/// Raises the candidates' bounds step by step, until they are planned and simulated. The candidates must outlive it.
class Evaluator {
 public:
  using Limit = std::function<double(int candidate)>;
  struct Entry {
    CandidateStatus status = CandidateStatus::open;
    bool half_screened = false, screened = false, refined = false, sketched = false;
    double hoped_seconds = 0;  ///< What it is very unlikely to beat, by its sketch.
    double least_seconds = 0;  ///< If it fits.

    double likely_seconds() const { return std::max(least_seconds, hoped_seconds); }
  };

  /// It gives each candidate its `SpreadBound`, and works on up to `jobs` threads. With `sketching`, a `large`
  /// candidate is sketched before it is planned.
  Evaluator(const std::vector<Candidate>& candidates, int jobs, bool sketching);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator();

  const std::vector<Candidate>& candidates() const { return candidates_; }
  const Entry& operator[](int candidate) const { return entries_[candidate]; }
  Job job(int candidate) const { return candidates_[candidate].job(memos_); }
  void leave_untried(int candidate) { entries_[candidate].status = CandidateStatus::untried; }

  /// Works out the next of the two bounds that need no strategy.
  void screen(int candidate);
  /// Asks the strategy, which either proves a higher bound or gives its plan. `expected` are the candidates that are
  /// likely to be refined next.
  void refine(int candidate, const std::vector<int>& expected);
  /// Plans and simulates it whatever its bounds say.
  void evaluate(int candidate, const std::vector<int>& expected);
  /// The same, but returns the evaluation even if it does not fit, unless it is over by more than `most_excess`.
  std::optional<Evaluation> near_miss(int candidate, double most_excess);
  /// Its strategy's `sketch`; infinity if that fails, and maybe if it is over `limit`.
  double sketch(int candidate, const Limit& limit, const std::vector<int>& expected);

  /// Those that fit, in the order in which they were simulated. References stay valid.
  std::deque<Evaluation>& fitting() { return fitting_; }
  SearchCounts counts() const;
  /// Per family of spaces, why the first of its candidates that had no plan had none.
  const std::map<int, std::string>& refusals() const { return refusals_; }
  /// The first InputError that a candidate met, such as a limit or a missing route. It counts as infeasible.
  const std::string& error() const { return error_; }

 private:
  enum class Ask : std::uint8_t { refine, evaluate, sketch };
  /// With the candidate, and its bound so far or the limit of a sketch.
  using Question = std::tuple<Ask, int, double>;
  struct Finding {
    CandidateStatus status = CandidateStatus::open;
    double seconds = 0;  ///< The bound of one that is open, or a sketch.
    std::optional<Evaluation> evaluation;
    std::string refusal;
    bool is_error = false;
  };

  Finding ask(Ask kind, int candidate, const std::vector<int>& expected, const Limit& limit = {});
  bool awaits_sketch(int candidate) const;
  Finding answer(const Question& question) const;
  Finding planned_and_tried(int candidate, std::optional<double> give_up, double most_excess) const;
  void note(int candidate, Finding& finding);
  void set_concurrency(int jobs) const;

  const std::vector<Candidate>& candidates_;
  bool sketching_;
  std::shared_ptr<Memos> memos_;
  std::vector<Entry> entries_;
  std::deque<Evaluation> fitting_;
  std::map<int, std::string> refusals_;
  std::string error_;
  std::optional<Lookahead<Question, Finding>> lookahead_;
};

}  // namespace bubblesim::tune
