#pragma once

#include "planners/model/job_costs.hpp"
#include "planners/model/trial.hpp"

/// Bytes by which the tightest GPU exceeds its usable memory at the least, as `tightest_fit` would find it. Above zero,
/// the plan cannot fit.
namespace bubblesim::model {

/// The simulation sums the same bytes in another order.
constexpr double summing_slack = 1 - 1e-9;

/// For every plan of the job: the parameters, and what one microbatch keeps, spread evenly over the pipeline. Where the
/// job leaves sharding or recomputation open, it assumes the most.
double job_least_excess(const Job& job);

/// For this plan: each device's parameters, and the activations that its order holds at once, without any messages.
double plan_least_excess(const Plan& plan, const Job& job);

/// `try_plan`; or if that bound shows that the plan does not fit, a guess at its excess, with an infinite time.
Trial try_unless_too_large(const Plan& plan, const Job& job, const JobCosts& costs);

}  // namespace bubblesim::model
