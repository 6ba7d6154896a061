#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/models/config.hpp"
#include "sim/models/parts/pipeline.hpp"
#include "sim/models/request.hpp"
#include "sim/workload/workload.hpp"

/// The size of one sample: from pixels and frames, as users count them, to the latent that a denoiser sees.
namespace bubblesim::models {

/// What a family's pipeline takes.
struct SampleRules {
  /// The config's keys for the latent: one that holds a side or both, or one for each.
  std::vector<std::string> size_keys;
  std::optional<Latent> latent;  ///< Where neither the request nor the config gives a size.
  int frames = 1;                ///< Likewise, in frames of the video.

  Compression compression;     ///< Of the family's autoencoder. A pipeline's own goes before it.
  bool usual_channels = true;  ///< The latent has that autoencoder's channels. If not, its compression is a guess.
  double patch_height = 1, patch_width = 1, patch_frames = 1;  ///< Of the latent, in one token.
  bool pads_frames = false;                                    ///< The pipeline fills up the last patch of frames.
};

/// For an image model whose config has the latent's `side` under `key`, and whose patches are square.
SampleRules image_rules(const std::string& key, std::optional<int> side, double patch = 1);

/// The assumption for a model that edits images.
constexpr const char* reference_images_left_out =
    "The tokens of the images that this model edits are left out; raise --resolution by their area to count them.";

struct Sample {
  Latent latent;
  double latent_frames = 1;
  double tokens = 0;  ///< Patches of the latent.
  double patch = 1;   ///< Cells of the latent in one of them.
  SampleSize size;
  std::vector<std::string> assumptions;
};

/// The size that was asked for, or else the config's or the family's. Throws InputError, with the nearest sizes that
/// would do, for one that does not divide into the autoencoder's cells and the model's patches.
Sample read_sample(Config& config, const WorkloadRequest& request, const SampleRules& rules);

/// Refuses a sample with more patches along a side than the config's `key` has rotary positions for.
void require_positions(const Config& config, const std::string& key, double patches, double positions);

/// Where the size of the latent was given, for a config that has it under `key`.
Place size_place(const Config& config, const WorkloadRequest& request, const std::string& key);

/// Records in `model` what it was built for.
Outcome<Workload> with_sample(Outcome<Workload> model, const Sample& sample, double text_tokens);

/// The tokens of context that were asked for, or else `fallback`.
double read_context(const WorkloadRequest& request, double fallback);
/// Refuses `--context` for a model that reads no text.
void reject_context(const WorkloadRequest& request);

}  // namespace bubblesim::models
