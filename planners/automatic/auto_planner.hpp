#pragma once

#include "planners/pipeline/pipeline.hpp"

namespace bubblesim::automatic {

/// Searches cuts, placement, order and recomputation together, simulates its best finds and the plans of `rivals`, and
/// returns the fastest that fits, or else the nearest to fitting. Whatever the job's settings fix stays fixed.
Outcome<Planned> plan_automatically(const Job& job, const std::vector<Strategy>& rivals);

/// As `Strategy::sketch`.
double sketch_seconds(const Job& job);
/// The same for a recipe whose orders are searched.
double recipe_sketch_seconds(Job job, const pipeline::PipelineRecipe& recipe);

}  // namespace bubblesim::automatic
