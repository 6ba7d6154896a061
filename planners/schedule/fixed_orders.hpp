#pragma once

#include <optional>

#include "planners/model/problem.hpp"

/// Orders that do not depend on times. `in_flight` is at least 1.
namespace bubblesim::schedule {

/// All forwards and then all backwards, in rounds of `in_flight` microbatches.
Orders gpipe_orders(int devices, int microbatches, int in_flight);

/// Device d runs `devices` - d forwards and then alternates. A lower `in_flight` scales all those counts, rounding up.
Orders one_f_one_b_orders(int devices, int microbatches, int in_flight);

/// PyTorch's ScheduleInterleaved1F1B, on `looped_placement`. Empty where PyTorch refuses the count of microbatches.
std::optional<Orders> interleaved_orders(int devices, int chunks, int microbatches);

/// The order in which, were every pass one slot long, no microbatch would ever wait once it has started. On one wave
/// this is the pattern of PULSE's ILP, extended. Backwards are whole. `in_flight` must let one microbatch through.
Orders no_wait_orders(const model::ScheduleProblem& problem);

/// Those of the orders above that suit the problem's placement, as starting points for a search. If it is split, each
/// comes with its weight gradients as early and as late as `in_flight` allows.
std::vector<Orders> regular_orders(const model::ScheduleProblem& problem);

}  // namespace bubblesim::schedule
