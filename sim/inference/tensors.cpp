#include "sim/inference/tensors.hpp"

#include <algorithm>

#include "sim/workload/unet_outline.hpp"

namespace bubblesim::inference {
namespace {

double Traffic::*traffic_kind(EdgeKind kind) {
  if (kind == EdgeKind::skip) return &Traffic::skip;
  return kind == EdgeKind::residual ? &Traffic::main : &Traffic::conditioning;
}

/// As AsyncDiff's and Hybridiff's code has it. A block that lies wholly in `layers` is one module, and a down block
/// returns its skips beside its output, though one of them is that output. Of any other block, each resnet, attention
/// module and sampler counts. Every GPU makes the conditioning itself.
Traffic module_outputs(const Workload& workload, const workload::UNetOutline& outline, LayerRange layers) {
  Traffic traffic;
  const auto add_module_before = [&](int end) {
    if (layers.contains(end - 1)) traffic.main += workload.layers[end - 1].output_bytes;
  };
  std::vector<bool> returns_skips(workload.layers.size());
  add_module_before(outline.down.front().first);
  for (const workload::WholeBlock& block : outline.blocks()) {
    add_module_before(block.end);
    if (!layers.contains(block.first) || !layers.contains(block.end - 1)) {
      std::for_each(block.modules.begin() + 1, block.modules.end(), add_module_before);
    } else if (block.end <= outline.down.back().end) {
      std::fill(returns_skips.begin() + block.first, returns_skips.begin() + block.end, true);
    }
  }
  for (const Edge& edge : workload.edges) {
    if (edge.kind == EdgeKind::skip && returns_skips[edge.from]) traffic.skip += edge.bytes;
  }
  if (const int head = outline.up.back().end; head < workload.layer_count()) {
    if (outline.head_norm && layers.contains(head)) traffic.main += workload.layers[head - 1].output_bytes;
    add_module_before(workload.layer_count());
  }
  return traffic;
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

Traffic payload_bytes(const Workload& workload, LayerRange layers, Payload payload) {
  if (payload == Payload::crossing) return tensors_leaving(workload, layers);
  return module_outputs(workload, *workload::unet_outline(workload), layers);
}

double latent_bytes(const Workload& workload) {
  return workload.input_bytes > 0 ? workload.input_bytes : workload.layers.back().output_bytes;
}

}  // namespace bubblesim::inference
