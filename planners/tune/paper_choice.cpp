#include "planners/tune/paper_choice.hpp"

#include <bit>
#include <cmath>

#include "planners/model/assessment.hpp"

namespace bubblesim::tune {
namespace {

/// Nothing if there is no plan, or if it does not fit by the formula.
std::optional<double> seconds_on_paper(const Candidate& candidate) {
  // The formulas read only the cuts, so no time is spent on an order.
  Job job = candidate.job;
  job.settings.microbatches = 1;
  job.settings.effort = 0;
  if (job.settings.recompute == RecomputeRule::adaptive) job.settings.recompute = RecomputeRule::none;
  job.settings.solver_nodes = 0;
  Outcome<Planned> planned = make_plan(*candidate.strategy, job);
  if (!planned) return std::nullopt;
  planned->plan.microbatches = candidate.job.settings.microbatches;
  const model::JobCosts costs(job.workload, job.engine, candidate.job.settings);
  const model::PaperEstimates estimates = model::paper_estimates(planned->plan, costs);
  return estimates.memory_bytes <= costs.usable_bytes(job.settings.pp - 1) ? std::optional(estimates.seconds)
                                                                           : std::nullopt;
}

}  // namespace

std::optional<int> paper_choice(const std::vector<Candidate>& candidates, int space) {
  const Settings* plainest = nullptr;
  for (const Candidate& candidate : candidates) {
    if (candidate.space == space && plainest == nullptr) plainest = &candidate.job.settings;
  }
  std::optional<int> choice;
  double least_seconds = HUGE_VAL;
  int settled_shape = -1;
  for (auto index = static_cast<int>(candidates.size()); plainest != nullptr && index-- > 0;) {
    const Candidate& candidate = candidates[index];
    const Settings& settings = candidate.job.settings;
    if (candidate.space != space || candidate.shape == settled_shape) continue;
    if (settings.tp != plainest->tp || settings.cp != plainest->cp || settings.ring != plainest->ring ||
        settings.layout != plainest->layout || settings.recompute != plainest->recompute)
      continue;
    if (!std::has_single_bit(static_cast<unsigned>(settings.microbatch_size)) || settings.microbatches < settings.pp)
      continue;
    const std::optional<double> seconds = seconds_on_paper(candidate);
    if (!seconds) continue;
    settled_shape = candidate.shape;
    if (*seconds > least_seconds) continue;
    least_seconds = *seconds;
    choice = index;
  }
  return choice;
}

}  // namespace bubblesim::tune
