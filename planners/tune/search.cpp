#include "planners/tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "planners/model/memory_bounds.hpp"
#include "planners/tune/budgeted.hpp"

namespace bubblesim::tune {
namespace {

/// The strategy's best hopes of fitting: of its few shapes with the lowest bound on memory, the candidate with the
/// smallest microbatch and the most recomputation. None if it is budgeted.
std::vector<int> frugal_candidates(const std::vector<Candidate>& candidates, int space) {
  constexpr std::size_t most_shapes = 4;
  std::vector<int> frugal;
  for (int index = 0; index < std::ssize(candidates); ++index) {
    const Candidate& candidate = candidates[index];
    if (candidate.space != space || candidate.budgeted) continue;
    if (frugal.empty() || candidates[frugal.back()].shape != candidate.shape) frugal.push_back(index);
    const Settings& first = candidates[frugal.back()].job.settings;
    if (candidate.job.settings.microbatch_size == first.microbatch_size &&
        candidate.job.settings.layout == first.layout && candidate.job.settings.ring == first.ring)
      frugal.back() = index;
  }
  // Without sharding, since few strategies shard as far as the bound allows.
  std::ranges::stable_sort(frugal, {}, [&](int index) {
    Job job = candidates[index].job;
    if (candidates[index].strategy->pipelined) job.settings.sharding = job.settings.sharding.value_or(Sharding::none);
    return model::job_least_excess(job);
  });
  frugal.resize(std::min(frugal.size(), most_shapes));
  return frugal;
}

/// Over the candidates that are not budgeted.
class BranchAndBound {
 public:
  BranchAndBound(Evaluator& evaluator, const SearchRequest& request)
      : evaluator_(evaluator), candidates_(evaluator.candidates()), request_(request) {}

  std::vector<Evaluation> ranking() && {
    for (int index : promising_first()) {
      if (request_.exhaustive) {
        evaluate(index, HUGE_VAL, HUGE_VAL);
      } else if (const double seconds = seconds_to_beat(candidates_[index]);
                 evaluator_[index].least_seconds <= seconds) {
        evaluate(index, seconds, 0);
      }
    }
    list_fitting();
    list_closest();
    return std::move(ranking_);
  }

 private:
  bool is_baseline(const Candidate& candidate) const { return request_.baselines && !candidate.strategy->pipelined; }

  /// Data parallelism leads, since it is quick to plan and sets a time to beat. Among equals the later strategies do,
  /// which are the more elaborate.
  std::vector<int> promising_first() {
    std::vector<int> order;
    for (int index = 0; index < std::ssize(candidates_); ++index) {
      if (!candidates_[index].budgeted && (request_.exhaustive || evaluator_.screen(index))) order.push_back(index);
    }
    std::ranges::stable_sort(order, {}, [&](int index) {
      const Candidate& candidate = candidates_[index];
      return std::tuple(candidate.strategy->pipelined, evaluator_.likely_seconds(index), -candidate.space);
    });
    return order;
  }

  /// A candidate that is slower than this changes no result.
  double seconds_to_beat(const Candidate& candidate) const {
    std::vector<double> all;
    double own_shape = HUGE_VAL, own_space = HUGE_VAL;
    for (const auto& [shape, best] : fastest_) {
      all.push_back(best.seconds);
      if (shape == candidate.shape) own_shape = best.seconds;
      if (candidates_[best.candidate].space == candidate.space) own_space = std::min(own_space, best.seconds);
    }
    std::ranges::sort(all);
    const double last_ranked = std::ssize(all) < request_.top ? HUGE_VAL : all[request_.top - 1];
    return std::min(own_shape, is_baseline(candidate) ? std::max(last_ranked, own_space) : last_ranked);
  }

  void evaluate(int index, double most_seconds, double most_excess) {
    std::optional<Evaluation> evaluation = evaluator_.evaluate(index, most_seconds, most_excess);
    if (!evaluation || !evaluation->fits()) return;
    const auto rival = fastest_.find(candidates_[index].shape);
    if (rival == fastest_.end() || better_evaluation(*evaluation, rival->second))
      fastest_.insert_or_assign(candidates_[index].shape, std::move(*evaluation));
  }

  void list_fitting() {
    std::vector<Evaluation> ranked;
    ranked.reserve(fastest_.size());
    for (auto& entry : fastest_) ranked.push_back(std::move(entry.second));
    std::ranges::sort(ranked, better_evaluation);
    for (Evaluation& evaluation : ranked) {
      const Candidate& candidate = candidates_[evaluation.candidate];
      const bool spaces_best = fitting_spaces_.insert(candidate.space).second;
      const bool runner_up = std::ssize(ranking_) < request_.runners_up &&
                             evaluation.seconds <= ranked.front().seconds * (1 + runner_up_margin);
      if (std::ssize(ranking_) < request_.top || runner_up || (is_baseline(candidate) && spaces_best))
        ranking_.push_back(std::move(evaluation));
    }
  }

  void list_closest() {
    std::optional<Evaluation> closest;
    const int spaces = candidates_.empty() ? 0 : candidates_.back().space + 1;
    for (int space = 0; space < spaces; ++space) {
      const std::vector<int> frugal = frugal_candidates(candidates_, space);
      if (frugal.empty() || fitting_spaces_.contains(space)) continue;
      if (is_baseline(candidates_[frugal.front()])) {
        std::optional<Evaluation> own;
        come_closer(frugal, own);
        if (own) ranking_.push_back(std::move(*own));
      } else if (fitting_spaces_.empty()) {
        come_closer(frugal, closest);
      }
    }
    std::ranges::sort(ranking_, better_evaluation);
    if (closest && (ranking_.empty() || better_evaluation(*closest, ranking_.front())))
      ranking_.insert(ranking_.begin(), std::move(*closest));
  }

  void come_closer(const std::vector<int>& order, std::optional<Evaluation>& closest) {
    for (int index : order) {
      const double excess = closest ? closest->excess_bytes : HUGE_VAL;
      if (model::job_least_excess(candidates_[index].job) > excess) continue;
      std::optional<Evaluation> evaluation = evaluator_.evaluate(index, HUGE_VAL, excess);
      if (evaluation && (!closest || better_evaluation(*evaluation, *closest))) closest = std::move(evaluation);
    }
  }

  Evaluator& evaluator_;
  const std::vector<Candidate>& candidates_;
  SearchRequest request_;
  std::map<int, Evaluation> fastest_;  ///< By shape, of those that fit.
  std::set<int> fitting_spaces_;
  std::vector<Evaluation> ranking_;
};

}  // namespace

SearchOutcome search_candidates(const std::vector<Candidate>& candidates, const SearchRequest& request) {
  Evaluator evaluator(candidates, request.watcher);
  std::vector<Evaluation> ranking = BranchAndBound(evaluator, request).ranking();
  const Evaluation* leader = ranking.empty() ? nullptr : &ranking.front();
  if (std::optional<Evaluation> extra = try_budgeted(evaluator, leader, request.budget)) {
    if (leader == nullptr || better_evaluation(*extra, *leader)) ranking.insert(ranking.begin(), std::move(*extra));
  }
  return {std::move(ranking), evaluator.counts(), evaluator.refusals(), evaluator.error()};
}

}  // namespace bubblesim::tune
