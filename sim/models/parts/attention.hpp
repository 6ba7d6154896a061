#pragma once

#include <optional>
#include <string>

#include "sim/models/parts/pointwise.hpp"
#include "sim/models/tape.hpp"

namespace bubblesim::models {

struct Attention {
  double heads = 1;
  double head_width = 0;
  double key_value_heads = 0;  ///< 0 for as many as `heads`.
  std::string prefix;          ///< Of its units' names, where a layer has several attentions.

  bool bias = false;  ///< Of the query, key and value projections.
  bool output_bias = true;
  bool copies_context = false;  ///< The context is a broadcast view, which the key and the value each copy.
  bool packed = false;          ///< Self-attention makes all three with one product. Fused kernels always do.
  Norm head_norm = Norm::none;  ///< Of each head's queries and keys.
  double rotary_bytes = 0;      ///< The element size in which positions are rotated; 0 for no rotation.

  double sequences = 1;    ///< The rows hold this many sequences that attend only within themselves.
  bool over_space = true;  ///< A sequence spans the sample, so GPUs that share one must exchange it.
  bool causal = false;
  bool dropout = false;        ///< Of the probabilities.
  bool float_softmax = false;  ///< Plain attention takes the softmax in 32 bits.
};

struct Projections {
  Tensor query, key, value;
};

/// This GPU's heads of the queries of `x`, and of the keys and values of `context`, or of `x` if there is none.
/// Refuses a tensor-parallel group that does not divide the heads.
Projections project(Tape& tape, const Attention& attention, const Tensor& x, const std::optional<Tensor>& context = {});

/// Rotates the queries, and the keys of a self-attention.
Projections rotate(Tape& tape, const Attention& attention, Projections heads, bool self);

/// One kernel, whatever was asked for. `scores` has a row per query and head, and a column per key.
Tensor fused_attention(Tape& tape, const Attention& attention, const Projections& heads, const Tensor& scores);

/// softmax(Q Kᵀ) V, as a unit that selective recomputation frees.
Tensor attend(Tape& tape, const Attention& attention, const Projections& heads, bool self);

Tensor project_output(Tape& tape, const Attention& attention, const Tensor& attended, double width);

/// All four steps, back to the width of `x`.
Tensor attention_module(Tape& tape, const Attention& attention, const Tensor& x,
                        const std::optional<Tensor>& context = {});

}  // namespace bubblesim::models
