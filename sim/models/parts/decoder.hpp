#pragma once

#include <string>

#include "sim/models/parts/blocks.hpp"

namespace bubblesim::models {

/// A language model of pre-norm blocks of causal attention and feed-forward.
struct Decoder {
  std::string embedding_path, blocks_path, norm_path;
  int blocks = 0;
  double width = 0;
  double vocabulary = 0;
  double positions = 0;            ///< The longest sequence that the config allows.
  bool learned_positions = false;  ///< A table of `positions` rows, or as many as the sequence has if that is more.
  bool tied_head = false;

  Norm norm = Norm::layer;
  Attention attention;
  FeedForward feed_forward;
  bool embedding_dropout = false, residual_dropout = false;
  bool copies_cache = false;  ///< The keys and values are saved a second time, as the copies made for generation.
};

/// The sequence length that was asked for, or else `positions`, but at most 4,096.
double sequence_length(const WorkloadRequest& request, double positions);

Activation read_decoder_activation(Config& config, const std::string& key, const std::string& fallback);

/// Also ignores the keys that all of transformers' configs may have, and refuses options for images.
Outcome<Workload> build_decoder(Config& config, Tape& tape, const Decoder& decoder);

}  // namespace bubblesim::models
