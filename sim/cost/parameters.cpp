#include "sim/cost/parameters.hpp"

#include <algorithm>
#include <queue>

#include "sim/core/ranges.hpp"

namespace bubblesim::cost {
namespace {

/// `count` of the indexes below `size`, ascending. Each halves the widest gap that those before it left, so a larger
/// count only adds to a smaller. Index 0 comes last, since nothing runs before it.
std::vector<int> spread_out(int count, int size) {
  std::vector<int> chosen;
  std::priority_queue<std::pair<int, int>> gaps;  // The width, and the index before the gap.
  gaps.emplace(size, 0);
  while (std::ssize(chosen) < std::min(count, size - 1)) {
    const auto [width, start] = gaps.top();
    gaps.pop();
    chosen.push_back(start + width / 2);
    gaps.emplace(width / 2, start);
    gaps.emplace(width - width / 2, chosen.back());
  }
  if (size > 0 && count >= size) chosen.push_back(0);
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace

HeldParameters own_parameters(const Workload& workload, int layer) {
  const Layer& owner = workload.layers[layer];
  HeldParameters own{owner.parameters, trained_parameters(owner), weight_bytes(owner, workload.parameter_bytes)};
  if (layer > 0) return own;
  for (const Encoder& encoder : workload.encoders) own.encoder_bytes += encoder.weight_bytes;
  return own;
}

HeldParameters untied_parameters(const Workload& workload, int layer) {
  HeldParameters held = own_parameters(workload, layer);
  const Layer& holder = workload.layers[layer];
  if (holder.tied_to < 0) return held;
  const bool trained = workload.layers[holder.tied_to].frozen_parameters < holder.tied_parameters;
  const Layer copy{.parameters = holder.tied_parameters, .frozen_parameters = trained ? 0 : holder.tied_parameters};
  held += {copy.parameters, trained_parameters(copy), weight_bytes(copy, workload.parameter_bytes)};
  return held;
}

HeldParameters held_parameters(const Workload& workload, const Plan& plan, int layer) {
  const int original = workload.layers[layer].tied_to;
  const bool copies = original >= 0 && plan.device_of(original) != plan.device_of(layer);
  return copies ? untied_parameters(workload, layer) : own_parameters(workload, layer);
}

double gathered_bytes(const Workload& workload, const HeldParameters& parameters) {
  const ParameterBytes& bytes = workload.parameter_bytes;
  return parameters.weight_bytes - parameters.trained * (bytes.weight - gathered_width(bytes));
}

StaticBytes static_bytes(const Workload& workload, const HeldParameters& parameters, const ShardingRules& sharding,
                         const Plan& plan) {
  const ParameterBytes& bytes = workload.parameter_bytes;
  const bool has_buckets = sharding.group > 1 && sharding.optimizer_shards == 1;
  const double gradient = plan.step_in_backward ? 0 : bytes.gradient + (has_buckets ? bytes.bucket : 0);
  return {parameters.weight_bytes / sharding.weight_shards + parameters.encoder_bytes,
          parameters.trained * gradient / sharding.gradient_shards,
          plan.offload.optimizer ? 0 : parameters.trained * bytes.optimizer / sharding.optimizer_shards,
          sharding.weight_shards > 1 ? 0 : parameters.trained * (bytes.cast + bytes.fp8)};
}

double swappable_bytes(const Layer& layer, const ParameterBytes& bytes) {
  if (layer.block < 0) return 0;
  return weight_bytes(layer, bytes) - (layer.frozen_parameters > 0 ? trained_parameters(layer) * bytes.weight : 0);
}

std::vector<SwappedBlock> swapped_blocks(const Workload& workload, const Plan& plan, int device) {
  if (plan.swap_blocks == 0) return {};
  std::vector<SwappedBlock> blocks;
  for (const Stage& stage : plan.stages) {
    for (int l = stage.first_layer; stage.device == device && l <= stage.last_layer; ++l) {
      const Layer& layer = workload.layers[l];
      if (layer.block < 0) continue;
      if (l == stage.first_layer || layer.block != workload.layers[l - 1].block) blocks.push_back({l});
      const double bytes = swappable_bytes(layer, workload.parameter_bytes);
      blocks.back().last_layer = l;
      blocks.back().bytes += bytes;
      blocks.back().has_backward |= layer.output_gradient;
      if (layer.frozen_parameters == 0) blocks.back().trained_bytes += bytes;
    }
  }
  return transformed(spread_out(plan.swap_blocks, static_cast<int>(blocks.size())),
                     [&](int index) { return blocks[index]; });
}

}  // namespace bubblesim::cost
