#pragma once

#include <functional>

#include "planners/model/problem.hpp"
#include "planners/pipeline/draft.hpp"

/// How the named strategies order their work, within the problem's `in_flight`, which lets a microbatch through. Each
/// records in the plan where its orders came from.
namespace bubblesim::pipeline {

/// Gives the plan orders that depend on no times, and returns false if it has none for the problem.
using FixedSchedule = std::function<bool(Planned& planned, const model::ScheduleProblem& problem)>;

bool gpipe_schedule(Planned& planned, const model::ScheduleProblem& problem);
bool one_f_one_b_schedule(Planned& planned, const model::ScheduleProblem& problem);
/// PyTorch's order, where it has one within the limit.
bool interleaved_schedule(Planned& planned, const model::ScheduleProblem& problem);
/// For one wave and the ordering `slots`: the pattern, unless the paper's ILP finds an order of fewer slots.
bool slot_schedule(Planned& planned, const model::ScheduleProblem& problem);

using Scheduler = std::function<Orders(Draft& draft, const model::ScheduleProblem& problem)>;

Orders searched_schedule(Draft& draft, const model::ScheduleProblem& problem);
/// With no more in flight than PyTorch's interleaved order has, unless the problem sets a limit.
Orders searched_interleaved_schedule(Draft& draft, const model::ScheduleProblem& problem);
/// For one wave: a searched or regular order, which an ILP improves or proves if the problem is small.
Orders solved_wave_schedule(Draft& draft, const model::ScheduleProblem& problem);

}  // namespace bubblesim::pipeline
