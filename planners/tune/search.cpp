#include "planners/tune/search.hpp"

#include <algorithm>
#include <set>

#include "planners/tune/budgeted.hpp"
#include "planners/tune/near_misses.hpp"

namespace bubblesim::tune {
namespace {

class Search {
 public:
  Search(const std::vector<Candidate>& candidates, const SearchRequest& request)
      : candidates_(candidates),
        request_(request),
        evaluator_(candidates, request.jobs, request.rules.tie_margin > 0),
        progress_{.total = static_cast<int>(candidates.size())} {
    for (const Candidate& candidate : candidates) {
      const bool is_baseline = request.baselines && !candidate.strategy().pipelined;
      families_.try_emplace(candidate.space->family, is_baseline);
    }
  }

  SearchOutcome outcome() && {
    // Data parallelism is quick to plan, and gives an impatient user a first answer.
    const StepWatcher nothing_settled = [&](int) { return goes_on(progress_.total); };
    std::map<int, Evaluation*> baselines;
    for (const auto& [family, is_baseline] : families_) {
      const auto enters = [family = family](const Candidate& candidate) { return candidate.space->family == family; };
      if (is_baseline && request_.exhaustive) evaluate_all(enters, nothing_settled);
      if (is_baseline) baselines[family] = Contest(evaluator_, enters, request_.rules, nothing_settled).winner();
    }
    rank_winners();
    for (const auto& [family, winner] : baselines) {
      if (winner != nullptr && std::ranges::count(ranked_, winner) == 0) ranked_.push_back(winner);
    }
    add_runners_up();
    if (!ranked_.empty() && request_.runners_up > 0) add_plain_recomputation(nothing_settled);
    std::vector<Evaluation> ranking = transformed(ranked_, [](Evaluation* one) { return std::move(*one); });
    if (!ranking.empty()) std::sort(ranking.begin() + 1, ranking.end(), better_evaluation);
    if (!interrupted_ && std::isinf(request_.rules.most_seconds)) add_near_misses(baselines, ranking);
    return {std::move(ranking), evaluator_.counts(), evaluator_.refusals(), evaluator_.error(), interrupted_};
  }

 private:
  bool goes_on(int open) {
    const double before = progress_.best_seconds;
    for (; seen_ < evaluator_.fitting().size(); ++seen_)
      progress_.best_seconds = std::min(progress_.best_seconds, evaluator_.fitting()[seen_].seconds);
    if (progress_.best_seconds < before && open == progress_.total && !request_.exhaustive) {
      for (int index = 0; index < progress_.total; ++index)
        open -= evaluator_[index].least_seconds > progress_.best_seconds ? 1 : 0;
    }
    progress_.settled = std::max(progress_.settled, progress_.total - open);
    interrupted_ = interrupted_ || (request_.watcher && !request_.watcher(progress_));
    return !interrupted_;
  }

  void evaluate_all(const std::function<bool(const Candidate&)>& enters, const StepWatcher& watcher) {
    constexpr std::ptrdiff_t ahead = 64;
    std::vector<int> open;
    for (int index = 0; index < std::ssize(candidates_); ++index) {
      const Candidate& candidate = candidates_[index];
      if (enters(candidate) && !candidate.budgeted() && evaluator_[index].status == CandidateStatus::open)
        open.push_back(index);
    }
    for (auto next = open.begin(); next != open.end() && watcher(static_cast<int>(open.end() - next)); ++next)
      evaluator_.evaluate(*next, {next + 1, next + std::min(ahead, open.end() - next)});
  }

