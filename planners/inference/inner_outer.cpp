#include "planners/inference/inner_outer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/core/text.hpp"
#include "sim/workload/unet_outline.hpp"

namespace bubblesim::inference::planning {
namespace {

Infeasible cannot_split_inner_outer(const Infeasible& why) { return {why.reason + "; use --split balanced"}; }

/// The first layer of every module of the blocks, and of the head.
std::vector<int> module_starts(const workload::UNetOutline& outline) {
  std::vector<int> starts;
  for (const workload::WholeBlock& block : outline.blocks())
    starts.insert(starts.end(), block.modules.begin(), block.modules.end());
  starts.push_back(outline.up.back().end);
  return starts;
}

}  // namespace

Outcome<partition::Cuts> inner_outer_cuts(const Workload& workload, int gpus, const partition::RangeCost& seconds) {
  const Outcome<workload::UNetOutline> outline = workload::unet_outline(workload);
  if (!outline) return cannot_split_inner_outer(outline.why());
  const std::vector<int> starts = module_starts(*outline);
  const int layers = workload.layer_count();
  const int inner_gpus = gpus - 1;

  std::vector<int> inside;  // The starts of its modules, and its end.
  double best = HUGE_VAL;
  for (std::size_t depth = 0; depth < std::min(outline->down.size(), outline->up.size()); ++depth) {
    const int first = outline->down[outline->down.size() - 1 - depth].first;
    const workload::WholeBlock& mirror = outline->up[depth];
    for (const int end : {mirror.first, mirror.last_resnet, mirror.end}) {
      const auto from = std::ranges::lower_bound(starts, first);
      const auto to = std::ranges::lower_bound(starts, end);
      if (first == 0 || end == layers || to - from < inner_gpus) continue;
      const double outer = seconds(inner_gpus, 0, first) + seconds(inner_gpus, end, layers);
      const double slowest = std::max(outer, seconds(0, first, end) / inner_gpus);
      if (slowest >= best) continue;
      best = slowest;
      inside.assign(from, to + 1);
    }
  }
  if (inside.empty()) return cannot_split_inner_outer({fmt::format("the UNet has too few modules for {} GPUs", gpus)});

  partition::Cuts cuts = *partition::balanced_cuts(inside, inner_gpus, seconds);
  cuts.insert(cuts.begin(), inside.front());
  cuts.push_back(inside.back());
  return cuts;
}

std::optional<Infeasible> refuse_cuts_inside_modules(const Workload& workload, const partition::Cuts& cuts) {
  const Outcome<workload::UNetOutline> outline = workload::unet_outline(workload);
  if (!outline) return cannot_split_inner_outer(outline.why());
  const std::vector<int> starts = module_starts(*outline);
  for (const int cut : cuts) {
    if (std::ranges::binary_search(starts, cut)) continue;
    const auto next = std::ranges::upper_bound(starts, cut);
    return Infeasible{fmt::format("an inner-outer split keeps modules whole, and layer {} ({}) starts none; cut at {}",
                                  cut, printable(workload.layers[cut].name),
                                  next == starts.begin() ? *next : *(next - 1))};
  }
  return std::nullopt;
}

}  // namespace bubblesim::inference::planning
