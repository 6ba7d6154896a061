#pragma once

#include <utility>
#include <vector>

#include "planners/model/problem.hpp"
#include "planners/schedule/integer_program.hpp"

/// PULSE's schedule ILP (Sun et al., arXiv 2606.19163). Every forward and every whole backward is one slot long, and
/// messages take no time. The paper's x[s, m, d, t] says that pass s of microbatch m runs on device d in slot t.
namespace bubblesim::schedule {

struct SlotProblem {
  int stages = 1, devices = 1, microbatches = 1;
  std::vector<std::pair<int, int>> collocated;  ///< Stages that must share a device.
  int horizon = 0;                              ///< The most slots that a schedule may take.
  int in_flight = model::unlimited;
};

struct SlotSchedule {
  SolverStatus status = SolverStatus::unknown;
  int slots = 0;  ///< This and what follows, if `optimal` or `gap`.
  std::vector<int> placement;
  Orders orders;
};

/// Places and orders the stages to end in the fewest slots, with stage 0 on device 0. Where there are devices enough,
/// each set of collocated stages gets its own, since sharing one cannot help; otherwise the solver places them.
SlotSchedule solve_slots(const SlotProblem& problem, int nodes);

}  // namespace bubblesim::schedule
