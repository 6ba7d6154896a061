#include "sim/models/encoders/resnet_autoencoder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace bubblesim::models {
namespace {

/// The frames before its own that a causal convolution reads.
constexpr double earlier_frames = 2;
/// Wan's norm is a length, a division, two products and a sum.
constexpr int wan_norm_kernels = 5;

}  // namespace

void ResnetAutoencoder::start(bool decodes) {
  decodes_ = decodes;
  ++chunk_;
  next_cache_ = 0;
  // Wan replaces each cache as it goes. CogVideoX keeps all of the last chunk's until this one is done.
  if (is(Design::cogvideo)) earlier_caches_ = std::exchange(caches_, {});
}

void ResnetAutoencoder::cache(const Extent& frames) {
  if (next_cache_ == caches_.size()) caches_.emplace_back();
  caches_[next_cache_++] = pass_.copy(frames);
}

Live ResnetAutoencoder::project(const Extent& x, double channels) {
  return pass_.product(OpKind::convolution, x, x.with_channels(channels), x.channels, true);
}

Live ResnetAutoencoder::convolve_each_frame(const Extent& x, const Extent& result) {
  return pass_.product(OpKind::convolution, x, result, 3 * 3 * x.channels, true);
}

/// With a kernel of `side` × `side` pixels, and of three frames if the model is causal.
Live ResnetAutoencoder::convolve(const Extent& x, const Extent& result, double side) {
  if (!is_causal()) return convolve_each_frame(x, result);
  const double border = is(Design::cogvideo) ? 0 : side - 1;
  const Extent joined = x.with_frames(x.frames + earlier_frames);
  const bool follows = is_wan() && chunk_ > 0;
  const Live old_cache = follows ? caches_[std::min(next_cache_, caches_.size() - 1)] : Live{};
  if (!is(Design::hunyuan)) cache(x.with_frames(is_wan() && !follows ? 1 : earlier_frames));
  Live padded = follows ? pass_.copy(joined) : Live{};
  padded = pass_.copy({x.channels, joined.frames, x.height + border, x.width + border});
  return pass_.product(OpKind::convolution, padded, result, 3 * side * side * x.channels, true);
}

Live ResnetAutoencoder::normalize(const Extent& x) {
  if (is_wan()) {
    pass_.add_weights(x.channels);
    return pass_.written_out(x, wan_norm_kernels);
  }
  // One kernel takes a group norm's moments, one folds them into the weights, and one applies the result.
  pass_.add_weights(2 * x.channels);
  pass_.pointwise({}, x.elements());
  pass_.in_place({x.channels});
  if (!is(Design::cogvideo) || !decodes_) return pass_.copy(x);
  // CogVideoX scales and shifts by projections of the enlarged latent, each of which caches all of its input.
  const Live latent = pass_.copy(x.with_channels(shape_.latent_channels));
  cache(latent);
  cache(latent);
  const Live scale = project(latent, x.channels), shift = project(latent, x.channels);
  const Live normed = pass_.copy(x), scaled = pass_.combine(x);
  return pass_.combine(x);
}

/// The norm and the activation before a convolution. `x` is freed after the norm, unless the caller keeps a copy.
Live ResnetAutoencoder::activated(Live x) {
  x = normalize(x);
  return pass_.copy(x);
}

Live ResnetAutoencoder::resnet(const Live& x, double channels) {
  const Extent result = x.with_channels(channels);
  const auto shortcut = [&] { return channels == x.channels ? x : project(x, channels); };
  Live residual = is_wan() ? shortcut() : x;
  Live y = x;
  for (int i = 0; i < 2; ++i) {
    y = activated(std::move(y));
    y = convolve(y, result);
  }
  if (!is_wan()) residual = shortcut();
  // diffusers' own resnet divides the sum by a constant.
  y = is_causal() ? pass_.combine(y) : pass_.copy(pass_.combine(y));
  return is(Design::temporal_decoder) && decodes_ ? mix_frames(y) : y;
}

/// A resnet along time, and a learned blend of its result with its input.
Live ResnetAutoencoder::mix_frames(const Live& x) {
  Live y = pass_.copy(x);  // With the frames inside the channels.
  for (int i = 0; i < 2; ++i) {
    y = activated(std::move(y));
    y = pass_.product(OpKind::convolution, y, y, 3 * y.channels, true);
  }
  y = pass_.combine(y);
  pass_.add_weights(1);
  const Live spatial = pass_.copy(x), temporal = pass_.copy(y);
  return pass_.combine(x);
}

/// One head, over each frame or, in HunyuanVideo, over all frames under a mask.
Live ResnetAutoencoder::attention(const Live& x) {
  const bool masked = is(Design::hunyuan);
  const double keys = masked ? x.positions() : x.height * x.width;
  const Live mask = masked ? pass_.written_out(x.with_channels(keys), 3) : Live{};
  const Live normed = normalize(x);
  const Live query = pass_.linear(x, x.channels), key = pass_.linear(x, x.channels),
             value = pass_.linear(x, x.channels);
  const Live attended = pass_.attend(query, keys, x.channels);
  return pass_.combine(pass_.linear(attended, x.channels));
}

