#pragma once

#include <optional>
#include <vector>

#include "sim/plan/plan.hpp"

/// Recomputation that a trainer can be told with one number, as by Megatron-LM's `--recompute-method block`.
namespace bubblesim::recompute {

/// Per layer, if each stage checkpoints its first `count` blocks. A block that a cut divides counts in both stages.
std::vector<Recompute> first_blocks(const Workload& workload, const std::vector<Stage>& stages, int count);

/// The most blocks of which any stage recomputes something.
int recomputed_blocks(const Workload& workload, const std::vector<Stage>& stages,
                      const std::vector<Recompute>& recompute);

/// The count for which the plan recomputes `first_blocks`, if there is one.
std::optional<int> count_of_first_blocks(const Workload& workload, const Plan& plan);

}  // namespace bubblesim::recompute
