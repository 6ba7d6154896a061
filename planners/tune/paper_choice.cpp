#include "planners/tune/paper_choice.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "planners/model/assessment.hpp"
#include "planners/model/recompute_rule.hpp"

namespace bubblesim::tune {
namespace {

/// Nothing if there is no plan, or if it does not fit by the formula.
std::optional<double> seconds_on_paper(const Candidate& candidate) {
  // The formulas read only the cuts, so no time is spent on an order.
  Job job = candidate.job();
  job.settings.as_published = true;
  job.settings.microbatches = 1;
  job.settings.effort = 0;
  if (model::follows_memory(job.settings.recompute)) job.settings.recompute = RecomputeRule::none;
  job.settings.solver_nodes = 0;
  Outcome<Planned> planned = make_plan(candidate.strategy(), job);
  if (!planned) return std::nullopt;
  planned->plan.microbatches = candidate.microbatches;
  const model::JobCosts costs(job.workload, job.engine, candidate.job().settings);
  const model::PaperEstimates estimates = model::paper_estimates(planned->plan, costs);
  return estimates.memory_bytes <= costs.usable_bytes(job.settings.pp - 1) ? std::optional(estimates.seconds)
                                                                           : std::nullopt;
}

}  // namespace

std::optional<int> paper_choice(const std::vector<Candidate>& candidates, const SearchSpace& space) {
  const auto plainest = std::ranges::find(candidates, &space, &Candidate::space);
  const auto unsearched = [](const Candidate& c) {
    return std::tie(c.space, c.tp, c.cp, c.ring, c.layout, c.recompute, c.sharding, c.skips);
  };
  std::optional<int> choice;
  double least_seconds = HUGE_VAL;
  int settled_shape = -1;
  for (auto index = static_cast<int>(candidates.size()); plainest != candidates.end() && index-- > 0;) {
    const Candidate& candidate = candidates[index];
    if (candidate.shape == settled_shape || unsearched(candidate) != unsearched(*plainest)) continue;
    if (!std::has_single_bit(static_cast<unsigned>(candidate.microbatch_size)) || candidate.microbatches < candidate.pp)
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
