#pragma once

#include <cstdint>

#include "sim/models/parts/attention.hpp"

/// What newer transformers do to queries, keys and values between their projections and the attention.
namespace bubblesim::models {

/// A norm over all heads of each token, of which `x` holds this GPU's. A tensor-parallel group sums the statistics.
Tensor normalize_across_heads(Tape& tape, const Tensor& x, Norm norm);
/// The same of the queries and the keys.
Projections normalize_across_heads(Tape& tape, const Attention& attention, Projections heads, Norm norm);

/// Ways to write a rotary embedding in 32 bits that move fewer bytes than `rotate`.
enum class Rotation : std::uint8_t {
  complex,  ///< One product of complex numbers between two conversions.
  pairs,    ///< The even and the odd elements apart, as in Wan.
};
Projections rotate_heads(Tape& tape, Projections heads, Rotation rotation);

}  // namespace bubblesim::models
