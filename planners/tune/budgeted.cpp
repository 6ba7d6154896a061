#include "planners/tune/budgeted.hpp"

#include <algorithm>
#include <cmath>

namespace bubblesim::tune {
namespace {

/// Candidates that use the same links in the same way.
using Wiring = std::tuple<int, int, int, int, int, Layout>;
Wiring wiring_of(const Settings& settings) {
  return {settings.pp, settings.dp, settings.tp, settings.cp, settings.ring, settings.layout};
}

/// Corrects the evaluator's guesses by what simulations showed.
class Forecast {
 public:
  explicit Forecast(const Evaluator& evaluator) : evaluator_(evaluator) {}

  void learn(int candidate, const std::optional<Evaluation>& evaluation) {
    const Settings& settings = evaluator_.candidates()[candidate].job.settings;
    if (!evaluation || !evaluation->fits()) {
      failed_sizes_[wiring_of(settings)] = settings.microbatch_size;
      return;
    }
    const double ratio = evaluation->seconds / std::max(evaluator_.likely_seconds(candidate), 1e-12);
    least_ratio_ = ratios_.empty() ? ratio : std::min(least_ratio_, ratio);
    double& known = ratios_.try_emplace(wiring_of(settings), ratio).first->second;
    known = std::min(known, ratio);
  }

  double seconds(int candidate) const {
    const Settings& settings = evaluator_.candidates()[candidate].job.settings;
    const auto failed = failed_sizes_.find(wiring_of(settings));
    if (failed != failed_sizes_.end() && settings.microbatch_size > failed->second) return HUGE_VAL;
    const auto ratio = ratios_.find(wiring_of(settings));
    return evaluator_.likely_seconds(candidate) * (ratio == ratios_.end() ? least_ratio_ : ratio->second);
  }

 private:
  const Evaluator& evaluator_;
  std::map<Wiring, double> ratios_;
  std::map<Wiring, int> failed_sizes_;
  double least_ratio_ = 1;
};

}  // namespace

std::optional<Evaluation> try_budgeted(Evaluator& evaluator, const Evaluation* leader, int budget) {
  const std::vector<Candidate>& candidates = evaluator.candidates();
  std::vector<int> open;
  for (int index = 0; index < std::ssize(candidates); ++index) {
    if (candidates[index].budgeted && evaluator.screen(index)) open.push_back(index);
  }
  const auto follows_leader = [&](int index) {
    if (leader == nullptr) return false;
    const Settings& own = candidates[index].job.settings;
    const Settings& led = candidates[leader->candidate].job.settings;
    return wiring_of(own) == wiring_of(led) && own.microbatch_size == led.microbatch_size;
  };
  double to_beat = leader != nullptr && leader->fits() ? leader->seconds : HUGE_VAL;
  Forecast forecast(evaluator);
  std::optional<Evaluation> best;
  for (int tried = 0;; ++tried) {
    std::erase_if(open, [&](int index) { return evaluator[index].least_seconds > to_beat; });
    if (open.empty() || tried == budget) break;
    const int next = std::ranges::min(
        open, {}, [&](int index) { return std::pair(!follows_leader(index), forecast.seconds(index)); });
    std::erase(open, next);
    std::optional<Evaluation> evaluation = evaluator.evaluate(next, to_beat, HUGE_VAL);
    forecast.learn(next, evaluation);
    if (evaluation && evaluation->fits()) to_beat = std::min(to_beat, evaluation->seconds);
    if (evaluation && (!best || better_evaluation(*evaluation, *best))) best = std::move(evaluation);
  }
  for (int index : open) evaluator.leave_untried(index);
  return best;
}

}  // namespace bubblesim::tune
