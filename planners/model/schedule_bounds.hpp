#pragma once

#include <vector>

#include "planners/model/problem.hpp"

namespace bubblesim::model {

/// Per pass, the least time before it can start and after it ends, were a microbatch alone.
struct HeadsAndTails {
  std::vector<double> head, tail;
};
HeadsAndTails heads_and_tails(const ScheduleProblem& problem, const std::vector<Pass>& passes);
/// The least time for which a stage holds a microbatch's activations.
double lifetime_of(const ScheduleProblem& problem, const HeadsAndTails& margins, int stage);

/// No order is faster than the busiest link.
double link_bound(const ScheduleProblem& problem);
/// The part of that which holds for a simulation of all replicas, whose problem has the times of the slowest at each
/// device.
double shared_link_bound(ScheduleProblem problem);

/// No order is faster: the largest head + work + tail of any device's passes, or what `in_flight` lets through.
/// In a split problem, an order that keeps some backwards whole may be.
double schedule_bound(const ScheduleProblem& problem);
/// Holds for those orders too.
double mixed_schedule_bound(ScheduleProblem problem);

}  // namespace bubblesim::model
