#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sim/models/config.hpp"
#include "sim/models/encoders/autoencoders.hpp"
#include "sim/models/encoders/transformers.hpp"

namespace bubblesim::models {

/// What a published pipeline loads beside its denoiser.
struct Pipeline {
  struct Prompt {
    TransformerShape encoder;
    double tokens = 0;
  };
  /// What the autoencoder encodes as an input of the denoiser.
  enum class Condition : std::uint8_t { none, image, padded_video };
  /// When the autoencoder is in 32 bits, whatever the denoiser is in.
  enum class Float : std::uint8_t { never, in_training, always };

  std::vector<Prompt> prompts;
  std::optional<AutoencoderShape> autoencoder;  ///< Empty, as `prompts` is, for a model that needs none.
  Float in_float = Float::never;
  Condition condition = Condition::none;
};

/// The pipeline whose widths and channels `denoiser`, which was built from `config`, fits. Empty if none is known.
std::optional<Pipeline> pipeline_of(Config& config, const Workload& denoiser);

}  // namespace bubblesim::models
