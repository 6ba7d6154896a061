#pragma once

#include <functional>

#include "planners/model/problem.hpp"
#include "planners/strategies.hpp"

/// How the named strategies order their work, within the problem's `in_flight`, which lets a microbatch through.
namespace bubblesim::pipeline {

/// Gives the plan orders that depend on no times, and returns false if it has none for the problem.
using FixedSchedule = std::function<bool(Planned& planned, const model::ScheduleProblem& problem)>;

bool gpipe_schedule(Planned& planned, const model::ScheduleProblem& problem);
bool one_f_one_b_schedule(Planned& planned, const model::ScheduleProblem& problem);
/// PyTorch's order, where it has one within the limit.
bool interleaved_schedule(Planned& planned, const model::ScheduleProblem& problem);
/// For one wave and the ordering `slots`: the pattern, unless the paper's ILP finds an order of fewer slots.
bool slot_schedule(Planned& planned, const model::ScheduleProblem& problem);

using Scheduler = std::function<Orders(const model::ScheduleProblem& problem, double effort)>;

Orders searched_schedule(const model::ScheduleProblem& problem, double effort);
/// With no more in flight than PyTorch's interleaved order has, unless the problem sets a limit.
Orders searched_interleaved_schedule(const model::ScheduleProblem& problem, double effort);

/// Lets an ILP improve the plan's orders, or prove them the best, if the problem is small.
void solve_orders(Planned& planned, const model::ScheduleProblem& problem);

}  // namespace bubblesim::pipeline
