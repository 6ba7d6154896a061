#pragma once

#include <optional>

#include "planners/partition/chain.hpp"

/// The cut that the code of AsyncDiff (Chen et al., arXiv 2406.06911) and Hybridiff (Jung et al., arXiv 2602.21760)
/// lists for SDXL, as a rule for any UNet.
namespace bubblesim::inference::planning {

/// A cut per GPU, of which there are at least two. The last GPU runs what lies before the first cut and after the last,
/// and the others share the inside, cut between modules. The inside starts with a down block. It ends before the up
/// block that mirrors this one, before that block's last resnet, or after it: whichever best evens out `seconds`,
/// whose first argument is a GPU. Returns why not if the model is no UNet, or has too few modules.
Outcome<partition::Cuts> inner_outer_cuts(const Workload& workload, int gpus, const partition::RangeCost& seconds);

/// Why these cuts cannot be those of an inner-outer split, which swaps the outputs of whole modules; empty if they can.
std::optional<Infeasible> refuse_cuts_inside_modules(const Workload& workload, const partition::Cuts& cuts);

}  // namespace bubblesim::inference::planning
