#pragma once

#include "planners/partition/cuts.hpp"

/// Cuts that count blocks and ignore what they cost, as people cut by hand.
namespace bubblesim::partition {

/// Block k of K goes to stage ⌊(k + ½) · stages / K⌋, and other layers stay with the block before them.
/// Returns why not if there are fewer blocks than stages.
Outcome<Cuts> blockwise_cuts(const Workload& workload, int stages);

/// The PULSE paper's baseline (Sun et al., arXiv 2606.19163). Half of the stages share the encoder's blocks equally and
/// half the decoder's; earlier stages take the remainders, and the encoder an odd stage. Returns why not if the model
/// is no UNet or has too few blocks.
Outcome<Cuts> unet_block_cuts(const Workload& workload, int stages);

}  // namespace bubblesim::partition
