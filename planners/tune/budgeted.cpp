#include "planners/tune/budgeted.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace bubblesim::tune {
namespace {

/// A try takes time in proportion to the layers, so small models get more: this many layers' worth.
constexpr int layers_per_budget = 400, least_tries = 4;
constexpr std::size_t sketches_per_try = 6;
/// With more layers than this, the search seldom ends below this share of its sketch.
constexpr int small_model_layers = 32;
constexpr double least_share_of_sketch = 0.9;

/// Its bound, and a bubble like that of four stages per GPU.
double likely_seconds(const Evaluator& evaluator, int index) {
  constexpr double typical_chunks = 4;
  const Candidate& candidate = evaluator.candidates()[index];
  return evaluator[index].least_seconds * (1 + (candidate.pp - 1) / (typical_chunks * candidate.microbatches));
}

}  // namespace

void try_budgeted(Evaluator& evaluator, double to_beat, std::optional<int> tries, const StepWatcher& watcher) {
  const std::vector<Candidate>& candidates = evaluator.candidates();
  const auto could_win = [&](int index) {
    return evaluator[index].status == CandidateStatus::open && evaluator[index].least_seconds < to_beat;
  };
  std::vector<int> open;
  for (int index = 0; index < std::ssize(candidates); ++index) {
    if (candidates[index].budgeted() && could_win(index)) evaluator.screen(index);
    if (candidates[index].budgeted() && could_win(index)) open.push_back(index);
  }
  if (open.empty()) return;
  const int layers = candidates[open.front()].workload->layer_count();
  const std::size_t budget = tries.value_or(std::max(least_tries, layers_per_budget / layers));
  const double hope = tries || layers <= small_model_layers ? 0 : least_share_of_sketch;

  std::map<int, double> guesses;
  for (const int index : open) guesses[index] = likely_seconds(evaluator, index);
  std::vector<int> chosen = open;
  const auto keep_likeliest = [&](std::size_t count) {
    std::ranges::stable_sort(chosen, {}, [&](int index) { return guesses[index]; });
    chosen.resize(std::min(chosen.size(), count));
  };
  const auto goes_on = [&](std::size_t left) { return !watcher || watcher(static_cast<int>(left)); };
  keep_likeliest(budget * sketches_per_try);
  for (auto next = chosen.begin(); next != chosen.end() && goes_on(chosen.size()); ++next) {
    if (candidates[*next].strategy().sketch) guesses[*next] = evaluator.sketch(*next, {next + 1, chosen.end()});
  }
  keep_likeliest(budget);
  while (true) {
    std::erase_if(chosen, [&](int index) { return !could_win(index) || hope * guesses[index] > to_beat; });
    if (chosen.empty() || !goes_on(chosen.size())) break;
    const std::size_t known = evaluator.fitting().size();
    evaluator.evaluate(chosen.front(), {chosen.begin() + 1, chosen.end()});
    if (evaluator.fitting().size() > known) to_beat = std::min(to_beat, evaluator.fitting().back().seconds);
  }
  for (const int index : open) {
    if (could_win(index)) evaluator.leave_untried(index);
  }
}

}  // namespace bubblesim::tune
