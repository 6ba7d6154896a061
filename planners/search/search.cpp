#include "planners/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "planners/bounds.hpp"
#include "planners/pipeline.hpp"
#include "planners/search/memory_bounds.hpp"
#include "sim/simulate.hpp"

namespace bubblesim {
namespace {

enum class Fate : std::uint8_t { too_slow, too_large, infeasible, simulated };

struct Trial {
  Fate fate = Fate::too_slow;
  double least_seconds = 0;
  double least_excess = 0;
};

bool faster_finding(const Finding& a, const Finding& b) {
  return std::pair(a.seconds, a.candidate) < std::pair(b.seconds, b.candidate);
}
bool closer_finding(const Finding& a, const Finding& b) {
  return std::pair(a.excess_bytes, a.candidate) < std::pair(b.excess_bytes, b.candidate);
}

bool gave_up(const Infeasible& why) {
  static const std::string sample = cannot_beat(1).reason;
  return why.reason.starts_with(sample.substr(0, sample.find('1')));
}

class BranchAndBound {
 public:
  BranchAndBound(const std::vector<Candidate>& candidates, const SearchRequest& request)
      : candidates_(candidates), request_(request), trials_(candidates.size()) {
    if (!candidates.empty()) outcome_.refusals.resize(candidates.back().contender + 1);
  }

  SearchOutcome run() {
    for (int index : promising_first()) {
      const Trial& trial = trials_[index];
      if (request_.exhaustive) {
        evaluate(index, HUGE_VAL, HUGE_VAL);
      } else if (const double seconds = seconds_to_beat(candidates_[index]); trial.least_seconds <= seconds) {
        evaluate(index, seconds, 0);
      }
    }
    list_fitting();
    list_closest();
    const auto count = [&](Fate fate) { return static_cast<int>(std::ranges::count(trials_, fate, &Trial::fate)); };
    outcome_.counts = {count(Fate::simulated), count(Fate::too_slow), count(Fate::too_large), count(Fate::infeasible)};
    return std::move(outcome_);
  }

 private:
  bool is_baseline(const Candidate& candidate) const { return request_.baselines && !candidate.strategy->pipelined; }

  /// Runs `work` on a candidate, which is infeasible if that meets an InputError.
  template <class Work>
  void guarded(int index, const Work& work) {
    try {
      work();
    } catch (const InputError& error) {
      if (outcome_.error.empty()) outcome_.error = error.what();
      refuse(index, error.what());
    }
  }

  void refuse(int index, const std::string& reason) {
    trials_[index].fate = Fate::infeasible;
    if (std::string& first = outcome_.refusals[candidates_[index].contender]; first.empty()) first = reason;
  }

  /// Contenders share most jobs, and so their bounds.
  double time_bound(const Job& job) {
    const Settings& s = job.settings;
    const JobKey key{&job.workload,
                     &job.engine,
                     s.pp,
                     s.dp,
                     s.microbatch_size,
                     s.layout,
                     s.recompute == RecomputeRule::adaptive ? RecomputeRule::none : s.recompute,
                     s.sharding};
    auto known = time_bounds_.find(key);
    if (known == time_bounds_.end()) known = time_bounds_.emplace(key, job_lower_bound(job)).first;
    return known->second;
  }

  /// The candidates that may fit. Data parallelism leads, since it is quick to plan and sets a time to beat.
  std::vector<int> promising_first() {
    std::vector<int> order;
    for (int index = 0; index < std::ssize(candidates_); ++index) {
      Trial& trial = trials_[index];
      if (request_.exhaustive) {
        order.push_back(index);
      } else if (trial.least_excess = job_least_excess(candidates_[index].job); trial.least_excess > 0) {
        trial.fate = Fate::too_large;
      } else {
        guarded(index, [&] {
          trial.least_seconds = time_bound(candidates_[index].job);
          order.push_back(index);
        });
      }
    }
    std::ranges::stable_sort(order, {}, [&](int index) {
      return std::pair(candidates_[index].strategy->pipelined, trials_[index].least_seconds);
    });
    return order;
  }

  /// A candidate that is slower than this changes no finding.
  double seconds_to_beat(const Candidate& candidate) const {
    std::vector<double> all;
    double own_shape = HUGE_VAL, own_contender = HUGE_VAL;
    for (const auto& [shape, best] : fastest_) {
      all.push_back(best.seconds);
      if (shape == candidate.shape) own_shape = best.seconds;
      if (candidates_[best.candidate].contender == candidate.contender)
        own_contender = std::min(own_contender, best.seconds);
    }
    std::ranges::sort(all);
    const double last_ranked = std::ssize(all) < request_.top ? HUGE_VAL : all[request_.top - 1];
    return std::min(own_shape, is_baseline(candidate) ? std::max(last_ranked, own_contender) : last_ranked);
  }

