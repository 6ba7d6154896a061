#include "sim/plan/plan.hpp"

#include <algorithm>

namespace bubblesim {

int Plan::stage_of(int layer) const {
  const auto found = std::ranges::partition_point(stages, [&](const Stage& stage) { return stage.last_layer < layer; });
  return static_cast<int>(found - stages.begin());
}

std::string action_text(const Action& action) {
  return std::to_string(action.stage) + "FBIW"[static_cast<int>(action.kind)] + std::to_string(action.microbatch);
}

}  // namespace bubblesim
