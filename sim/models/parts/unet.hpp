#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/models/parts/unet_modules.hpp"

/// The way down, the middle and the way up, which diffusers' UNets have in common.
namespace bubblesim::models {

/// What follows each resnet of a block.
enum class Mixer : std::uint8_t { none, attention, transformer };

struct BlockType {
  Mixer mixer = Mixer::none;
  bool resnet_sampler = false;  ///< A resnet changes the resolution, not a convolution.
};

struct UNetBlock {
  BlockType type;
  double channels = 0;
  int resnets = 0;
  bool activates_time = true;
  bool resamples = false;    ///< Ends with a downsampler, or an upsampler.
  bool skips_input = false;  ///< Makes a skip of its input too.

  double head_width = 0;  ///< These two are for `Mixer::attention`.
  double attention_groups = 0;

  std::vector<int> depths = {1};  ///< These are for `Mixer::transformer`: one depth for all stacks, or one for each.
  double heads = 1;
  bool only_cross_attention = false;
};

struct UNet {
  UNetStyle style;
  std::vector<UNetBlock> down, up;
  std::optional<UNetBlock> middle;  ///< Has no mixer after its last resnet.
  double downsample_padding = 1;
  bool any_size = true;  ///< Upsampling returns to the skip's size; otherwise it doubles.
  double out_channels = 0;
  double in_kernel = 3, out_kernel = 3;
  Place size_place;  ///< Blamed for a latent that does not suit.
};

/// A class's block types, and the defaults of its keys.
struct UNetDefaults {
  std::vector<Named<BlockType>> down_types, up_types;
  std::vector<std::string> down, up;
  std::vector<double> channels;
  double out_channels = 4;
};

/// Reads the keys that all UNets have: the blocks on the way down and up.
UNet read_unet(Config& config, const WorkloadRequest& request, const UNetDefaults& defaults);

/// Reads the keys of the image UNets' resnets and samplers.
void read_resnet_options(Config& config, UNet& unet);

/// Reads the depths of the transformer stacks, and gives every block its heads. Call it once the middle is known.
void read_transformers(Config& config, UNet& unet, const std::string& heads_key, const std::vector<double>& heads,
                       bool may_reverse);

/// Reads `inner_block_pairs`, by which the PULSE paper enlarges SD 2 (docs/workloads.md), and puts that many blocks of
/// bare resnets on each side of the middle. Call it once the other blocks are complete.
void read_inner_blocks(Config& config, UNet& unet);

/// Sets the head width of `block` if it has bare attention.
void set_head_width(const Config& config, UNetBlock& block, double head_width);

/// The width of the tensor that the cross-attentions read.
double read_context_width(Config& config, const UNet& unet, double fallback);

Activation read_unet_activation(Config& config, const std::string& key);

/// Starts layer 0. Refuses tensor parallelism.
Image start_unet(Tape& tape, const Latent& latent, double channels, double frames = 1);

/// Everything from the input convolution on.
Outcome<Workload> finish_unet(Tape& tape, const UNet& unet, const Image& latent);

/// The last layer. It has no norm if the style has no groups.
Outcome<Workload> finish_with_convolution(Tape& tape, const UNet& unet, Image x);

/// Throws InputError for a latent that does not come back to its size.
[[noreturn]] void reject_latent(const UNet& unet);

}  // namespace bubblesim::models
