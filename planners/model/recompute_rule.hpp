#pragma once

#include <optional>
#include <vector>

#include "planners/settings.hpp"
#include "sim/core/ranges.hpp"

namespace bubblesim::model {

/// Whether the rule recomputes only as much as the memory asks for.
inline bool follows_memory(std::optional<RecomputeRule> rule) {
  return rule == RecomputeRule::adaptive || rule == RecomputeRule::blocks;
}

/// Per layer under `full`, `selective` and `per-op`. Empty under the other rules, which start from no recomputation.
inline std::vector<Recompute> fixed_recompute(const Workload& workload, std::optional<RecomputeRule> rule) {
  if (rule == RecomputeRule::full) return transformed(workload.layers, full_recompute);
  if (rule == RecomputeRule::selective) return transformed(workload.layers, selective_recompute);
  if (rule == RecomputeRule::per_op) return transformed(workload.layers, per_op_recompute);
  return {};
}

}  // namespace bubblesim::model