  void rank_winners() {
    const StepWatcher watcher = [&](int open) { return goes_on(open); };
    const auto anything = [](const Candidate&) { return true; };
    // An expensive strategy goes before the other pipelines, since a fast plan of its own spares most of them.
    const auto data_parallel = [](const Candidate& candidate) { return !candidate.strategy().pipelined; };
    const StepWatcher nothing_settled = [&](int) { return goes_on(progress_.total); };
    Budget budget(evaluator_, request_.budget, request_.rules, watcher);
    budget.try_likeliest(Contest(evaluator_, data_parallel, request_.rules, nothing_settled).winner());
    if (request_.exhaustive) evaluate_all(anything, watcher);
    Contest contest(evaluator_, anything, request_.rules, watcher);
    budget.try_beside(contest.winner());
    while (Evaluation* winner = contest.winner()) {
      ranked_.push_back(winner);
      if (std::ssize(ranked_) == request_.top) break;
      contest.retire(shape_of(winner));
    }
    for (const int candidate : contest.undecided()) evaluator_.leave_untried(candidate);
  }

  int shape_of(const Evaluation* evaluation) const { return candidates_[evaluation->candidate].shape; }

  void add_runners_up() {
    if (ranked_.empty()) return;
    std::vector<Evaluation*> near;
    for (Evaluation& evaluation : evaluator_.fitting()) {
      if (evaluation.seconds <= ranked_.front()->seconds * (1 + runner_up_margin)) near.push_back(&evaluation);
    }
    std::ranges::sort(near, [](const Evaluation* a, const Evaluation* b) { return better_evaluation(*a, *b); });
    std::set<int> shapes;
    for (const Evaluation* placed : ranked_) shapes.insert(shape_of(placed));
    int room = request_.runners_up - request_.top;
    for (Evaluation* fastest : near) {
      if (room <= 0 || !shapes.insert(shape_of(fastest)).second) continue;
      Evaluation* simplest = fastest;
      for (Evaluation* other : near) {
        const bool ties =
            shape_of(other) == shape_of(fastest) && other->seconds <= fastest->seconds * (1 + simplicity_margin);
        if (ties && other->complexity < simplest->complexity) simplest = other;
      }
      ranked_.push_back(simplest);
      --room;
    }
  }

  /// If the winner recomputes chosen units, the best of its shape that does not.
  void add_plain_recomputation(const StepWatcher& watcher) {
    const Candidate& winner = candidates_[ranked_.front()->candidate];
    if (winner.recompute != RecomputeRule::adaptive || ranked_.front()->planned.plan.recompute.empty()) return;
    const auto plain = [&](const Candidate& other) {
      return other.shape == winner.shape && other.recompute != winner.recompute;
    };
    if (Evaluation* best = Contest(evaluator_, plain, request_.rules, watcher).winner()) ranked_.push_back(best);
  }

  void add_near_misses(const std::map<int, Evaluation*>& baselines, std::vector<Evaluation>& ranking) {
    const auto fitting = std::ssize(ranking);
    std::optional<Evaluation> closest;
    for (const auto& [family, is_baseline] : families_) {
      if (!is_baseline) {
        if (fitting == 0) come_closer(evaluator_, family, closest);
      } else if (baselines.at(family) == nullptr) {
        std::optional<Evaluation> own;
        come_closer(evaluator_, family, own);
        if (own) ranking.push_back(std::move(*own));
      }
    }
    std::sort(ranking.begin() + fitting, ranking.end(), better_evaluation);
    if (closest && (ranking.empty() || better_evaluation(*closest, ranking.front())))
      ranking.insert(ranking.begin(), std::move(*closest));
  }

  const std::vector<Candidate>& candidates_;
  const SearchRequest& request_;
  Evaluator evaluator_;
  std::map<int, bool> families_;  ///< Whether each is a baseline.
  std::vector<Evaluation*> ranked_;
  Progress progress_;
  std::size_t seen_ = 0;  ///< Of the evaluations, by `progress_`.
  bool interrupted_ = false;
};

}  // namespace

SearchOutcome search_candidates(const std::vector<Candidate>& candidates, const SearchRequest& request) {
  return Search(candidates, request).outcome();
}

}  // namespace bubblesim::tune
