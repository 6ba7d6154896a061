#include "sim/models/parts/heads.hpp"

namespace bubblesim::models {
namespace {

Tensor rotated(Tape& tape, const Tensor& x, Rotation rotation) {
  if (tape.fused()) return copy(tape, x);
  const double wide = x.elements() * float_bytes;
  if (rotation == Rotation::complex) return pointwise(tape, {x}, x, {.extra_bytes = 4 * wide, .kernels = 3});
  // Four products, two sums and two copies, each of half the elements.
  return pointwise(tape, {x}, x, {.extra_bytes = x.bytes() + 6 * wide, .kernels = 8});
}

}  // namespace

Tensor normalize_across_heads(Tape& tape, const Tensor& x, Norm norm) {
  const Tensor y = normalize(tape, x, norm);
  if (norm == Norm::none || tape.tp() == 1) return y;
  const double statistics = x.rows * float_bytes * (norm == Norm::layer ? 2 : 1);
  tape.layer().collectives.push_back({Collective::all_reduce, statistics, false});
  if (x.gradient) tape.layer().collectives.push_back({Collective::all_reduce, statistics, true});
  return y;
}

Projections normalize_across_heads(Tape& tape, const Attention& attention, Projections heads, Norm norm) {
  tape.unit(attention.prefix + "prepared query");
  heads.query = normalize_across_heads(tape, heads.query, norm);
  tape.unit(attention.prefix + "prepared key");
  heads.key = normalize_across_heads(tape, heads.key, norm);
  return heads;
}

Projections rotate_heads(Tape& tape, Projections heads, Rotation rotation) {
  tape.unit("prepared query");
  heads.query = rotated(tape, heads.query, rotation);
  tape.unit("prepared key");
  heads.key = rotated(tape, heads.key, rotation);
  return heads;
}

}  // namespace bubblesim::models
