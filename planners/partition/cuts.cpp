#include "planners/partition/cuts.hpp"

#include <fmt/core.h>

#include "sim/plan/exportable.hpp"

namespace bubblesim::partition {

std::vector<Stage> stages_from(const Cuts& cuts, const std::vector<int>& devices, int layers) {
  invariant(cuts.size() + 1 == devices.size(), "cuts and stages do not match");
  std::vector<Stage> stages;
  stages.reserve(devices.size());
  for (std::size_t s = 0; s < devices.size(); ++s) {
    stages.push_back({s == 0 ? 0 : cuts[s - 1], (s < cuts.size() ? cuts[s] : layers) - 1, devices[s]});
  }
  return stages;
}

std::vector<int> looped_placement(int devices, int laps) {
  std::vector<int> placement(static_cast<std::size_t>(devices) * laps);
  for (int s = 0; s < devices * laps; ++s) placement[s] = s % devices;
  return placement;
}

std::vector<int> wave_placement(int devices, int waves) {
  std::vector<int> placement = looped_placement(devices, 2 * waves);
  for (int s = 0; s < 2 * waves * devices; ++s) {
    if (s / devices % 2 == 1) placement[s] = devices - 1 - placement[s];
  }
  return placement;
}

std::vector<int> cut_points(const Workload& workload, bool exportable) {
  std::vector<int> points{0};
  for (int layer = 1; layer < workload.layer_count(); ++layer) {
    // Only the middle of a module can be refused.
    if (exportable && workload.layers[layer].continues &&
        plan::why_not_exportable({stages_from({layer}, {0, 0}, workload.layer_count()), Orders(1)}, workload))
      continue;
    points.push_back(layer);
  }
  points.push_back(workload.layer_count());
  return points;
}

Infeasible too_few_layers(std::int64_t stages, int pieces) {
  return {fmt::format("it needs {} stages, and the workload's layers can be cut into only {}; use fewer stages", stages,
                      pieces)};
}

}  // namespace bubblesim::partition
