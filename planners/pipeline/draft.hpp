#pragma once

#include "planners/model/job_costs.hpp"
#include "planners/strategies.hpp"

namespace bubblesim::pipeline {

/// Gives the plan the sharding of its settings. A shard group or a style that has nothing to act on is dropped from
/// both.
void take_sharding(Planned& planned);

/// Whether a strategy that is left the choice can shard the optimizer.
bool may_shard_unasked(const Settings& settings);

/// Whether a strategy is left the choice of sending skips straight to their users, and there are any.
bool may_send_skips_directly(const Workload& workload, const Settings& settings);

/// A plan in the making.
struct Draft {
  const Job& job;
  model::JobCosts costs;
  Planned planned;

  /// Without stages or orders, and with the defaults of the choices that the job leaves open.
  explicit Draft(const Job& asked);
};

}  // namespace bubblesim::pipeline
