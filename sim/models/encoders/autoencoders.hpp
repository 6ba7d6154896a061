#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "sim/models/encoders/forward_pass.hpp"

/// The autoencoders between pixels and latents, as diffusers' classes.
namespace bubblesim::models {

struct AutoencoderShape {
  enum class Design : std::uint8_t { kl, temporal_decoder, deep_compression, wan, wan_residual, hunyuan, cogvideo };
  /// The channels of each level, from the pixels inward. Each level but the last halves the height and the width.
  using Levels = std::array<double, 4>;

  std::string_view name;
  Design design = Design::kl;
  double latent_channels = 0;
  double scale = 8;              ///< Pixels along one side of a latent pixel.
  bool projects_latent = false;  ///< With 1 × 1 convolutions after the encoder and before the decoder.
  int resnets = 2;               ///< In each level of the encoder. The decoder has one more.
  Levels encoder{128, 256, 512, 512};
  Levels decoder = encoder;
};

namespace shapes {

using Kind = AutoencoderShape::Design;

// clang-format off
constexpr AutoencoderShape
    kl_4    {"AutoencoderKL",                Kind::kl,               4,  8, true},
    kl_16   {"AutoencoderKL",                Kind::kl,               16, 8, false},
    kl_32   {"AutoencoderKLFlux2",           Kind::kl,               32, 8, true},
    temporal{"AutoencoderKLTemporalDecoder", Kind::temporal_decoder, 4,  8, true},
    dc_ae   {"AutoencoderDC",                Kind::deep_compression, 32, 32},
    wan_21  {"AutoencoderKLWan",             Kind::wan,              16, 8, true,  2, {96, 192, 384, 384}},
    qwen    {"AutoencoderKLQwenImage",       Kind::wan,              16, 8, true,  2, {96, 192, 384, 384}},
    wan_22  {"AutoencoderKLWan",             Kind::wan_residual,     48, 16, true, 2, {160, 320, 640, 640},
                                                                                      {256, 512, 1024, 1024}},
    hunyuan {"AutoencoderKLHunyuanVideo",    Kind::hunyuan,          16, 8, true},
    cogvideo{"AutoencoderKLCogVideoX",       Kind::cogvideo,         16, 8, false, 3, {128, 256, 256, 512}};
// clang-format on

}  // namespace shapes

constexpr double colour_channels = 3;

/// Records the encoding of `pixels`, or their decoding, in the pieces that the model's pipeline takes.
void encode_pixels(ForwardPass& pass, const AutoencoderShape& shape, const Extent& pixels);
void decode_pixels(ForwardPass& pass, const AutoencoderShape& shape, const Extent& pixels);

/// Those pieces in words, if the pipeline takes them only when asked to, as its own example does; otherwise empty.
std::string optional_pieces(const AutoencoderShape& shape);

}  // namespace bubblesim::models