Live ResnetAutoencoder::middle(const Live& input) {
  Live x = resnet(input, input.channels);
  if (!is(Design::cogvideo)) x = attention(x);
  return resnet(x, x.channels);
}

Live ResnetAutoencoder::downsample(const Live& x, bool halves_time) {
  const Extent result{x.channels, halves_time ? std::ceil(x.frames / 2) : x.frames, std::ceil(x.height / 2),
                      std::ceil(x.width / 2)};
  if (is(Design::hunyuan)) return convolve(x, result);
  // CogVideoX first averages pairs of frames.
  const Live padded = pass_.written_out(x.with_frames(is_wan() ? x.frames : result.frames), is_causal() ? 2 : 1);
  Live y = convolve_each_frame(padded, result.with_frames(padded.frames));
  if (!is_wan() || !halves_time) return y;
  cache(y.with_frames(1));
  if (chunk_ > 0) return pass_.product(OpKind::convolution, pass_.copy(y), result, 3 * x.channels, true);
  pass_.add_weights((3 * x.channels + 1) * x.channels);
  return y;
}

Live ResnetAutoencoder::upsample(const Live& x, bool doubles_time) {
  // The video's first frame stays one frame.
  const bool has_first = is_wan() ? chunk_ == 0 : is(Design::hunyuan) || std::fmod(x.frames, 2) == 1;
  const Extent large{x.channels, doubles_time ? 2 * x.frames - (has_first ? 1 : 0) : x.frames, 2 * x.height,
                     2 * x.width};
  Live y = x;
  if (is_wan() && doubles_time && has_first) {
    cache(x.with_frames(0));
    pass_.add_weights((3 * x.channels + 1) * 2 * x.channels);
  } else if (is_wan() && doubles_time) {
    y = pass_.copy(convolve(x, x.with_channels(2 * x.channels), 1));
  }
  // Causal models enlarge the first frame apart and join it, or put the frames outside the channels and back.
  const Live apart = is(Design::hunyuan) || is(Design::cogvideo) ? pass_.copy(large) : Live{};
  y = pass_.pointwise(large, y.elements());
  if (is(Design::hunyuan)) return convolve(y, large);
  return convolve_each_frame(y, large.with_channels(is(Design::wan) ? x.channels / 2 : x.channels));
}

void ResnetAutoencoder::encode(const Extent& pixels) {
  start(false);
  const Extent packed{pixels.channels * patch() * patch(), pixels.frames, pixels.height / patch(),
                      pixels.width / patch()};
  Live x = convolve(packed, packed.with_channels(shape_.encoder.front()));
  for (std::size_t level = 0; level < shape_.encoder.size(); ++level) {
    // The caller of a level keeps its input. Wan 2.1 has no module around a level, and Wan 2.2 adds a shortcut there.
    const Live input = is(Design::wan) ? Live{} : x;
    const Live shortcut = is(Design::wan_residual) ? pass_.copy(x) : Live{};
    for (int i = 0; i < shape_.resnets; ++i) x = resnet(x, shape_.encoder[level]);
    const bool halves_time = is_causal() && (is(Design::cogvideo) ? level < 2 : level > 0);
    if (level + 1 < shape_.encoder.size()) x = downsample(x, halves_time);
    if (is(Design::wan_residual)) x = pass_.combine(pass_.pointwise(x, pass_.written_out(shortcut, 2).elements()));
  }
  x = activated(middle(x));
  // A mean and a variance for each channel.
  x = convolve(x, x.with_channels(2 * shape_.latent_channels));
  if (shape_.projects_latent) project(x, x.channels);
}

void ResnetAutoencoder::decode(const Extent& latent) {
  start(true);
  if (shape_.projects_latent && !is(Design::temporal_decoder)) project(latent, latent.channels);
  Live x = middle(convolve(latent, latent.with_channels(shape_.decoder.back())));
  for (std::size_t level = shape_.decoder.size(); level-- > 0;) {
    const Live input = x;
    const Live shortcut = is(Design::wan_residual) ? pass_.copy(x) : Live{};
    for (int i = 0; i <= shape_.resnets; ++i) x = resnet(x, shape_.decoder[level]);
    if (level == 0) break;
    x = upsample(x, is_causal() && (is(Design::hunyuan) ? level < 3 : level > 1));
    if (is(Design::wan_residual)) x = pass_.combine(pass_.written_out(x, 2));
  }
  x = activated(std::move(x));
  x = convolve(x, x.with_channels(colour_channels * patch() * patch()));
  if (is(Design::temporal_decoder)) pass_.product(OpKind::convolution, x, x, 3 * x.channels, true);
}

}  // namespace bubblesim::models
