#include "sim/cost/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/cost/passes.hpp"

namespace bubblesim::cost {
namespace {

/// The layer's `count` largest fused attentions. A cross-attention has fewer keys than the self-attention beside it.
std::vector<Op> self_attentions(const Layer& layer, int count) {
  std::vector<Op> ops = layer.ops;
  std::erase_if(ops, [](const Op& op) { return op.kind != OpKind::attention; });
  std::ranges::stable_sort(ops, {}, [](const Op& op) { return -op.flops; });
  ops.resize(std::min<std::size_t>(ops.size(), count));
  return ops;
}

/// Attention to one GPU's keys, and the sum of its result with those before. In 32 bits, that sum reads the running
/// result and the new one, and writes the former.
std::vector<Op> ring_block(std::vector<Op> attentions, const SpatialTraffic& spatial, int ring) {
  for (Op& op : attentions) {
    op.flops /= ring;
    op.depth /= ring;
  }
  constexpr double merged_tensors = 5;
  attentions.push_back({.activation_bytes = merged_tensors * spatial.query_bytes, .kernels = spatial.attentions});
  return attentions;
}

/// Ulysses trades queries, keys, values and results in an all-to-all each, and copies each into the order of its heads
/// before and after. A ring launches one exchange in each step but the last.
LayerTime exchanging_time(const Workload& workload, int layer, const SpatialTraffic& spatial, const GpuProfile& gpu,
                          ContextSplit split, double samples_per_gpu) {
  const int traded = split.ulysses > 1 ? 4 * spatial.attentions : 0;
  const double copied = traded > 0 ? 2 * (2 * spatial.query_bytes + spatial.key_value_bytes) : 0;
  const Op copies{.activation_bytes = 2 * copied, .kernels = 2 * traded};
  const double calls = traded + (split.ring - 1.0) * spatial.attentions;
  return added_time(workload, layer, {&copies, 1}, {calls, calls}, gpu, samples_per_gpu);
}

/// Keys and values go on in all steps but the last. Their gradients start with the first block that is another GPU's,
/// and follow one step behind, so the last of them travels after the last block.
std::vector<RingStep> ring_steps(int ring, double block_seconds, double block_bytes, Direction direction) {
  std::vector<RingStep> steps(ring, {block_seconds, block_bytes});
  steps.back().bytes = 0;
  if (direction == Direction::forward) return steps;
  steps.emplace_back();
  for (int step = 2; step <= ring; ++step) steps[step].bytes += block_bytes;
  return steps;
}

}  // namespace

bool has_fused_attention(const Layer& layer) { return std::ranges::count(layer.ops, OpKind::attention, &Op::kind) > 0; }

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

std::optional<std::string> attention_split_fault(const Workload& workload, ContextSplit split) {
  int heads = 0;  // What divides those of every layer.
  for (const Layer& layer : workload.layers) {
    const SpatialTraffic& spatial = layer.spatial;
    if (spatial.attentions == 0) continue;
    if (split.ring > 1 && !layer.ops.empty() && !has_fused_attention(layer))
      return "ring attention is not modelled with plain attention; drop --attention plain or the ring";
    const double key_heads =
        spatial.query_bytes > 0 ? spatial.heads * spatial.key_value_bytes / 2 / spatial.query_bytes : 0;
    heads = std::gcd(heads, spatial.heads);
    if (key_heads < spatial.heads && key_heads == static_cast<int>(key_heads) &&
        workload.family == Family::language_model)
      heads = std::gcd(heads, static_cast<int>(key_heads));
  }
  if (heads % split.ulysses == 0) return std::nullopt;
  return fmt::format("Ulysses cannot divide {} attention heads among {} GPUs; use --ring {}", heads, split.ulysses,
                     split.gpus() / std::gcd(heads, split.gpus()));
}

double exchange_buffer_bytes(const SpatialTraffic& spatial, ContextSplit split) {
  // An all-to-all has a buffer to receive into. A ring has two each for keys and values and for their gradients.
  const double bytes = std::max(split.ulysses > 1 ? spatial.query_bytes + spatial.key_value_bytes : 0,
                                split.ring > 1 ? 4 * spatial.key_value_bytes : 0);
  return bytes / std::max(spatial.attentions, 1);
}

SharedAttention shared_attention(const Workload& workload, int layer, const SpatialTraffic& spatial,
                                 const GpuProfile& gpu, ContextSplit split, double samples, Direction direction) {
  SharedAttention shared;
  if (spatial.attentions == 0) return shared;
  if (split.ulysses > 1) {
    shared.first_bytes = samples * (spatial.query_bytes + spatial.key_value_bytes) / split.ring;
    shared.second_bytes = samples * spatial.query_bytes / split.ring;
    if (direction == Direction::backward) std::swap(shared.first_bytes, shared.second_bytes);
  }
  const double share = samples / split.gpus();
  const auto pass = direction == Direction::forward ? &LayerTime::forward : &LayerTime::input_grad;
  shared.added_seconds = exchanging_time(workload, layer, spatial, gpu, split, share).*pass;
  if (split.ring == 1) return shared;

  const auto seconds = [&](const std::vector<Op>& ops) { return operations_time(workload, ops, gpu, share).*pass; };
  const std::vector<Op> attentions = self_attentions(workload.layers[layer], spatial.attentions);
  double block = 0;
  if (const double modelled = seconds(workload.layers[layer].ops); modelled > 0 && !attentions.empty()) {
    // As a share, so that it also holds for measured times.
    const double scale = layer_time(workload, layer, gpu, share).*pass / modelled;
    shared.replaced_seconds = scale * seconds(attentions);
    block = scale * seconds(ring_block(attentions, spatial, split.ring));
  }
  shared.steps = ring_steps(split.ring, block, share * spatial.key_value_bytes, direction);
  return shared;
}

}  // namespace bubblesim::cost
