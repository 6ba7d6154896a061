#pragma once

#include "planners/pipeline/pipeline.hpp"

/// The Schedulers of the named strategies. Each records in the draft where its orders came from.
namespace bubblesim::pipeline {

Orders gpipe_schedule(Draft& draft, const model::ScheduleProblem& problem);
Orders one_f_one_b_schedule(Draft& draft, const model::ScheduleProblem& problem);
/// PyTorch's order where it has one within the limit, and otherwise a searched one.
Orders interleaved_schedule(Draft& draft, const model::ScheduleProblem& problem);
Orders searched_schedule(Draft& draft, const model::ScheduleProblem& problem);
/// For one wave: a searched or regular order, which an ILP improves or proves if the problem is small.
Orders solved_wave_schedule(Draft& draft, const model::ScheduleProblem& problem);

}  // namespace bubblesim::pipeline
