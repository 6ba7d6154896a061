#include "planners/search/ledger.hpp"

#include <algorithm>
#include <cmath>

#include "planners/bounds.hpp"
#include "planners/search/memory_bounds.hpp"
#include "planners/trial.hpp"

namespace bubblesim {

bool better_finding(const Finding& a, const Finding& b) {
  const auto merit = [](const Finding& finding) {
    return std::tuple(std::max(0.0, finding.excess_bytes), finding.seconds, finding.candidate);
  };
  return merit(a) < merit(b);
}

Ledger::Ledger(const std::vector<Candidate>& candidates, Watcher watcher)
    : candidates_(candidates),
      watcher_(std::move(watcher)),
      entries_(candidates.size()),
      refusals_(candidates.empty() ? 0 : candidates.back().contender + 1) {}

bool Ledger::screen(int candidate) {
  const Job& job = candidates_[candidate].job;
  const Settings& s = job.settings;
  Entry& entry = entries_[candidate];
  entry.least_excess = job_least_excess(job);
  if (entry.least_excess > 0) {
    entry.fate = Fate::too_large;
    return false;
  }
  try {
    const bool unknown_recompute = s.recompute.value_or(RecomputeRule::adaptive) == RecomputeRule::adaptive;
    const JobKey key{&job.workload,
                     &job.engine,
                     s.pp,
                     s.dp,
                     s.microbatch_size,
                     s.layout,
                     unknown_recompute ? RecomputeRule::none : s.recompute,
                     s.sharding};
    auto known = time_bounds_.find(key);
    if (known == time_bounds_.end()) known = time_bounds_.emplace(key, job_lower_bound(job)).first;
    entry.least_seconds = known->second;
    return true;
  } catch (const InputError& error) {
    refuse(candidate, error);
    return false;
  }
}

double Ledger::likely_seconds(int candidate) const {
  const Settings& settings = candidates_[candidate].job.settings;
  return entries_[candidate].least_seconds * (1 + (settings.pp - 1) / (4.0 * settings.microbatches));
}

std::optional<Finding> Ledger::evaluate(int candidate, double most_seconds, double most_excess) {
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
    entry.least_excess = plan_least_excess(planned->plan, job);
    entry.fate = entry.least_excess > most_excess ? Fate::too_large : Fate::simulated;
    if (entry.fate == Fate::too_large) return std::nullopt;
    const Trial trial = try_plan(planned->plan, job);
    return Finding{candidate, std::move(*planned), trial.seconds, trial.worst_excess()};
  } catch (const InputError& error) {
    refuse(candidate, error);
    return std::nullopt;
  }
}

SearchCounts Ledger::counts() const {
  const auto count = [&](Fate fate) { return static_cast<int>(std::ranges::count(entries_, fate, &Entry::fate)); };
  return {count(Fate::simulated), count(Fate::too_slow), count(Fate::too_large), count(Fate::infeasible),
          count(Fate::untried)};
}

void Ledger::refuse(int candidate, const std::string& reason) {
  entries_[candidate].fate = Fate::infeasible;
  if (std::string& first = refusals_[candidates_[candidate].contender]; first.empty()) first = reason;
}

void Ledger::refuse(int candidate, const InputError& error) {
  if (error_.empty()) error_ = error.what();
  refuse(candidate, std::string(error.what()));
}

}  // namespace bubblesim
