#include "planners/tune/contest.hpp"

#include <algorithm>

namespace bubblesim::tune {
namespace {

/// So many are screened ahead and offered to spare threads, however many those are.
constexpr std::size_t lookahead_length = 24;

}  // namespace

Contest::Contest(Evaluator& evaluator, std::function<bool(const Candidate&)> enters, ContestRules rules,
                 const StepWatcher& watcher)
    : evaluator_(evaluator), enters_(std::move(enters)), rules_(rules), watcher_(watcher) {
  const std::vector<Candidate>& candidates = evaluator.candidates();
  for (int index = 0; index < std::ssize(candidates); ++index) {
    if (!candidates[index].budgeted() && enters_(candidates[index])) set_aside_.push_back(index);
  }
}

void Contest::retire(int shape) { retired_.insert(shape); }

std::vector<int> Contest::undecided() const {
  std::vector<int> candidates = set_aside_;
  for (const auto& entry : queue_) candidates.push_back(entry.second);
  std::erase_if(candidates, [&](int candidate) { return !could_matter(candidate, {rules_.most_seconds}); });
  return candidates;
}

bool Contest::could_matter(int candidate, const ContestRules& rules) const {
  const Evaluator::Entry& entry = evaluator_[candidate];
  const double seconds = rules.tie_margin > 0 ? entry.likely_seconds() : entry.least_seconds;
  const Candidate& rival = evaluator_.candidates()[candidate];
  if (entry.status != CandidateStatus::open || seconds > rules.most_seconds || retired_.contains(rival.shape))
    return false;
  if (winner_ == nullptr) return true;
  const int complexity = rival.complexity();
  if (complexity < winner_->complexity) return seconds <= fastest_ * (1 + simplicity_margin);
  if (complexity == winner_->complexity) return seconds <= winner_->seconds;
  return seconds < rules.to_beat(rival, winner_->seconds);
}

void Contest::judge() {
  std::vector<Evaluation*> entered;
  fastest_ = HUGE_VAL;
  for (Evaluation& evaluation : evaluator_.fitting()) {
    const Candidate& candidate = evaluator_.candidates()[evaluation.candidate];
    if (!enters_(candidate) || retired_.contains(candidate.shape)) continue;
    entered.push_back(&evaluation);
    fastest_ = std::min(fastest_, evaluation.seconds);
  }
  std::erase_if(entered, [&](const Evaluation* one) { return one->seconds > fastest_ * (1 + simplicity_margin); });
  const auto merit = [](const Evaluation* one) { return std::tuple(one->complexity, one->seconds, one->candidate); };
  winner_ = entered.empty() ? nullptr : std::ranges::min(entered, {}, merit);
}

std::vector<int> Contest::next_to_refine() {
  std::vector<int> next;
  for (auto entry = queue_.begin(); entry != queue_.end() && next.size() < lookahead_length;) {
    const int candidate = entry->second;
    if (!matters(candidate)) {
      set_aside_.push_back(candidate);
      entry = queue_.erase(entry);
    } else if (evaluator_[candidate].screened) {
      next.push_back(candidate);
      ++entry;
    } else {
      evaluator_.screen(candidate);
      const auto screened = queue_.emplace(evaluator_[candidate].likely_seconds(), candidate).first;
      if (screened == entry) continue;
      entry = queue_.erase(entry);
    }
  }
  return next;
}

Evaluation* Contest::winner() {
  judge();
  while (true) {
    std::vector<int> next = next_to_refine();
    if (next.empty()) {
      // A new winner may have made some matter again.
      std::erase_if(set_aside_, [&](int candidate) {
        return matters(candidate) && queue_.emplace(evaluator_[candidate].likely_seconds(), candidate).second;
      });
      if (queue_.empty()) return winner_;
      continue;
    }
    if (!watcher_(static_cast<int>(queue_.size()))) return winner_;
    const int candidate = queue_.extract(queue_.begin()).value().second;
    next.erase(next.begin());
    const std::size_t known = evaluator_.fitting().size();
    evaluator_.refine(candidate, next);
    if (evaluator_[candidate].status == CandidateStatus::open)
      queue_.emplace(evaluator_[candidate].likely_seconds(), candidate);
    if (evaluator_.fitting().size() == known) continue;
    judge();
    while (!queue_.empty() && queue_.rbegin()->first > fastest_ * (1 + simplicity_margin))
      set_aside_.push_back(queue_.extract(std::prev(queue_.end())).value().second);
  }
}

}  // namespace bubblesim::tune
