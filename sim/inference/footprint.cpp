#include "sim/inference/footprint.hpp"

#include <algorithm>
#include <map>

#include "sim/core/ranges.hpp"
#include "sim/cost/context.hpp"
#include "sim/inference/encoders.hpp"
#include "sim/inference/tensors.hpp"

namespace bubblesim::inference {
namespace {

struct RangeUse {
  double stale_samples = 0;  ///< The most whose keys and values its stale passes keep.
  int neighbours = 0;        ///< Of the GPU's patch in those.
};

ResidentBytes resident_for(const std::map<LayerRange, RangeUse>& ranges, const Workload& workload,
                           const std::vector<SpatialTraffic>& spatial) {
  std::vector<bool> held(workload.layers.size());
  std::vector<double> stale(workload.layers.size());
  for (const auto& [range, use] : ranges) {
    for (int layer = range.first; layer <= range.last; ++layer) {
      held[layer] = true;
      const double context = spatial[layer].key_value_bytes + use.neighbours * spatial[layer].border_bytes;
      stale[layer] = std::max(stale[layer], use.stale_samples * context);
    }
  }
  ResidentBytes bytes;
  for (int index = 0; index < workload.layer_count(); ++index) {
    if (!held[index]) continue;
    const Layer& layer = workload.layers[index];
    const double copied = layer.tied_to >= 0 && !held[layer.tied_to] ? layer.tied_parameters : 0;
    bytes.weights += weight_bytes(layer, workload.parameter_bytes) + copied * workload.parameter_bytes.weight;
    bytes.stale += stale[index];
  }
  return bytes;
}

}  // namespace

std::vector<ResidentBytes> resident_bytes(const InferencePlan& plan, const Workload& workload) {
  std::vector<std::map<LayerRange, RangeUse>> ranges(plan.gpus);
  for (const Operation& pass : plan.operations) {
    if (pass.kind != Operation::Kind::pass) continue;
    for (const int gpu : pass.gpus) {
      RangeUse& use = ranges[gpu][pass.layers];
      if (!is_stale(pass.context)) continue;
      const double keepers = trades_heads(pass.context) ? pass.shares() : 1;
      use.stale_samples = std::max(use.stale_samples, batch_of(pass.branches) / keepers);
      if (trades_heads(pass.context)) continue;
      use.neighbours = (gpu != pass.gpus.front() ? 1 : 0) + (gpu != pass.gpus.back() ? 1 : 0);
    }
  }
  const std::vector<SpatialTraffic> spatial = cost::spatial_traffic(workload);
  const int shards = plan.shard_weights ? plan.gpus : 1;
  return transformed(ranges, [&](const auto& of_gpu) {
    ResidentBytes bytes = resident_for(of_gpu, workload, spatial);
    bytes.weights = bytes.weights / shards + held_encoder_bytes(workload, shards);
    return bytes;
  });
}

double working_bytes(const Workload& workload, LayerRange layers) {
  // At each layer, the change in the bytes that wait.
  std::vector<double> change(workload.layers.size() + 1);
  for (const Edge& edge : workload.edges) {
    if (edge.to.empty() || edge.from > layers.last) continue;
    int until = std::min(edge.to.back(), layers.last);
    if (edge.from < layers.first) {
      const auto beyond = std::ranges::upper_bound(edge.to, layers.last);
      if (beyond == edge.to.begin()) continue;
      until = *(beyond - 1);
    }
    // A skip shares its storage with the input of the layer after its producer.
    const bool shared = edge.kind == EdgeKind::skip && edge.from >= layers.first &&
                        edge.bytes == workload.layers[edge.from].output_bytes;
    const int since = std::max(edge.from + (shared ? 2 : 1), layers.first);
    if (since > until) continue;
    change[since] += edge.bytes;
    change[until + 1] -= edge.bytes;
  }
  double waiting = 0;
  double most = 0;
  for (int index = layers.first; index <= layers.last; ++index) {
    const Layer& layer = workload.layers[index];
    const double input = index == 0 ? latent_bytes(workload) : workload.layers[index - 1].output_bytes;
    waiting += change[index];
    most = std::max(most, waiting + input + std::max(layer.output_bytes, layer.workspace_bytes));
  }
  return most;
}

}  // namespace bubblesim::inference
