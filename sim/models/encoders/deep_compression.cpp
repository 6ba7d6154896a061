#include "sim/models/encoders/deep_compression.hpp"

#include <array>
#include <cmath>
#include <cstddef>

#include "sim/models/encoders/autoencoders.hpp"

namespace bubblesim::models {
namespace {

struct DcLevel {
  double channels;
  int encoder_blocks, decoder_blocks;
  bool attends;
};
constexpr std::array<DcLevel, 6> dc_levels{{{128, 2, 3, false},
                                            {256, 2, 3, false},
                                            {512, 2, 3, false},
                                            {512, 3, 3, true},
                                            {1024, 3, 3, true},
                                            {1024, 3, 3, true}}};
constexpr double dc_head_width = 32;

Live dc_convolve(ForwardPass& pass, const Extent& x, const Extent& result, bool bias = true) {
  return pass.product(OpKind::convolution, x, result, 3 * 3 * x.channels, bias);
}

/// diffusers' RMSNorm with a bias, which works on 32-bit copies.
Live dc_norm(ForwardPass& pass, const Extent& x) {
  pass.add_weights(2 * x.channels);
  pass.hold(x.with_frames(pass.element_bytes() < sizeof(float) ? 2 : 1), sizeof(float));
  return pass.written_out(x, 7);
}

Live dc_resnet(ForwardPass& pass, const Live& x) {
  Live y = dc_convolve(pass, x, x);
  y = pass.copy(y);
  y = dc_convolve(pass, y, x, false);
  y = dc_norm(pass, y);
  return pass.combine(y);
}

/// Over the queries, keys and values, and over a second set of them that a 5 × 5 convolution makes.
Live dc_linear_attention(ForwardPass& pass, const Live& x) {
  const Live heads = pass.copy(pass.linear(x, 3 * x.channels, false));
  Live blurred = pass.product(OpKind::convolution, heads, heads, 5 * 5, false);
  blurred = pass.product(OpKind::convolution, blurred, heads, dc_head_width, false);
  const Live both = pass.written_out(heads.with_channels(2 * heads.channels), 3);
  // The values get a row of ones, whose result is the denominator.
  const double count = 2 * x.channels / dc_head_width, rows = dc_head_width + 1;
  const Extent attended = x.with_channels(2 * x.channels);
  pass.activation_product({dc_head_width, count, rows}, x.positions(), 2 * attended.elements());
  Live y = pass.activation_product({x.positions(), count, rows}, dc_head_width, attended.elements());
  y = pass.written_out(attended, 2);
  y = pass.linear(y, x.channels, false);
  return pass.combine(dc_norm(pass, y));
}

Live dc_gated_convolution(ForwardPass& pass, const Live& x) {
  const Extent inner = x.with_channels(4 * x.channels);
  Live y = pass.product(OpKind::convolution, x, inner.with_channels(2 * inner.channels), x.channels, true);
  y = pass.copy(y);
  y = pass.product(OpKind::convolution, y, y, 3 * 3, true);
  y = pass.combine(pass.copy(inner));
  y = pass.product(OpKind::convolution, y, x, inner.channels, false);
  return pass.combine(dc_norm(pass, y));
}

Live dc_block(ForwardPass& pass, const DcLevel& level, const Live& x) {
  return level.attends ? dc_gated_convolution(pass, dc_linear_attention(pass, x)) : dc_resnet(pass, x);
}

/// A convolution, plus a shortcut that moves pixels into channels or back.
Live dc_resample(ForwardPass& pass, const Extent& x, const Extent& result) {
  const Live y = dc_convolve(pass, x, result);
  return pass.combine(pass.written_out(y, 2));
}

}  // namespace

void encode_deep_compression(ForwardPass& pass, const Extent& pixels, double latent_channels) {
  Live x = dc_convolve(pass, pixels, pixels.with_channels(dc_levels.front().channels));
  for (std::size_t level = 0; level < dc_levels.size(); ++level) {
    const Live input = x;  // The caller of a level keeps it.
    for (int i = 0; i < dc_levels[level].encoder_blocks; ++i) x = dc_block(pass, dc_levels[level], x);
    if (level + 1 == dc_levels.size()) break;
    x = dc_resample(pass, x, {dc_levels[level + 1].channels, 1, std::ceil(x.height / 2), std::ceil(x.width / 2)});
  }
  dc_resample(pass, x, x.with_channels(latent_channels));
}

void decode_deep_compression(ForwardPass& pass, const Extent& latent) {
  Live x = dc_resample(pass, latent, latent.with_channels(dc_levels.back().channels));
  for (std::size_t level = dc_levels.size(); level-- > 0;) {
    const Live input = x;
    if (level + 1 < dc_levels.size()) {
      const Extent large{x.channels, 1, 2 * x.height, 2 * x.width};
      x = dc_resample(pass, pass.pointwise(large, x.elements()), large.with_channels(dc_levels[level].channels));
    }
    for (int i = 0; i < dc_levels[level].decoder_blocks; ++i) x = dc_block(pass, dc_levels[level], x);
  }
  x = pass.copy(dc_norm(pass, x));
  dc_convolve(pass, x, x.with_channels(colour_channels));
}

}  // namespace bubblesim::models
