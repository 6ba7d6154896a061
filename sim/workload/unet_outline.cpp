#include "sim/workload/unet_outline.hpp"

#include <algorithm>
#include <numeric>

#include "sim/core/text.hpp"

namespace bubblesim::workload {
namespace {

/// "unet.up_blocks.1.attentions.0.norm" is in `up`, in block "up_blocks.1", and in its "attentions" number "0".
struct DiffusersPath {
  std::vector<WholeBlock> UNetOutline::*side = nullptr;
  std::string block, kind, number;
};

std::vector<std::string> path_words(const Layer& layer) {
  return split(layer.module.empty() ? layer.name : layer.module, ".");
}

DiffusersPath diffusers_path(const Layer& layer) {
  std::vector<std::string> words = path_words(layer);
  const std::size_t length = words.size();
  words.resize(length + 3);
  for (std::size_t i = 0; i < length; ++i) {
    if (words[i] == "mid_block") return {&UNetOutline::middle, words[i], words[i + 1], words[i + 2]};
    if (words[i] != "down_blocks" && words[i] != "up_blocks") continue;
    return {words[i] == "up_blocks" ? &UNetOutline::up : &UNetOutline::down, words[i] + "." + words[i + 1],
            words[i + 2], words[i + 3]};
  }
  return {};
}

UNetOutline outline_from_paths(const Workload& workload) {
  UNetOutline outline;
  DiffusersPath before;
  for (int layer = 0; layer < workload.layer_count(); ++layer) {
    outline.head_norm |= workload.layers[layer].module.ends_with("conv_norm_out");
    DiffusersPath path = diffusers_path(workload.layers[layer]);
    if (path.side == nullptr) continue;
    std::vector<WholeBlock>& side = outline.*path.side;
    // A layer between two modules goes with the earlier one.
    if (before.side != nullptr) (outline.*before.side).back().end = layer;
    if (path.block != before.block) side.push_back({.first = layer, .last_resnet = layer});
    WholeBlock& block = side.back();
    block.end = layer + 1;
    if (block.modules.empty() || path.kind != before.kind || path.number != before.number) {
      block.modules.push_back(layer);
      if (path.kind == "resnets") block.last_resnet = layer;
      if (path.kind.ends_with("samplers")) block.sampler = layer;
    }
    before = std::move(path);
  }
  return outline;
}

UNetOutline outline_from_skips(const Workload& workload) {
  int last_start = -1;
  int first_end = workload.layer_count();
  for (const Edge& edge : workload.edges) {
    if (edge.kind != EdgeKind::skip || edge.to.empty()) continue;
    last_start = std::max(last_start, edge.from);
    first_end = std::min(first_end, edge.to.front());
  }
  UNetOutline outline;
  if (last_start >= first_end) return outline;
  const std::vector<int> starts = block_starts(workload);
  int head = workload.layer_count();
  while (head > starts.back() + 1 && workload.layers[head - 1].block < 0) --head;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const int first = starts[i];
    const int end = i + 1 < starts.size() ? starts[i + 1] : head;
    std::vector<WholeBlock>& side = first <= last_start ? outline.down : end > first_end ? outline.up : outline.middle;
    side.push_back({.first = first, .end = end, .modules = {first}, .last_resnet = first});
  }
  return outline;
}

bool goes_down_then_up(const UNetOutline& outline) {
  return !outline.down.empty() && !outline.up.empty() &&
         std::ranges::is_sorted(outline.blocks(), {}, &WholeBlock::first);
}

}  // namespace

std::vector<WholeBlock> UNetOutline::blocks() const {
  std::vector<WholeBlock> all = down;
  all.insert(all.end(), middle.begin(), middle.end());
  all.insert(all.end(), up.begin(), up.end());
  return all;
}

Outcome<UNetOutline> unet_outline(const Workload& workload) {
  for (const auto read : {outline_from_paths, outline_from_skips}) {
    if (UNetOutline outline = read(workload); goes_down_then_up(outline)) return outline;
  }
  return Infeasible{"the model is no UNet, whose skips all start on a way down and end on a way up"};
}

std::vector<int> block_starts(const Workload& workload) {
  std::vector<int> starts;
  int block = -1;
  for (int layer = 0; layer < workload.layer_count(); ++layer) {
    if (workload.layers[layer].block <= block) continue;
    block = workload.layers[layer].block;
    starts.push_back(layer);
  }
  if (starts.empty()) {
    starts.resize(workload.layers.size());
    std::iota(starts.begin(), starts.end(), 0);
  }
  return starts;
}

}  // namespace bubblesim::workload
