#include "planners/tune/evaluator.hpp"

#include <algorithm>
#include <cmath>

#include "planners/model/bounds.hpp"
#include "planners/model/memory_bounds.hpp"
#include "planners/model/trial.hpp"

namespace bubblesim::tune {

bool better_evaluation(const Evaluation& a, const Evaluation& b) {
  const auto merit = [](const Evaluation& evaluation) {
    return std::tuple(std::max(0.0, evaluation.excess_bytes), evaluation.seconds, evaluation.candidate);
  };
  return merit(a) < merit(b);
}

Evaluator::Evaluator(const std::vector<Candidate>& candidates, Watcher watcher)
    : candidates_(candidates),
      watcher_(std::move(watcher)),
      entries_(candidates.size()),
      refusals_(candidates.empty() ? 0 : candidates.back().space + 1) {}

bool Evaluator::screen(int candidate) {
  const Job& job = candidates_[candidate].job;
  const Settings& s = job.settings;
  Entry& entry = entries_[candidate];
  entry.least_excess = model::job_least_excess(job);
  if (entry.least_excess > 0) {
    entry.status = CandidateStatus::too_large;
    return false;
  }
  try {
    const bool unknown_recompute = s.recompute.value_or(RecomputeRule::adaptive) == RecomputeRule::adaptive;
    const JobKey key{&job.workload,
                     &job.engine,
                     s.pp,
                     s.dp,
                     s.cp,
                     s.ring,
                     s.microbatch_size,
                     s.layout,
                     unknown_recompute ? RecomputeRule::none : s.recompute,
                     s.sharding,
                     s.shard_group};
    auto known = time_bounds_.find(key);
    if (known == time_bounds_.end()) known = time_bounds_.emplace(key, model::job_lower_bound(job)).first;
    entry.least_seconds = known->second;
    return true;
  } catch (const InputError& error) {
    refuse(candidate, error);
    return false;
  }
}

double Evaluator::likely_seconds(int candidate) const {
  constexpr double typical_chunks = 4;
  const Settings& settings = candidates_[candidate].job.settings;
  return entries_[candidate].least_seconds * (1 + (settings.pp - 1) / (typical_chunks * settings.microbatches));
}

std::optional<Evaluation> Evaluator::evaluate(int candidate, double most_seconds, double most_excess) {
  Entry& entry = entries_[candidate];
  if (watcher_) watcher_(candidates_[candidate]);
  Job job = candidates_[candidate].job;
  if (std::isfinite(most_seconds)) job.give_up_seconds = most_seconds;
  try {
    Outcome<Planned> planned = make_plan(*candidates_[candidate].strategy, job);
    if (!planned) {
      if (!planned.why().given_up) refuse(candidate, planned.why().reason);
      return std::nullopt;
    }
    entry.least_excess = model::plan_least_excess(planned->plan, job);
    entry.status = entry.least_excess > most_excess ? CandidateStatus::too_large : CandidateStatus::simulated;
    if (entry.status == CandidateStatus::too_large) return std::nullopt;
    const model::Trial trial = model::try_plan(planned->plan, job);
    return Evaluation{candidate, std::move(*planned), trial.seconds, trial.worst_excess()};
  } catch (const InputError& error) {
    refuse(candidate, error);
    return std::nullopt;
  }
}

SearchCounts Evaluator::counts() const {
  const auto count = [&](CandidateStatus status) {
    return static_cast<int>(std::ranges::count(entries_, status, &Entry::status));
  };
  return {count(CandidateStatus::simulated), count(CandidateStatus::too_slow), count(CandidateStatus::too_large),
          count(CandidateStatus::infeasible), count(CandidateStatus::untried)};
}

void Evaluator::refuse(int candidate, const std::string& reason) {
  entries_[candidate].status = CandidateStatus::infeasible;
  if (std::string& first = refusals_[candidates_[candidate].space]; first.empty()) first = reason;
}

void Evaluator::refuse(int candidate, const InputError& error) {
  if (error_.empty()) error_ = error.what();
  refuse(candidate, std::string(error.what()));
}

}  // namespace bubblesim::tune
