#pragma once

#include <cstdint>

#include "planners/model/job_costs.hpp"
#include "planners/strategies.hpp"

/// What can be said of a finished plan.
namespace bubblesim::model {

enum class Grade : std::uint8_t { optimal, gap, heuristic };
constexpr std::array<Named<Grade>, 3> grades{
    {{"optimal", Grade::optimal}, {"gap", Grade::gap}, {"heuristic", Grade::heuristic}}};

/// Compares a plan's simulated `seconds` with those of all other orders of the same stages: with the same limit in
/// flight, and with backwards split only if the plan splits any.
struct ScheduleQuality {
  Grade grade = Grade::heuristic;  ///< `gap` if an ILP ran out of nodes before it proved anything optimal.
  double gap = 0;                  ///< The share of the time that another order might save at most.
};
ScheduleQuality schedule_quality(const Planned& planned, const JobCosts& costs, double seconds);

/// The closed forms of PULSE's tuner (Sun et al., arXiv 2606.19163), for a plan of one wave. The paper has pp
/// microbatches per iteration; for other counts, the pipeline's time is scaled in proportion.
struct PaperEstimates {
  double seconds = 0;
  double memory_bytes = 0;  ///< On the innermost device.
};
PaperEstimates paper_estimates(const Plan& plan, const JobCosts& costs);

/// The job's settings, with the degrees, batch and layout of the plan.
Settings settings_of(const Planned& planned);

}  // namespace bubblesim::model
