#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "planners/tune/space.hpp"

namespace bubblesim::tune {

/// A simulated candidate.
struct Evaluation {
  int candidate = 0;
  Planned planned;
  double seconds = 0;
  double excess_bytes = 0;  ///< On the tightest GPU; it fits unless this is above zero.

  bool fits() const { return excess_bytes <= 0; }
};

/// Those that fit by time, then the others by their excess. Of two equals, the earlier candidate is better.
bool better_evaluation(const Evaluation& a, const Evaluation& b);

enum class CandidateStatus : std::uint8_t { too_slow, too_large, infeasible, untried, simulated };

struct SearchCounts {
  int simulated = 0;
  int pruned_by_time = 0;
  int pruned_by_memory = 0;
  int infeasible = 0;
  int untried = 0;

  int pruned() const { return pruned_by_time + pruned_by_memory; }
  int candidates() const { return simulated + pruned() + infeasible + untried; }
};

/// Bounds, plans and simulates candidates, and keeps the status of each. Each starts as `too_slow`. The candidates must
/// outlive it.
class Evaluator {
 public:
  struct Entry {
    CandidateStatus status = CandidateStatus::too_slow;
    double least_seconds = 0;
    double least_excess = 0;
  };

  /// Is told of each candidate before it is planned.
  using Watcher = std::function<void(const Candidate&)>;

  explicit Evaluator(const std::vector<Candidate>& candidates, Watcher watcher = {});

  const std::vector<Candidate>& candidates() const { return candidates_; }
  const Entry& operator[](int candidate) const { return entries_[candidate]; }
  void leave_untried(int candidate) { entries_[candidate].status = CandidateStatus::untried; }

  /// Works out the bounds that need no plan. False if they settle the candidate's status.
  bool screen(int candidate);
  /// A guess at the time of a screened candidate, for ordering only: its bound, and a bubble like that of four stages
  /// per GPU.
  double likely_seconds(int candidate) const;
  /// Plans and simulates it, unless it turns out to need more than `most_seconds` or `most_excess`.
  std::optional<Evaluation> evaluate(int candidate, double most_seconds, double most_excess);

  SearchCounts counts() const;
  /// Per strategy, why the first of its candidates that had no plan had none.
  const std::vector<std::string>& refusals() const { return refusals_; }
  /// The first InputError that a candidate met, such as a limit or a missing route. It counts as infeasible.
  const std::string& error() const { return error_; }

 private:
  void refuse(int candidate, const std::string& reason);
  void refuse(int candidate, const InputError& error);

  /// What `job_lower_bound` reads. Strategies share most jobs.
  using JobKey = std::tuple<const Workload*, const Engine*, int, int, int, int, int, Layout,
                            std::optional<RecomputeRule>, std::optional<Sharding>, std::optional<int>>;

  const std::vector<Candidate>& candidates_;
  Watcher watcher_;
  std::vector<Entry> entries_;
  std::map<JobKey, double> time_bounds_;
  std::vector<std::string> refusals_;
  std::string error_;
};

}  // namespace bubblesim::tune
