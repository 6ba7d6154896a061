#pragma once

#include <cstddef>
#include <vector>

#include "sim/models/encoders/autoencoders.hpp"

namespace bubblesim::models {

/// AutoencoderKL and the video autoencoders that follow its layout: four levels of resnets, and a middle block at the
/// latent's size. Each call takes the next chunk of frames, or another tile.
class ResnetAutoencoder {
 public:
  ResnetAutoencoder(ForwardPass& pass, const AutoencoderShape& shape) : pass_(pass), shape_(shape) {}

  void encode(const Extent& pixels);
  void decode(const Extent& latent);

 private:
  using Design = AutoencoderShape::Design;

  bool is(Design design) const { return shape_.design == design; }
  bool is_wan() const { return is(Design::wan) || is(Design::wan_residual); }
  /// Its convolutions read the two frames before, and it compresses time.
  bool is_causal() const { return is_wan() || is(Design::hunyuan) || is(Design::cogvideo); }
  /// Wan 2.2 first packs each 2 × 2 pixels into channels.
  double patch() const { return shape_.scale / (1 << (shape_.encoder.size() - 1)); }

  void start(bool decodes);
  void cache(const Extent& frames);
  Live project(const Extent& x, double channels);
  Live convolve(const Extent& x, const Extent& result, double side = 3);
  Live convolve_each_frame(const Extent& x, const Extent& result);
  Live normalize(const Extent& x);
  Live activated(Live x);
  Live resnet(const Live& x, double channels);
  Live mix_frames(const Live& x);
  Live attention(const Live& x);
  Live middle(const Live& input);
  Live downsample(const Live& x, bool halves_time);
  Live upsample(const Live& x, bool doubles_time);

  ForwardPass& pass_;
  const AutoencoderShape& shape_;
  bool decodes_ = false;
  int chunk_ = -1;
  std::vector<Live> caches_, earlier_caches_;  ///< What convolutions keep of a chunk for the next.
  std::size_t next_cache_ = 0;
};

}  // namespace bubblesim::models
