#pragma once

#include <optional>
#include <vector>

#include "sim/core/error.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim::workload {

/// A whole down block, the middle, or a whole up block. All its numbers are those of layers.
struct WholeBlock {
  int first = 0, end = 0;
  std::vector<int> modules;    ///< Where its resnets, attention modules and sampler start, from `first` on.
  int last_resnet = 0;         ///< `first` if it has none.
  std::optional<int> sampler;  ///< Where the module that changes the resolution starts.
};

/// The blocks of a UNet, each list in execution order. The embeddings come before them, and the head after.
struct UNetOutline {
  std::vector<WholeBlock> down, middle, up;  ///< Only `middle` may be empty.
  bool head_norm = false;                    ///< The head starts with a norm that is a module of its own.

  std::vector<WholeBlock> blocks() const;
};

/// Reads diffusers' module paths, such as "down_blocks.1.attentions.0". Without those, each of the workload's own
/// blocks is a whole block of one module: a down block up to the last start of a skip, and an up block from the first
/// end of one. Returns why not if neither shows a way down and a way up.
Outcome<UNetOutline> unet_outline(const Workload& workload);

/// The first layer of each of the workload's own blocks. In a workload without blocks, every layer is one.
std::vector<int> block_starts(const Workload& workload);

}  // namespace bubblesim::workload
