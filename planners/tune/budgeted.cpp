#include "planners/tune/budgeted.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace bubblesim::tune {
namespace {

/// A try takes time in proportion to the layers, so small models get more: this many layers' worth.
constexpr int layers_per_budget = 400, least_tries = 4;
constexpr std::size_t sketches_per_try = 6;
/// With more layers than this, the search seldom ends with less than this share of its sketch's distance from the
/// bound.
constexpr int small_model_layers = 32;
constexpr double least_share_of_gap = 0.4;

/// Its bound, and a bubble like that of four stages per GPU.
double likely_seconds(const Evaluator& evaluator, int index) {
  constexpr double typical_chunks = 4;
  const Candidate& candidate = evaluator.candidates()[index];
  return evaluator[index].least_seconds * (1 + (candidate.pp - 1) / (typical_chunks * candidate.microbatches));
}

}  // namespace

Budget::Budget(Evaluator& evaluator, std::optional<int> tries, ContestRules rules, const StepWatcher& watcher)
    : evaluator_(evaluator), rules_(rules), watcher_(watcher) {
  const std::vector<Candidate>& candidates = evaluator.candidates();
  for (int index = 0; index < std::ssize(candidates); ++index) {
    if (candidates[index].budgeted()) budgeted_.push_back(index);
  }
  if (budgeted_.empty()) return;
  const int layers = candidates[budgeted_.front()].workload->layer_count();
  tries_ = tries.value_or(std::max(least_tries, layers_per_budget / layers));
  hope_ = tries || layers <= small_model_layers ? 0 : least_share_of_gap;
}

double Budget::to_beat(int candidate) const {
  return std::min({rules_.most_seconds, own_best_, rules_.to_beat(evaluator_.candidates()[candidate], leading_)});
}

double Budget::worst_sketch(int candidate) const {
  const double bound = evaluator_[candidate].least_seconds;
  if (hope_ == 0) return HUGE_VAL;
  const double by_gap = bound + (to_beat(candidate) - bound) / hope_;
  // The search's steps do little for a large pipeline.
  constexpr double least_share_if_large = 0.95;
  return evaluator_.candidates()[candidate].large() ? std::min(by_gap, to_beat(candidate) / least_share_if_large)
                                                    : by_gap;
}

bool Budget::could_win(int candidate) const {
  const auto open = [&] {
    return evaluator_[candidate].status == CandidateStatus::open &&
           evaluator_[candidate].least_seconds < to_beat(candidate);
  };
  while (open() && !evaluator_[candidate].screened) evaluator_.screen(candidate);
  return open();
}

void Budget::try_in_turn(std::vector<int> chosen, int tries) {
  for (; tries > 0; --tries) {
    std::erase_if(chosen, [&](int index) { return !could_win(index) || guesses_.at(index) > worst_sketch(index); });
    if (chosen.empty() || !watcher_(static_cast<int>(evaluator_.candidates().size()))) return;
    const std::size_t known = evaluator_.fitting().size();
    evaluator_.evaluate(chosen.front(),
                        {chosen.begin() + 1, chosen.begin() + std::min<std::ptrdiff_t>(tries, std::ssize(chosen))});
    if (evaluator_.fitting().size() > known) own_best_ = std::min(own_best_, evaluator_.fitting().back().seconds);
  }
}

void Budget::try_likeliest(const Evaluation* leader) {
  if (leader != nullptr) leading_ = leader->seconds;
  for (const int index : budgeted_) {
    if (tries_ == 0 || !could_win(index)) continue;
    likeliest_.push_back(index);
    guesses_[index] = likely_seconds(evaluator_, index);
  }
  const auto guess = [&](int index) { return guesses_.at(index); };
  std::ranges::stable_sort(likeliest_, {}, guess);
  likeliest_.resize(std::min(likeliest_.size(), tries_ * sketches_per_try));
  const auto limit = [&](int index) { return worst_sketch(index); };
  for (auto next = likeliest_.begin();
       next != likeliest_.end() && watcher_(static_cast<int>(evaluator_.candidates().size())); ++next) {
    if (!evaluator_.candidates()[*next].strategy().sketch) continue;
    guesses_[*next] = evaluator_.sketch(*next, limit, {next + 1, likeliest_.end()});
  }
  std::ranges::stable_sort(likeliest_, {}, guess);
  try_in_turn(likeliest_, tries_ - 1);
}

void Budget::try_beside(const Evaluation* leader) {
  if (leader != nullptr) leading_ = leader->seconds;
  const auto wiring = [](const Candidate& c) {
    return std::tie(c.space->engine, c.pp, c.dp, c.tp, c.cp, c.ring, c.microbatch_size, c.layout);
  };
  std::vector<int> chosen = likeliest_;
  for (const int index : budgeted_) {
    const Candidate& candidate = evaluator_.candidates()[index];
    if (tries_ == 0 || leader == nullptr || wiring(candidate) != wiring(evaluator_.candidates()[leader->candidate]))
      continue;
    chosen.insert(chosen.begin(), index);
    guesses_[index] = 0;
  }
  try_in_turn(std::move(chosen), std::min(tries_, 1));
  rules_.tie_margin = 0;
  for (const int index : budgeted_) {
    if (could_win(index)) evaluator_.leave_untried(index);
  }
}

}  // namespace bubblesim::tune
