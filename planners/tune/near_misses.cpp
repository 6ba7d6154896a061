#include "planners/tune/near_misses.hpp"

#include <algorithm>
#include <cmath>

#include "planners/model/memory_bounds.hpp"

namespace bubblesim::tune {

void come_closer(Evaluator& evaluator, int family, std::optional<Evaluation>& closest) {
  constexpr std::size_t most_shapes = 4;
  const std::vector<Candidate>& candidates = evaluator.candidates();
  std::vector<int> frugal;
  for (int index = 0; index < std::ssize(candidates); ++index) {
    const Candidate& candidate = candidates[index];
    if (candidate.space->family != family || candidate.budgeted()) continue;
    if (frugal.empty() || candidates[frugal.back()].shape != candidate.shape) frugal.push_back(index);
    const Candidate& first = candidates[frugal.back()];
    if (candidate.microbatch_size == first.microbatch_size && candidate.layout == first.layout &&
        candidate.ring == first.ring)
      frugal.back() = index;
  }
  auto hopes =
      transformed(frugal, [&](int index) { return std::pair(model::job_least_excess(evaluator.job(index)), index); });
  std::ranges::sort(hopes);
  hopes.resize(std::min(hopes.size(), most_shapes));
  for (const auto& [least_excess, index] : hopes) {
    const double excess = closest ? closest->excess_bytes : HUGE_VAL;
    if (least_excess > excess) break;
    std::optional<Evaluation> evaluation = evaluator.near_miss(index, excess);
    if (evaluation && (!closest || better_evaluation(*evaluation, *closest))) closest = std::move(evaluation);
  }
}

}  // namespace bubblesim::tune
