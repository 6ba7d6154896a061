#pragma once

#include "planners/model/trial.hpp"
#include "planners/pipeline/draft.hpp"
#include "planners/pipeline/schedulers.hpp"

namespace bubblesim::pipeline {

/// Makes the draft's plan fit if it can, and returns its `try_unless_too_large`. The plan recomputes what its rule asks
/// for. Orders that came from `search`, which is null for fixed ones, may be replaced by ones that hold less. `problem`
/// is that of the plan.
model::Trial fit_in_memory(Draft& draft, const model::ScheduleProblem& problem, const Scheduler& search);

}  // namespace bubblesim::pipeline
