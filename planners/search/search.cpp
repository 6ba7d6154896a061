#include "planners/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "planners/search/rationed.hpp"

namespace bubblesim {
namespace {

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
    if (!finding) return;
    std::map<int, Finding>& kept = finding->fits() ? fastest_ : closest_;
    const int key = finding->fits() ? candidates_[index].shape : candidates_[index].contender;
    const auto rival = kept.find(key);
    if (rival == kept.end() || better_finding(*finding, rival->second)) kept.insert_or_assign(key, std::move(*finding));
  }

  void list_fitting() {
    std::vector<Finding> ranked;
    ranked.reserve(fastest_.size());
    for (auto& entry : fastest_) ranked.push_back(std::move(entry.second));
    std::ranges::sort(ranked, better_finding);
    for (Finding& finding : ranked) {
      const Candidate& candidate = candidates_[finding.candidate];
      const bool contenders_best = fitting_contenders_.insert(candidate.contender).second;
      if (std::ssize(findings_) < request_.top || (is_baseline(candidate) && contenders_best))
        findings_.push_back(std::move(finding));
    }
  }

  /// Lists the closest plan of the contenders that are `among` them, none of which fits.
  template <class Among>
  void list_closest_among(const Among& among) {
    const auto closest = [&] {
      const Finding* best = nullptr;
      for (const auto& [contender, finding] : closest_) {
        if (among(contender) && (best == nullptr || better_finding(finding, *best))) best = &finding;
      }
      return best;
    };
    std::vector<int> order;
    for (int index = 0; index < std::ssize(candidates_); ++index) {
      if (ledger_[index].fate == Fate::too_large && among(candidates_[index].contender)) order.push_back(index);
    }
    std::ranges::stable_sort(order, {}, [&](int index) { return ledger_[index].least_excess; });
    for (int index : order) {
      const Finding* best = closest();
      const double excess = best == nullptr ? HUGE_VAL : best->excess_bytes;
      if (ledger_[index].least_excess <= excess) evaluate(index, HUGE_VAL, excess);
    }
    const Finding* best = closest();
    if (best != nullptr && std::ranges::count(findings_, best->candidate, &Finding::candidate) == 0)
      findings_.push_back(*best);
  }

  void list_closest() {
    std::set<int> listed = fitting_contenders_;
    for (const Candidate& candidate : candidates_) {
      if (!is_baseline(candidate) || !listed.insert(candidate.contender).second) continue;
      list_closest_among([&](int contender) { return contender == candidate.contender; });
    }
    if (fitting_contenders_.empty()) list_closest_among([](int) { return true; });
    std::ranges::sort(findings_, better_finding);
  }

  Ledger& ledger_;
  const std::vector<Candidate>& candidates_;
  SearchRequest request_;
  std::map<int, Finding> fastest_;  ///< By shape, of those that fit.
  std::map<int, Finding> closest_;  ///< By contender, of those that do not.
  std::set<int> fitting_contenders_;
  std::vector<Finding> findings_;
};

}  // namespace

SearchOutcome search_candidates(const std::vector<Candidate>& candidates, const SearchRequest& request) {
  Ledger ledger(candidates);
  std::vector<Finding> findings = BranchAndBound(ledger, request).findings();
  const Finding* leader = findings.empty() ? nullptr : &findings.front();
  if (std::optional<Finding> extra = try_rationed(ledger, leader, request.ration)) {
    if (leader == nullptr || better_finding(*extra, *leader)) findings.insert(findings.begin(), std::move(*extra));
  }
  return {std::move(findings), ledger.counts(), ledger.refusals(), ledger.error()};
}

}  // namespace bubblesim
