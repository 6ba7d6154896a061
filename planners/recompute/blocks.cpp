#include "planners/recompute/blocks.hpp"

#include <algorithm>
#include <utility>

namespace bubblesim::recompute {
namespace {

/// Per layer, the place of its block within its stage, from 1; or 0 outside the blocks.
std::vector<int> places_in_stages(const Workload& workload, const std::vector<Stage>& stages) {
  std::vector<int> places(workload.layers.size());
  for (const Stage& stage : stages) {
    for (int layer = stage.first_layer, place = 0, last_block = -1; layer <= stage.last_layer; ++layer) {
      const int block = workload.layers[layer].block;
      if (block < 0) continue;
      if (std::exchange(last_block, block) != block) ++place;
      places[layer] = place;
    }
  }
  return places;
}

}  // namespace

std::vector<Recompute> first_blocks(const Workload& workload, const std::vector<Stage>& stages, int count) {
  std::vector<Recompute> recompute;
  for (const int place : places_in_stages(workload, stages))
    recompute.push_back({.whole = place > 0 && place <= count});
  return recompute;
}

int recomputed_blocks(const Workload& workload, const std::vector<Stage>& stages,
                      const std::vector<Recompute>& recompute) {
  const std::vector<int> places = places_in_stages(workload, stages);
  int most = 0;
  for (std::size_t layer = 0; layer < recompute.size(); ++layer) {
    if (recompute[layer].any()) most = std::max(most, places[layer]);
  }
  return most;
}

std::optional<int> count_of_first_blocks(const Workload& workload, const Plan& plan) {
  const int count = recomputed_blocks(workload, plan.stages, plan.recompute);
  if (plan.recompute.empty() || plan.recompute == first_blocks(workload, plan.stages, count)) return count;
  return std::nullopt;
}

}  // namespace bubblesim::recompute
