#include "planners/model/layer_sums.hpp"

#include <algorithm>

#include "sim/cost/footprint.hpp"
#include "sim/cost/parameters.hpp"

namespace bubblesim::model {

LayerSums::LayerSums(const JobCosts& costs, const Plan& plan) : costs_(costs) {
  const Workload& workload = costs.workload();
  for (int device = 0; device < costs.devices(); ++device) {
    if (costs.speed_class(device) < std::ssize(times_)) continue;
    std::vector<LayerTime>& sums = times_.emplace_back(1);
    for (int l = 0; l < workload.layer_count(); ++l) {
      const LayerTime& time = costs.layers(device)[l];
      const double again = costs.recompute_seconds(device, l, plan.recompute_of(l));
      sums.push_back({sums[l].forward + time.forward, sums[l].input_grad + time.input_grad + again,
                      sums[l].weight_grad + time.weight_grad});
    }
  }
  const cost::ShardingRules sharding = cost::sharding_rules(plan);
  for (int l = 0; l < workload.layer_count(); ++l) {
    const Layer& layer = workload.layers[l];
    const double kept =
        cost::offloads(plan.offload, layer) ? 0 : cost::kept_bytes(workload, l, plan.recompute_of(l), !layer.continues);
    kept_.push_back(kept_[l] + plan.samples_per_gpu() * kept);
    static_.push_back(static_[l] +
                      cost::static_bytes(workload, cost::untied_parameters(workload, l), sharding, plan).total());
  }
}

LayerTime LayerSums::time(int device, int first, int end) const {
  const std::vector<LayerTime>& sums = times_[costs_.speed_class(device)];
  return {sums[end].forward - sums[first].forward, sums[end].input_grad - sums[first].input_grad,
          sums[end].weight_grad - sums[first].weight_grad};
}

std::vector<double> crossing_bytes(const Workload& workload, const std::vector<EdgeKind>& kinds) {
  std::vector<double> bytes(workload.layers.size());
  for (const Edge& edge : workload.edges) {
    if (edge.to.empty() || std::ranges::find(kinds, edge.kind) == kinds.end()) continue;
    bytes[edge.from] += edge.bytes;
    bytes[edge.to.back()] -= edge.bytes;
  }
  double spanning = 0;
  for (std::size_t layer = 0; layer < bytes.size(); ++layer) {
    spanning += bytes[layer];
    bytes[layer] = spanning + workload.layers[layer].output_bytes;
  }
  return bytes;
}

std::vector<double> sent_bytes(const Workload& workload, SkipRouting skips) {
  if (skips == SkipRouting::direct) return crossing_bytes(workload, {EdgeKind::residual});
  return crossing_bytes(workload, {EdgeKind::residual, EdgeKind::skip, EdgeKind::conditioning});
}

}  // namespace bubblesim::model
