#include "planners/tune/evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "planners/model/bounds.hpp"
#include "planners/model/memory_bounds.hpp"
#include "planners/model/recompute_rule.hpp"
#include "planners/model/trial.hpp"

namespace bubblesim::tune {
namespace {

/// Each is a process that holds the platform, and most of a search's time is spent outside them.
constexpr int most_simulations_at_once = 4;
/// Sketches are hopeful, and a searched order seldom takes less than this share of its own.
constexpr double least_share_of_sketch = 0.98;
/// What a plan without its headroom counts for, as in `Candidate::complexity`.
constexpr int complexity_of_tightness = 2;

/// All that `work_lower_bound` reads. Strategies share most jobs.
auto bound_key(const Candidate& c) {
  const auto rule = model::follows_memory(c.recompute) ? std::nullopt : c.recompute;
  return std::tuple(c.workload, c.space->engine,
                    std::array{c.pp, c.dp, c.cp, c.ring, c.microbatch_size, c.microbatches}, c.layout, rule, c.sharding,
                    c.shard_group);
}

/// With what its strategy was left to choose.
Candidate with_own_choices(Candidate candidate, const Planned& planned) {
  const Plan& plan = planned.plan;
  candidate.sharding = plan.sharding;
  if (!candidate.workload->edges.empty() && !candidate.skips) candidate.skips = plan.skips;
  if (!plan.recompute.empty() && !candidate.recompute) candidate.recompute = planned.settings.recompute;
  return candidate;
}

bool is_tight(const model::Trial& trial, const Job& job) {
  const std::vector<double> usable = model::usable_memory(job.engine.platform(), job.settings, *job.memos);
  for (std::size_t device = 0; device < usable.size(); ++device) {
    if (trial.excess[device] > -job.settings.headroom * usable[device]) return true;
  }
  return false;
}

}  // namespace

bool better_evaluation(const Evaluation& a, const Evaluation& b) {
  const auto merit = [](const Evaluation& evaluation) {
    return std::tuple(std::max(0.0, evaluation.excess_bytes), evaluation.seconds, evaluation.candidate);
  };
  return merit(a) < merit(b);
}

Evaluator::Evaluator(const std::vector<Candidate>& candidates, int jobs, bool sketching)
    : candidates_(candidates), sketching_(sketching), memos_(std::make_shared<Memos>()), entries_(candidates.size()) {
  using Key = std::tuple<const Workload*, const Engine*, int, int, int>;
  std::map<Key, std::optional<model::SpreadBound>> bounds;
  for (int index = 0; index < std::ssize(candidates); ++index) {
    const Candidate& c = candidates[index];
    const auto [bound, is_new] = bounds.try_emplace({c.workload, c.space->engine, c.microbatch_size, c.cp, c.ring});
    try {
      if (is_new) bound->second.emplace(job(index));
    } catch (const InputError&) {
      continue;  // Screening meets it again.
    }
    if (bound->second) entries_[index].least_seconds = bound->second->seconds(c.pp, c.microbatches);
  }
  set_concurrency(jobs);
  lookahead_.emplace(jobs - 1, [this](const Question& question) { return answer(question); });
}

Evaluator::~Evaluator() {
  lookahead_.reset();
  set_concurrency(1);
}

void Evaluator::set_concurrency(int jobs) const {
  const SearchSpace* last = nullptr;
  for (const Candidate& candidate : candidates_) {
    if (std::exchange(last, candidate.space) == candidate.space) continue;
    const Settings& settings = last->settings;
    if (settings.offload != Offload{} || settings.swap_blocks > 0) last->engine->route(0, host_memory);
    last->engine->set_concurrency(std::min(jobs, most_simulations_at_once));
  }
}

void Evaluator::screen(int candidate) {
  Entry& entry = entries_[candidate];
  entry.screened = std::exchange(entry.half_screened, true);
  const Job asked = job(candidate);
  Finding finding{CandidateStatus::too_large};
  try {
    if (entry.screened) {
      finding = {.seconds = std::max(model::reduction_lower_bound(asked), entry.least_seconds)};
    } else if (model::job_least_excess(asked) <= 0) {
      const double bound =
          memos_->get(bound_key(candidates_[candidate]), [&] { return model::work_lower_bound(asked); });
      finding = {.seconds = std::max(bound, entry.least_seconds)};
    }
  } catch (const InputError& error) {
    finding = {.status = CandidateStatus::infeasible, .refusal = error.what(), .is_error = true};
  }
  note(candidate, finding);
}

void Evaluator::refine(int candidate, const std::vector<int>& expected) {
  Finding finding = ask(Ask::refine, candidate, expected);
  Entry& entry = entries_[candidate];
  if (awaits_sketch(candidate)) {
    // The plan may take another way than any that the sketch tried, so a hopeless sketch counts only for so much.
    entry.hoped_seconds =
        finding.is_error ? 0 : std::min(least_share_of_sketch * finding.seconds, 2 * entry.least_seconds);
    entry.sketched = true;
    return;
  }
  entry.refined = true;
  note(candidate, finding);
}

void Evaluator::evaluate(int candidate, const std::vector<int>& expected) {
  Finding finding = ask(Ask::evaluate, candidate, expected);
  note(candidate, finding);
}

double Evaluator::sketch(int candidate, const Limit& limit, const std::vector<int>& expected) {
  const Finding finding = ask(Ask::sketch, candidate, expected, limit);
  return finding.is_error ? HUGE_VAL : finding.seconds;
}

std::optional<Evaluation> Evaluator::near_miss(int candidate, double most_excess) {
  Finding finding;
  try {
    finding = planned_and_tried(candidate, std::nullopt, most_excess);
  } catch (const InputError& error) {
    finding = {.status = CandidateStatus::infeasible, .refusal = error.what(), .is_error = true};
  }
  std::optional<Evaluation> evaluation = std::exchange(finding.evaluation, std::nullopt);
  note(candidate, finding);
  return evaluation;
}

Evaluator::Finding Evaluator::ask(Ask kind, int candidate, const std::vector<int>& expected, const Limit& limit) {
  const auto question = [&](int index) {
    if (kind == Ask::refine && awaits_sketch(index)) return Question(Ask::sketch, index, HUGE_VAL);
    return Question(kind, index, limit ? limit(index) : entries_[index].least_seconds);
  };
  return lookahead_->get(question(candidate), transformed(expected, question));
}

bool Evaluator::awaits_sketch(int candidate) const {
  const Entry& entry = entries_[candidate];
  return sketching_ && entry.refined && !entry.sketched && candidates_[candidate].large() &&
         candidates_[candidate].strategy().sketch;
}

Evaluator::Finding Evaluator::answer(const Question& question) const {
  const auto [kind, candidate, bound] = question;
  try {
    if (kind == Ask::sketch) {
      Job asked = job(candidate);
      asked.give_up_seconds = bound;
      return {.seconds = candidates_[candidate].strategy().sketch(asked)};
    }
    Finding finding = planned_and_tried(candidate, kind == Ask::refine ? std::optional(bound) : std::nullopt, 0);
    // A strategy from outside may give up without saying by how much.
    if (finding.status == CandidateStatus::open && finding.seconds <= bound)
      return planned_and_tried(candidate, std::nullopt, 0);
    return finding;
  } catch (const InputError& error) {
    return {.status = CandidateStatus::infeasible, .refusal = error.what(), .is_error = true};
  }
}

Evaluator::Finding Evaluator::planned_and_tried(int candidate, std::optional<double> give_up,
                                                double most_excess) const {
  Job asked = job(candidate);
  asked.give_up_seconds = give_up;
  Outcome<Planned> planned = make_plan(candidates_[candidate].strategy(), asked);
  if (!planned) {
    const Infeasible& why = planned.why();
    if (!why.given_up || !give_up) return {.status = CandidateStatus::infeasible, .refusal = why.reason};
    return {std::isinf(why.least_seconds) ? CandidateStatus::too_large : CandidateStatus::open, why.least_seconds};
  }
  if (model::plan_least_excess(planned->plan, asked) > most_excess) return {CandidateStatus::too_large};
  const model::Trial trial = model::try_plan(planned->plan, asked);
  const int complexity = with_own_choices(candidates_[candidate], *planned).complexity() +
                         (is_tight(trial, asked) ? complexity_of_tightness : 0);
  return {.status = CandidateStatus::simulated,
          .evaluation = Evaluation{candidate, std::move(*planned), trial.seconds, trial.worst_excess(), complexity}};
}

void Evaluator::note(int candidate, Finding& finding) {
  Entry& entry = entries_[candidate];
  entry.status = finding.status;
  if (finding.status == CandidateStatus::open) entry.least_seconds = finding.seconds;
  if (finding.status == CandidateStatus::infeasible)
    refusals_.try_emplace(candidates_[candidate].space->family, finding.refusal);
  if (finding.is_error && error_.empty()) error_ = finding.refusal;
  if (finding.evaluation && finding.evaluation->fits()) fitting_.push_back(std::move(*finding.evaluation));
}

SearchCounts Evaluator::counts() const {
  const auto count = [&](CandidateStatus status) {
    return static_cast<int>(std::ranges::count(entries_, status, &Entry::status));
  };
  return {count(CandidateStatus::simulated), count(CandidateStatus::open), count(CandidateStatus::too_large),
          count(CandidateStatus::infeasible), count(CandidateStatus::untried)};
}

}  // namespace bubblesim::tune
