#pragma once

#include "planners/partition/cuts.hpp"

/// Cuts that count blocks and ignore what they cost, as people cut by hand.
namespace bubblesim {

/// Block k of K goes to stage ⌊(k + ½) · stages / K⌋, and other layers stay with the block before them.
/// Returns why not if there are fewer blocks than stages.
Outcome<Cuts> blockwise_cuts(const Workload& workload, int stages);

/// The first layer of each block of a UNet as the PULSE paper counts them (Sun et al., arXiv 2606.19163): a whole down
/// or up block, where a downsampler opens the next block and the middle closes the last one of the encoder.
struct UNetBlockStarts {
  std::vector<int> encoder, decoder;
};
Outcome<UNetBlockStarts> unet_block_starts(const Workload& workload);

/// That paper's baseline. Half of the stages share the encoder's blocks equally and half the decoder's; earlier stages
/// take the remainders, and the encoder an odd stage. Returns why not if the model is no UNet or has too few blocks.
Outcome<Cuts> unet_block_cuts(const Workload& workload, int stages);

}  // namespace bubblesim