  /// Plans and simulates a candidate, unless it turns out to need more than `most_seconds` or `most_excess`.
  void evaluate(int index, double most_seconds, double most_excess) {
    guarded(index, [&] {
      Trial& trial = trials_[index];
      Job job = candidates_[index].job;
      if (std::isfinite(most_seconds)) job.give_up_seconds = most_seconds;
      Outcome<Planned> planned = make_plan(*candidates_[index].strategy, job);
      if (!planned) return gave_up(planned.why()) ? void() : refuse(index, planned.why().reason);
      trial.least_excess = plan_least_excess(planned->plan, job);
      trial.fate = Fate::too_large;
      if (trial.least_excess > most_excess) return;
      const Metrics metrics = simulate(planned->plan, job.workload, job.engine).metrics;
      trial.fate = Fate::simulated;
      record({index, *std::move(planned), metrics.seconds,
              tightest_fit(metrics, job.engine.platform(), job.settings.reserve).excess()});
    });
  }

  void record(Finding finding) {
    const Candidate& candidate = candidates_[finding.candidate];
    auto& kept = finding.fits() ? fastest_ : closest_;
    const int key = finding.fits() ? candidate.shape : candidate.contender;
    const auto rival = kept.find(key);
    if (rival == kept.end() || (finding.fits() ? faster_finding : closer_finding)(finding, rival->second))
      kept.insert_or_assign(key, std::move(finding));
  }

  void list_fitting() {
    std::vector<Finding> ranked;
    for (auto& entry : fastest_) ranked.push_back(std::move(entry.second));
    std::ranges::sort(ranked, faster_finding);
    for (Finding& finding : ranked) {
      const Candidate& candidate = candidates_[finding.candidate];
      const bool contenders_best = fitting_contenders_.insert(candidate.contender).second;
      if (std::ssize(outcome_.findings) < request_.top || (is_baseline(candidate) && contenders_best))
        outcome_.findings.push_back(std::move(finding));
    }
  }

  /// The closest of the contenders that are `among` them, none of which fits.
  template <class Among>
  const Finding* find_closest(const Among& among) {
    const auto closest = [&] {
      const Finding* best = nullptr;
      for (const auto& [contender, finding] : closest_) {
        if (among(contender) && (best == nullptr || closer_finding(finding, *best))) best = &finding;
      }
      return best;
    };
    std::vector<int> order;
    for (int index = 0; index < std::ssize(candidates_); ++index) {
      if (trials_[index].fate == Fate::too_large && among(candidates_[index].contender)) order.push_back(index);
    }
    std::ranges::stable_sort(order, {}, [&](int index) { return trials_[index].least_excess; });
    for (int index : order) {
      const Finding* best = closest();
      const double excess = best == nullptr ? HUGE_VAL : best->excess_bytes;
      if (trials_[index].least_excess <= excess) evaluate(index, HUGE_VAL, excess);
    }
    return closest();
  }

  void list_closest() {
    std::map<int, Finding> misses;
    const auto add = [&](const Finding* finding) {
      if (finding != nullptr) misses.emplace(finding->candidate, *finding);
    };
    std::set<int> done = fitting_contenders_;
    for (const Candidate& candidate : candidates_) {
      if (is_baseline(candidate) && done.insert(candidate.contender).second)
        add(find_closest([&](int contender) { return contender == candidate.contender; }));
    }
    if (fitting_contenders_.empty()) add(find_closest([](int) { return true; }));
    const auto fitting = std::ssize(outcome_.findings);
    for (auto& entry : misses) outcome_.findings.push_back(std::move(entry.second));
    std::sort(outcome_.findings.begin() + fitting, outcome_.findings.end(), closer_finding);
  }

  using JobKey = std::tuple<const Workload*, const Engine*, int, int, int, Layout, std::optional<RecomputeRule>,
                            std::optional<Sharding>>;

  const std::vector<Candidate>& candidates_;
  SearchRequest request_;
  std::vector<Trial> trials_;
  std::map<JobKey, double> time_bounds_;
  std::map<int, Finding> fastest_;  ///< By shape, of those that fit.
  std::map<int, Finding> closest_;  ///< By contender, of those that do not.
  std::set<int> fitting_contenders_;
  SearchOutcome outcome_;
};

}  // namespace

SearchOutcome search_candidates(const std::vector<Candidate>& candidates, const SearchRequest& request) {
  return BranchAndBound(candidates, request).run();
}

}  // namespace bubblesim
