#pragma once

#include <optional>
#include <vector>

#include "planners/settings.hpp"

namespace bubblesim::model {

/// Per layer under `full` and `selective`. Empty under the other rules, which start from no recomputation.
inline std::vector<Recompute> fixed_recompute(const Workload& workload, std::optional<RecomputeRule> rule) {
  std::vector<Recompute> recompute;
  if (rule != RecomputeRule::full && rule != RecomputeRule::selective) return recompute;
  recompute.reserve(workload.layers.size());
  for (const Layer& layer : workload.layers) {
    recompute.push_back(rule == RecomputeRule::full ? full_recompute(layer) : selective_recompute(layer));
  }
  return recompute;
}

}  // namespace bubblesim::model
