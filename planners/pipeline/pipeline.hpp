#pragma once

#include <functional>

#include "planners/model/job_costs.hpp"
#include "planners/model/problem.hpp"
#include "planners/partition/cuts.hpp"
#include "planners/strategies.hpp"

/// The steps that every strategy takes: place, cut, order, recompute.
namespace bubblesim::pipeline {

/// Gives the plan the sharding of its settings. A shard group or a style that has nothing to act on is dropped from
/// both.
void take_sharding(Planned& planned);

/// Whether a strategy that is left the choice can shard the optimizer.
bool may_shard_unasked(const Settings& settings);

/// A plan in the making.
struct Draft {
  const Job& job;
  model::JobCosts costs;
  Planned planned;

  /// Without stages or orders, and with the defaults of the choices that the job leaves open.
  explicit Draft(const Job& asked);
};

/// Cuts for stages on `devices`, where the user gave none and asked for `balanced`.
using Partitioner = std::function<Outcome<partition::Cuts>(Draft& draft, const std::vector<int>& devices)>;
/// Orders within the problem's `in_flight`, which lets a microbatch through.
using Scheduler = std::function<Orders(Draft& draft, const model::ScheduleProblem& problem)>;

/// Evens out the stages' forward, backward and recomputation times, each on its own device.
Outcome<partition::Cuts> balanced_partition(Draft& draft, const std::vector<int>& devices);
/// PULSE's, for one wave.
Outcome<partition::Cuts> skip_aware_partition(Draft& draft, const std::vector<int>& devices);

/// AdaPipe's, for one stage per device.
Outcome<partition::Cuts> memory_aware_partition(Draft& draft, const std::vector<int>& devices);

/// The cuts that the job's rule gives, where `balanced` stands for a strategy's `own` partitioner.
Outcome<partition::Cuts> partition_by_rule(Draft& draft, const std::vector<int>& devices, const Partitioner& own);

struct PipelineRecipe {
  int stages_per_device = 1;
  bool waves = false;  ///< Stages run down and up the devices; otherwise round them.
  Partitioner partition = balanced_partition;
  Scheduler schedule;
  bool split = false;
  int in_flight = model::unlimited;  ///< Unless the user gives one.
};

Outcome<Planned> plan_pipeline(const Job& job, const PipelineRecipe& recipe);
/// With stage s on `devices[s]`, whatever the recipe says of placement.
Outcome<Planned> plan_pipeline(const Job& job, const PipelineRecipe& recipe, const std::vector<int>& devices);

/// The answer to a job whose `give_up_seconds` are below `bound`.
Infeasible cannot_beat(double bound);

}  // namespace bubblesim::pipeline
