#pragma once

#include "planners/pipeline/partitioners.hpp"
#include "planners/pipeline/schedulers.hpp"

/// The steps that every strategy takes: place, cut, order, fit in memory.
namespace bubblesim::pipeline {

struct PipelineRecipe {
  int stages_per_device = 1;
  bool waves = false;  ///< Stages run down and up the devices; otherwise round them.
  Partitioner partition = balanced_partition;
  FixedSchedule fixed;
  Scheduler search;     ///< Where there is no `fixed` schedule, or it gives no orders.
  bool solved = false;  ///< Searched orders that needed no fitting go through `solve_orders`.
  bool split = false;
  int in_flight = model::unlimited;  ///< Unless the user gives one.
  /// A time that no plan of the draft beats if it fits, wherever it is cut; or null.
  std::function<double(const Plan&, const model::JobCosts&)> uncut_bound;
};

/// Of several partitions, it takes the fastest that fits, or else the nearest to fitting.
Outcome<Planned> plan_pipeline(const Job& job, const PipelineRecipe& recipe);
/// With stage s on `devices[s]`, whatever the recipe says of placement.
Outcome<Planned> plan_pipeline(const Job& job, const PipelineRecipe& recipe, const std::vector<int>& devices);

/// Those between which `plan_pipeline` chooses; none if the draft's job allows none.
std::vector<std::vector<Stage>> possible_stages(const Draft& draft, const PipelineRecipe& recipe);

/// The answer to a job whose `give_up_seconds` are below `bound`, which is infinite if no plan fits.
Infeasible cannot_beat(double bound);

}  // namespace bubblesim::pipeline
