#include "planners/partition/blockwise.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/text.hpp"
#include "sim/workload/unet_outline.hpp"

namespace bubblesim::partition {
namespace {

/// The first layer of each block of a UNet as the PULSE paper counts them: a whole down
/// or up block, where a downsampler opens the next block and the middle closes the last one of the encoder.
struct UNetBlockStarts {
  std::vector<int> encoder, decoder;
};

Outcome<UNetBlockStarts> unet_block_starts(const Workload& workload) {
  const Outcome<workload::UNetOutline> outline = workload::unet_outline(workload);
  if (!outline) return Infeasible{outline.why().reason + "; use --partition blockwise"};
  UNetBlockStarts starts;
  std::optional<int> downsampler;
  for (const workload::WholeBlock& block : outline->down) {
    starts.encoder.push_back(downsampler.value_or(block.first));
    downsampler = block.sampler == block.first ? std::nullopt : block.sampler;
  }
  for (const workload::WholeBlock& block : outline->up) starts.decoder.push_back(block.first);
  return starts;
}

}  // namespace

Outcome<Cuts> blockwise_cuts(const Workload& workload, int stages) {
  const std::vector<int> starts = workload::block_starts(workload);
  const auto blocks = static_cast<std::int64_t>(starts.size());
  if (blocks < stages && stages > 1) {
    return Infeasible{fmt::format("{} stages cannot be made of {}; use --partition balanced or fewer stages", stages,
                                  counted(blocks, "whole block"))};
  }
  Cuts cuts;
  for (std::int64_t k = 1; k < blocks; ++k) {
    if ((2 * k + 1) * stages / (2 * blocks) > std::ssize(cuts)) cuts.push_back(starts[k]);
  }
  return cuts;
}

Outcome<Cuts> unet_block_cuts(const Workload& workload, int stages) {
  const Outcome<UNetBlockStarts> starts = unet_block_starts(workload);
  if (!starts) return starts.why();
  Cuts firsts;
  for (const auto& [half, share] : {std::pair{&starts->encoder, (stages + 1) / 2}, {&starts->decoder, stages / 2}}) {
    const int blocks = static_cast<int>(half->size());
    if (blocks < share) {
      return Infeasible{fmt::format("{} stages cannot be made of {} and {}; use --partition balanced or fewer stages",
                                    stages, counted(std::ssize(starts->encoder), "down block"),
                                    counted(std::ssize(starts->decoder), "up block"))};
    }
    for (int stage = 0; stage < share; ++stage)
      firsts.push_back((*half)[stage * (blocks / share) + std::min(stage, blocks % share)]);
  }
  return Cuts(firsts.begin() + 1, firsts.end());
}

}  // namespace bubblesim::partition
