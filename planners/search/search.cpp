#include "planners/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "planners/search/memory_bounds.hpp"
#include "planners/search/rationed.hpp"

namespace bubblesim {
namespace {

/// The contender's best hopes of fitting: of its few shapes with the lowest bound on memory, the candidate with the
/// smallest microbatch and the most recomputation. None if it is rationed.
std::vector<int> frugal_candidates(const std::vector<Candidate>& candidates, int contender) {
  constexpr std::size_t most_shapes = 4;
  std::vector<int> frugal;
  for (int index = 0; index < std::ssize(candidates); ++index) {
    const Candidate& candidate = candidates[index];
    if (candidate.contender != contender || candidate.rationed) continue;
    if (frugal.empty() || candidates[frugal.back()].shape != candidate.shape) frugal.push_back(index);
    const Settings& first = candidates[frugal.back()].job.settings;
    if (candidate.job.settings.microbatch_size == first.microbatch_size &&
        candidate.job.settings.layout == first.layout)
      frugal.back() = index;
  }
  // Without sharding, since few strategies shard as far as the bound allows.
  std::ranges::stable_sort(frugal, {}, [&](int index) {
    Job job = candidates[index].job;
    if (candidates[index].strategy->pipelined) job.settings.sharding = job.settings.sharding.value_or(Sharding::none);
    return job_least_excess(job);
  });
  frugal.resize(std::min(frugal.size(), most_shapes));
  return frugal;
}

/// Over the candidates that are not rationed.
class BranchAndBound {
 public:
  BranchAndBound(Ledger& ledger, const SearchRequest& request)
      : ledger_(ledger), candidates_(ledger.candidates()), request_(request) {}

  std::vector<Finding> findings() && {
    for (int index : promising_first()) {
      if (request_.exhaustive) {
        evaluate(index, HUGE_VAL, HUGE_VAL);
      } else if (const double seconds = seconds_to_beat(candidates_[index]); ledger_[index].least_seconds <= seconds) {
        evaluate(index, seconds, 0);
      }
    }
    list_fitting();
    list_closest();
    return std::move(findings_);
  }

 private:
  bool is_baseline(const Candidate& candidate) const { return request_.baselines && !candidate.strategy->pipelined; }

  /// Data parallelism leads, since it is quick to plan and sets a time to beat. Among equals the later contenders do,
  /// which are the more elaborate.
  std::vector<int> promising_first() {
    std::vector<int> order;
    for (int index = 0; index < std::ssize(candidates_); ++index) {
      if (!candidates_[index].rationed && (request_.exhaustive || ledger_.screen(index))) order.push_back(index);
    }
    std::ranges::stable_sort(order, {}, [&](int index) {
      const Candidate& candidate = candidates_[index];
      return std::tuple(candidate.strategy->pipelined, ledger_.likely_seconds(index), -candidate.contender);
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

  void evaluate(int index, double most_seconds, double most_excess) {
    std::optional<Finding> finding = ledger_.evaluate(index, most_seconds, most_excess);
    if (!finding || !finding->fits()) return;
    const auto rival = fastest_.find(candidates_[index].shape);
    if (rival == fastest_.end() || better_finding(*finding, rival->second))
      fastest_.insert_or_assign(candidates_[index].shape, std::move(*finding));
  }

  void list_fitting() {
    std::vector<Finding> ranked;
    ranked.reserve(fastest_.size());
    for (auto& entry : fastest_) ranked.push_back(std::move(entry.second));
    std::ranges::sort(ranked, better_finding);
    for (Finding& finding : ranked) {
      const Candidate& candidate = candidates_[finding.candidate];
      const bool contenders_best = fitting_contenders_.insert(candidate.contender).second;
      const bool runner_up = std::ssize(findings_) < request_.runners_up &&
                             finding.seconds <= ranked.front().seconds * (1 + runner_up_margin);
      if (std::ssize(findings_) < request_.top || runner_up || (is_baseline(candidate) && contenders_best))
        findings_.push_back(std::move(finding));
    }
  }

  void list_closest() {
    std::optional<Finding> closest;
    const int contenders = candidates_.empty() ? 0 : candidates_.back().contender + 1;
    for (int contender = 0; contender < contenders; ++contender) {
      const std::vector<int> frugal = frugal_candidates(candidates_, contender);
      if (frugal.empty() || fitting_contenders_.contains(contender)) continue;
      if (is_baseline(candidates_[frugal.front()])) {
        std::optional<Finding> own;
        come_closer(frugal, own);
        if (own) findings_.push_back(std::move(*own));
      } else if (fitting_contenders_.empty()) {
        come_closer(frugal, closest);
      }
    }
    std::ranges::sort(findings_, better_finding);
    if (closest && (findings_.empty() || better_finding(*closest, findings_.front())))
      findings_.insert(findings_.begin(), std::move(*closest));
  }

  void come_closer(const std::vector<int>& order, std::optional<Finding>& closest) {
    for (int index : order) {
      const double excess = closest ? closest->excess_bytes : HUGE_VAL;
      if (job_least_excess(candidates_[index].job) > excess) continue;
      std::optional<Finding> finding = ledger_.evaluate(index, HUGE_VAL, excess);
      if (finding && (!closest || better_finding(*finding, *closest))) closest = std::move(finding);
    }
  }

  Ledger& ledger_;
  const std::vector<Candidate>& candidates_;
  SearchRequest request_;
  std::map<int, Finding> fastest_;  ///< By shape, of those that fit.
  std::set<int> fitting_contenders_;
  std::vector<Finding> findings_;
};

}  // namespace

SearchOutcome search_candidates(const std::vector<Candidate>& candidates, const SearchRequest& request) {
  Ledger ledger(candidates, request.watcher);
  std::vector<Finding> findings = BranchAndBound(ledger, request).findings();
  const Finding* leader = findings.empty() ? nullptr : &findings.front();
  if (std::optional<Finding> extra = try_rationed(ledger, leader, request.ration)) {
    if (leader == nullptr || better_finding(*extra, *leader)) findings.insert(findings.begin(), std::move(*extra));
  }
  return {std::move(findings), ledger.counts(), ledger.refusals(), ledger.error()};
}

}  // namespace bubblesim
