#pragma once

#include "sim/models/parts/unet.hpp"

/// The UNet of k-diffusion's blocks, which Stable Diffusion's ×2 latent upscaler uses. The time embedding modulates its
/// norms, it has one skip per level and no middle, and it resamples with a fixed filter.
namespace bubblesim::models {

/// Whether the config's first block is of this kind. Then all must be.
bool has_k_blocks(Config& config);

/// In the result, `Mixer::attention` stands for cross-attention.
UNet read_k_unet(Config& config, const WorkloadRequest& request);

/// Everything from the input convolution on.
Outcome<Workload> finish_k_unet(Config& config, Tape& tape, const UNet& unet, const Image& latent);

}  // namespace bubblesim::models
