#pragma once

#include "sim/models/encoders/forward_pass.hpp"

/// Sana's autoencoder, DC-AE f32c32: three levels of resnets, and three of linear attention.
namespace bubblesim::models {

void encode_deep_compression(ForwardPass& pass, const Extent& pixels, double latent_channels);
void decode_deep_compression(ForwardPass& pass, const Extent& latent);

}  // namespace bubblesim::models
