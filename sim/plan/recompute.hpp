#pragma once

#include <cstdint>

#include "sim/workload/workload.hpp"

namespace bubblesim {

/// What a layer computes again before its backward, instead of keeping it.
struct Recompute {
  bool whole = false;       ///< Keeps only the layer's inputs, and runs its whole forward again.
  std::uint64_t units = 0;  ///< Otherwise, bit u stands for `Layer::units[u]`.

  bool has(int unit) const { return whole || (unit >= 0 && ((units >> unit) & 1U) != 0); }
  bool any() const { return whole || units != 0; }
  bool operator==(const Recompute&) const = default;
};

/// Checkpoints every block. Like the frameworks, it leaves out embeddings and the head.
inline Recompute full_recompute(const Layer& layer) { return {.whole = layer.block >= 0}; }

inline Recompute selective_recompute(const Layer& layer) {
  Recompute recompute;
  for (std::size_t u = 0; u < layer.units.size(); ++u) {
    if (layer.units[u].selective) recompute.units |= std::uint64_t{1} << u;
  }
  return recompute;
}

/// As torchtitan's selective checkpointing by operation: a block keeps the results of its attention and of its first,
/// third and every further odd product, and computes the other units again.
inline Recompute per_op_recompute(const Layer& layer) {
  Recompute recompute;
  if (layer.block < 0) return recompute;
  for (std::size_t u = 0; u < layer.units.size(); ++u) recompute.units |= std::uint64_t{1} << u;
  bool odd = false;
  for (const Op& op : layer.ops) {
    if (op.kind == OpKind::matmul) odd = !odd;
    const bool kept = op.kind == OpKind::attention || (op.kind == OpKind::matmul && odd);
    if (kept && op.unit >= 0) recompute.units &= ~(std::uint64_t{1} << op.unit);
  }
  return recompute;
}

}  // namespace bubblesim
