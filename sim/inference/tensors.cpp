#include "sim/inference/tensors.hpp"

#include <algorithm>

namespace bubblesim {
namespace {

double Traffic::*traffic_kind(EdgeKind kind) {
  if (kind == EdgeKind::skip) return &Traffic::skip;
  return kind == EdgeKind::residual ? &Traffic::main : &Traffic::conditioning;
}

}  // namespace

std::optional<Traffic> tensors_between(const Workload& workload, LayerRange from, LayerRange to) {
  from.last = std::min(from.last, to.first - 1);
  Traffic traffic;
  bool joined = from.contains(to.first - 1);
  if (joined) traffic.main = workload.layers[from.last].output_bytes;
  for (const Edge& edge : workload.edges) {
    if (!from.contains(edge.from)) continue;
    const auto user = std::ranges::lower_bound(edge.to, to.first);
    if (user == edge.to.end() || *user > to.last) continue;
    traffic.*traffic_kind(edge.kind) += edge.bytes;
    joined = true;
  }
  return joined ? std::optional(traffic) : std::nullopt;
}

Traffic tensors_leaving(const Workload& workload, LayerRange layers) {
  // A range that starts one past the end uses nothing but the last layer's output.
  return tensors_between(workload, layers, {layers.last + 1, workload.layer_count()}).value_or(Traffic{});
}

double latent_bytes(const Workload& workload) {
  return workload.input_bytes > 0 ? workload.input_bytes : workload.layers.back().output_bytes;
}

bool describes_spatial_traffic(const Workload& workload) {
  return std::ranges::any_of(workload.layers, [](const Layer& layer) { return layer.spatial != SpatialTraffic{}; });
}

std::vector<SpatialTraffic> spatial_traffic(const Workload& workload) {
  const bool described = describes_spatial_traffic(workload);
  std::vector<SpatialTraffic> traffic;
  traffic.reserve(workload.layers.size());
  for (const Layer& layer : workload.layers) {
    const SpatialTraffic assumed{
        .attentions = 1, .query_bytes = layer.output_bytes, .key_value_bytes = 2 * layer.output_bytes};
    traffic.push_back(described ? layer.spatial : assumed);
  }
  return traffic;
}

}  // namespace bubblesim
