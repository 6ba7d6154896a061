#pragma once

#include <string>

#include "sim/models/config.hpp"
#include "sim/models/parts/attention.hpp"
#include "sim/models/parts/pointwise.hpp"
#include "sim/models/parts/products.hpp"
#include "sim/models/parts/sample.hpp"

/// Modules and inputs that several families share.
namespace bubblesim::models {

struct FeedForward {
  double inner_width = 0;
  Activation activation = Activation::smooth;
  bool gated = false;
  bool separate_gate = false;  ///< The gate has a product of its own, unless kernels are fused.
  bool float_gate = false;     ///< The gate's activation works on a 32-bit copy, unless kernels are fused.
  bool bias = true;
  bool dropout = false;  ///< After the activation.
  std::string prefix;    ///< Of its units' names.
};

/// Back to the width of `x`.
Tensor feed_forward(Tape& tape, const FeedForward& options, const Tensor& x);

/// The feed-forward that diffusers builds for the config's `activation_fn`.
FeedForward read_feed_forward(Config& config, const std::string& fallback, double inner_width);

/// `normalize` as the unit `prefix` + "norm".
Tensor norm_unit(Tape& tape, const Tensor& x, Norm norm, const std::string& prefix = "");

/// The sines and cosines of `rows` numbers, such as a time step.
Tensor sinusoids(Tape& tape, double width, double rows = 1);

/// The width of the sinusoids from which the diffusion transformers embed a number.
constexpr double step_frequencies = 256;
Tensor embed_step(Tape& tape, double width);

/// Linear, activation, linear.
Tensor mlp(Tape& tape, const Tensor& x, double inner_width, double width, Activation activation = Activation::smooth);

/// `count` vectors of `width` for shifts, scales and gates, from the time embedding. The weights are split over a
/// tensor-parallel group, which gathers the result.
Tensor modulation(Tape& tape, const Tensor& time, double count, double width, bool bias = true);

/// `count` vectors of `width`: rows of the layer's learned table, added to those that all layers share.
Tensor table_modulation(Tape& tape, const Tensor& shared, double count, double width);

/// x + gate · branch, with the gate taken from `modulation`.
Tensor add_gated(Tape& tape, const Tensor& x, const Tensor& branch, const Tensor& modulation);

/// x + gate · feed_forward(norm(x) · (1 + scale) + shift)
Tensor add_modulated_feed_forward(Tape& tape, const FeedForward& options, const Tensor& x, Norm norm,
                                  const Tensor& modulation);

/// Joins a transformer's long skip to `x`, and projects both back to the width of one.
Tensor merge_skip(Tape& tape, const Tensor& x, const Tensor& skip, Norm norm);

/// Starts layer 0 with a latent, and returns a token of `width` for each of its patches.
Tensor embed_patches(Tape& tape, const std::string& module, const Latent& latent, double channels, double patch,
                     double width);

/// The same for a video, whose patches span frames too and hold `patch_values` numbers each.
Tensor embed_video_patches(Tape& tape, const std::string& module, double tokens, double patch_values, double width,
                           bool bias = true);

/// The last layer of a diffusion transformer: a norm modulated by `time`, and a projection to `width`.
Outcome<Workload> finish_with_modulated_head(Tape& tape, const Tensor& x, const Tensor& time, double width,
                                             bool bias = true);

/// Whether a dropout's probability is above zero.
bool read_dropout(Config& config, const std::string& key, double fallback = 0);

/// The feed-forward's width from the config's `mlp_ratio`.
double read_inner_width(Config& config, double width, double ratio = 4);

/// The config's `out_channels`, where a null stands for as many as go in.
double read_out_channels(Config& config, double in_channels, double fallback);

/// Refuses a `key` that differs from the `width` of all attention heads together.
void require_width(Config& config, const std::string& key, double fallback, double width);

/// Refuses a `width`, which is the value of `key` or comes from it, that `parts` does not divide.
void require_multiple(const Config& config, const std::string& key, double width, double parts,
                      const std::string& parts_key);

}  // namespace bubblesim::models
