#include "sim/models/encoders/autoencoders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "sim/models/encoders/deep_compression.hpp"
#include "sim/models/encoders/resnet_autoencoder.hpp"

namespace bubblesim::models {
namespace {

/// A causal autoencoder keeps the first frame apart, and makes one latent frame of this many after it.
constexpr double frames_per_latent = 4;
/// The `decode_chunk_size` in the example of Stable Video Diffusion's pipeline.
constexpr double temporal_decoder_frames = 8;
/// The frames after the first, and the pixels, of HunyuanVideo's tiles, and the steps between tiles.
constexpr double tile_frames = 16, tile_frame_step = 12, tile_pixels = 256, tile_pixel_step = 192;

/// `count` pieces of one side, each `length` long.
struct Pieces {
  double length = 0, count = 0;
};

/// Pieces of `length` that start every `step`, the last of which are cut short.
std::vector<Pieces> overlapping(double side, double length, double step) {
  const double whole = side < length ? 0 : std::floor((side - length) / step) + 1;
  std::vector<Pieces> pieces;
  if (whole > 0) pieces.push_back({length, whole});
  for (auto i = static_cast<int>(whole); i * step < side; ++i) pieces.push_back({side - i * step, 1});
  return pieces;
}

/// The chunks of `frames` frames, where `unit` frames of the input make a latent one.
std::vector<Pieces> chunks_of(AutoencoderShape::Design design, double frames, double unit) {
  using Design = AutoencoderShape::Design;
  const auto first_and_rest = [&](double first, double length) {
    std::vector<Pieces> pieces{{first, 1}};
    const double rest = std::floor((frames - first) / length);
    // The caches of earlier frames are full only after the second chunk.
    if (rest > 0) pieces.push_back({length, 1});
    if (rest > 1) pieces.push_back({length, rest - 1});
    return pieces;
  };
  if (design == Design::wan || design == Design::wan_residual) return first_and_rest(1, unit);
  if (design == Design::cogvideo) {
    return first_and_rest(std::min(frames, 2 * unit + std::fmod(frames, 2 * unit)), 2 * unit);
  }
  if (design == Design::temporal_decoder) return overlapping(frames, temporal_decoder_frames, temporal_decoder_frames);
  const double scale = unit / frames_per_latent;
  if (design != Design::hunyuan || frames <= tile_frames * scale) return {{frames, 1}};
  return overlapping(frames, tile_frames * scale + 1, tile_frame_step * scale);
}

Extent latent_of(const AutoencoderShape& shape, const Extent& pixels) {
  const bool causal = shape.design != AutoencoderShape::Design::temporal_decoder;
  return {shape.latent_channels, causal ? std::floor((pixels.frames - 1) / frames_per_latent) + 1 : pixels.frames,
          std::ceil(pixels.height / shape.scale), std::ceil(pixels.width / shape.scale)};
}

void run_in_pieces(ForwardPass& pass, const AutoencoderShape& shape, const Extent& pixels, bool decodes) {
  const Extent latent = latent_of(shape, pixels);
  const Live input = pass.hold(decodes ? latent : pixels);
  if (shape.design == AutoencoderShape::Design::deep_compression) {
    pass.run_again(1);
    return decodes ? decode_deep_compression(pass, input) : encode_deep_compression(pass, input, latent.channels);
  }

  const double scale = decodes ? 1 / shape.scale : 1;
  const bool tiled =
      shape.design == AutoencoderShape::Design::hunyuan && std::max(input.height, input.width) > tile_pixels * scale;
  const auto tiles_of = [&](double side) {
    return tiled ? overlapping(side, tile_pixels * scale, tile_pixel_step * scale) : std::vector<Pieces>{{side, 1}};
  };
  ResnetAutoencoder model(pass, shape);
  std::vector<Live> results;
  for (const Pieces& chunk : chunks_of(shape.design, input.frames, decodes ? 1 : frames_per_latent)) {
    const auto hold_results = [&](double count, const Extent& result) {
      results.push_back(pass.hold(result.with_frames(result.frames * count)));
    };
    const Extent whole = decodes ? pixels : latent;
    const Extent result = whole.with_frames(whole.frames * chunk.length / input.frames);
    hold_results(chunk.count - 1, result);
    for (const Pieces& rows : tiles_of(input.height)) {
      for (const Pieces& columns : tiles_of(input.width)) {
        pass.run_again(chunk.count * rows.count * columns.count);
        const Extent piece{input.channels, chunk.length, rows.length, columns.length};
        decodes ? model.decode(piece) : model.encode(piece);
      }
    }
    hold_results(1, result);
  }
  pass.run_again(1);
  pass.copy(decodes ? pixels : latent);  // Joins the pieces.
}

}  // namespace

void encode_pixels(ForwardPass& pass, const AutoencoderShape& shape, const Extent& pixels) {
  run_in_pieces(pass, shape, pixels, false);
}

void decode_pixels(ForwardPass& pass, const AutoencoderShape& shape, const Extent& pixels) {
  run_in_pieces(pass, shape, pixels, true);
}

std::string optional_pieces(const AutoencoderShape& shape) {
  using Design = AutoencoderShape::Design;
  if (shape.design == Design::hunyuan) return fmt::format("in tiles of {} pixels (enable_tiling)", tile_pixels);
  if (shape.design != Design::temporal_decoder) return "";
  return fmt::format("on {} frames at a time (decode_chunk_size)", temporal_decoder_frames);
}

}  // namespace bubblesim::models
