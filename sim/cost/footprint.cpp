#include "sim/cost/footprint.hpp"

#include <algorithm>

#include "sim/cost/layer_costs.hpp"

namespace bubblesim::cost {
namespace {

bool has_own_checkpoint(const Workload& workload, const Plan& plan, int layer) {
  return !workload.layers[layer].continues || plan.stages[plan.stage_of(layer)].first_layer == layer ||
         !plan.recompute_of(layer - 1).whole;
}

double input_bytes_of(const Workload& workload, int layer) {
  return layer == 0 ? workload.input_bytes : workload.layers[layer - 1].output_bytes;
}

/// Per layer, the bytes of the edges that it keeps in order to run its forward again.
std::vector<double> kept_edge_bytes(const Workload& workload, const Plan& plan) {
  std::vector<double> bytes(workload.layers.size());
  if (plan.recompute.empty()) return bytes;
  for (const Edge& edge : workload.edges) {
    int counted_in = -1;
    for (int user : edge.to) {
      const int stage = plan.stage_of(user);
      if (!plan.recompute[user].whole || stage == counted_in) continue;
      counted_in = stage;
      if (!shares_saved_input(workload, plan, edge, plan.stages[stage].device)) bytes[user] += edge.bytes;
    }
  }
  return bytes;
}

/// Per layer, the bytes of the skips inside its stage that span it: live in the forward, or as gradients later.
std::vector<double> spanning_skip_bytes(const Workload& workload, const Plan& plan) {
  std::vector<double> bytes(workload.layers.size() + 1);
  for (const Edge& edge : workload.edges) {
    if (edge.kind != EdgeKind::skip || plan.stage_of(edge.from) != plan.stage_of(edge.to.back())) continue;
    bytes[edge.from + 1] += edge.bytes;
    bytes[edge.to.back()] -= edge.bytes;
  }
  for (std::size_t layer = 1; layer < bytes.size(); ++layer) bytes[layer] += bytes[layer - 1];
  return bytes;
}

double encoders_working_bytes(const Workload& workload) {
  double most = 0;
  for (const Encoder& encoder : workload.encoders) most = std::max(most, encoder.working_bytes);
  return most;
}

}  // namespace

double offloaded_bytes(const Workload& workload, const Plan& plan, int layer) {
  if (!offloads(plan.offload, workload.layers[layer])) return 0;
  const Recompute recompute = plan.recompute_of(layer);
  return plan.samples_per_gpu() *
         kept_bytes(workload, layer, recompute, !recompute.whole || has_own_checkpoint(workload, plan, layer));
}

std::uint64_t units_that_need_input(const Layer& layer) {
  if (layer.saves_input) return 0;
  std::uint64_t units = 0;
  for (std::size_t unit = 0; unit < layer.units.size(); ++unit)
    units |= std::uint64_t{layer.units[unit].reads_input} << unit;
  return units != 0 ? units : 1;
}

double kept_bytes(const Workload& workload, int layer, const Recompute& recompute, bool own_checkpoint) {
  if (recompute.whole) return own_checkpoint ? input_bytes_of(workload, layer) : 0;
  const Layer& keeper = workload.layers[layer];
  double bytes = keeper.saved_bytes;
  if (!recompute.any()) return bytes;
  for (int unit = 0; unit < std::ssize(keeper.units); ++unit) {
    if (recompute.has(unit)) bytes -= keeper.units[unit].saved_bytes;
  }
  const bool keeps_input = (recompute.units & units_that_need_input(keeper)) != 0;
  return std::max(bytes, 0.0) + (keeps_input ? input_bytes_of(workload, layer) : 0);
}

bool shares_saved_input(const Workload& workload, const Plan& plan, const Edge& edge, int device) {
  const int next = edge.from + 1;
  if (edge.kind != EdgeKind::skip || edge.bytes != workload.layers[edge.from].output_bytes) return false;
  if (offloads(plan.offload, workload.layers[next])) return false;
  if (plan.device_of(edge.from) != device || plan.device_of(next) != device) return false;
  return plan.recompute_of(next).whole ? has_own_checkpoint(workload, plan, next) : workload.layers[next].saves_input;
}

std::vector<StageActivations> stage_activations(const Workload& workload, const Plan& plan) {
  const std::vector<double> edges = kept_edge_bytes(workload, plan);
  const std::vector<double> skips = spanning_skip_bytes(workload, plan);
  const ContextSplit split = context_split(plan::mesh_of(plan));
  const std::vector<SpatialTraffic> spatial = plan.cp > 1 ? spatial_traffic(workload) : std::vector<SpatialTraffic>{};
  std::vector<StageActivations> stages;
  for (const Stage& stage : plan.stages) {
    StageActivations sum;
    double checkpoint = 0;  // Restored since the start of the current checkpoint.
    double peak = 0;
    for (int l = stage.first_layer; l <= stage.last_layer; ++l) {
      const Layer& layer = workload.layers[l];
      const Recompute recompute = plan.recompute_of(l);
      const bool own = !recompute.whole || has_own_checkpoint(workload, plan, l);
      const double kept = kept_bytes(workload, l, recompute, own);
      const double restored = std::max(0.0, layer.saved_bytes - (recompute.whole && !layer.saves_input ? 0 : kept));
      checkpoint = (own ? 0 : checkpoint) + restored;
      const double working = layer.workspace_bytes + (plan.cp > 1 ? exchange_buffer_bytes(spatial[l], split) : 0);
      sum.kept += (offloads(plan.offload, layer) ? 0 : kept) + edges[l];
      sum.restored += restored;
      sum.split_working = std::max(sum.split_working, working + skips[l]);
      peak = std::max(peak, sum.kept + checkpoint + working + skips[l]);
    }
    const double size = plan.samples_per_gpu();
    const double encoding = stage.first_layer == 0 ? plan.microbatch_size * encoders_working_bytes(workload) : 0;
    stages.push_back({size * sum.kept, size * sum.restored, size * (peak - sum.kept), size * sum.split_working,
                      std::max(0.0, encoding - size * sum.kept)});
  }
  return stages;
}

ActivationPeak activation_peak(const std::vector<StageActivations>& stages, const std::vector<Action>& order) {
  double held = 0;
  ActivationPeak peak;
  for (std::size_t step = 0; step < order.size(); ++step) {
    const auto [kind, stage, microbatch] = order[step];
    const HeldBytes taken = held_by(stages[stage], kind);
    held += taken.lasting;
    if (held + taken.brief > peak.bytes) peak = {held + taken.brief, step};
    if (kind == ActionKind::backward) held -= stages[stage].kept;
    if (kind == ActionKind::weight_grad) held -= stages[stage].kept + stages[stage].restored;
  }
  return peak;
}

}  // namespace bubblesim::cost
