#include "sim/models/traces/estimated_notes.hpp"

#include <algorithm>

namespace bubblesim::models {
namespace {

using workload::is_projection;
namespace source = workload::source;

/// One with a single row modulates the block.
bool projects_tokens(const Op& op) { return is_projection(op) && op.rows > 1; }

bool mixes_tokens(const Op& op) {
  return op.kind == OpKind::attention || (op.kind == OpKind::matmul && op.weight_bytes == 0 && op.rows > 0);
}

/// A feed-forward widens the tokens, perhaps also into a gate, and narrows them again. In a parallel block, the
/// attention's result joins them on the way.
void find_feed_forwards(const std::vector<Op>& ops, std::vector<Projection>& found) {
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const Op& first = ops[i];
    if (!projects_tokens(first) || first.columns <= first.depth) continue;
    bool attended = false;
    for (std::size_t j = i + 1; j < ops.size(); ++j) {
      const Op& second = ops[j];
      attended |= mixes_tokens(second);
      if (!is_projection(second) || second.rows != first.rows || second.columns != first.depth) continue;
      const bool narrows = second.depth == first.columns || 2 * second.depth == first.columns;
      if (attended ? second.depth == first.columns + first.depth : narrows) {
        found[i].adapter = source::feed_forward;
        found[j] = {.adapter = source::feed_forward, .closes = true};
        break;
      }
    }
  }
}

/// The products before it that make as many elements as it reads, and those after it that read its result. Of an
/// attention that is not fused, they are three and one.
void find_around_attention(const std::vector<Op>& ops, std::size_t at, double element_bytes,
                           std::vector<Projection>& found) {
  const bool fused = ops[at].kind == OpKind::attention;
  const double result = fused ? ops[at].rows * ops[at].columns : 1;
  double missing = fused ? ops[at].activation_bytes / element_bytes - result : 3;
  for (std::size_t i = at; i-- > 0 && missing > 0;) {
    if (!is_projection(ops[i])) continue;
    if (found[i].closes || found[i].adapter == source::attention) break;
    if (found[i].adapter != 0) continue;
    found[i].adapter = source::attention;
    missing -= fused ? ops[i].rows * ops[i].columns : 1;
  }
  missing = result;
  for (std::size_t i = at + 1; i < ops.size() && missing > 0; ++i) {
    if (!projects_tokens(ops[i])) continue;
    if (found[i].adapter != 0) break;
    found[i] = {.adapter = source::attention, .closes = true};
    missing -= fused ? ops[i].rows * ops[i].depth : 1;
  }
}

/// The inputs of the linear layers, and in a modulated block what the gradients of its scales and gates need.
std::vector<workload::SavedPart> estimated_parts(const Layer& layer, const std::vector<Projection>& found,
                                                 double element_bytes) {
  const bool modulated = std::ranges::any_of(
      layer.ops, [](const Op& op) { return is_projection(op) && op.rows == 1 && op.columns >= 3 * op.depth; });
  std::vector<workload::SavedPart> parts;
  double modulation = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Op& op = layer.ops[i];
    const double input = op.rows * op.depth * element_bytes;
    if (!is_projection(op) || op.weight_grad == 0) continue;
    if (found[i].owns_input) parts.push_back({input, source::weights});
    if (!parts.empty() && (found[i].owns_input || !found[i].closes)) parts.back().needed_for |= found[i].adapter;
    if (found[i].closes) modulation += op.rows * op.columns * element_bytes;
    if (!found[i].closes && found[i].owns_input && found[i].adapter != 0) modulation += input;
  }
  if (modulated) parts.push_back({modulation, source::conditioning | source::weights});

  // An input that many layers share is saved by the first only.
  double left = layer.saved_bytes - layer.loss_bytes;
  for (workload::SavedPart& part : parts) left -= part.bytes = std::min(part.bytes, left);
  return parts;
}

}  // namespace

std::vector<Projection> find_projections(const Layer& layer, double element_bytes) {
  const std::vector<Op>& ops = layer.ops;
  std::vector<Projection> found(ops.size());
  if (layer.block >= 0) {
    find_feed_forwards(ops, found);
    for (std::size_t i = 0; i < ops.size(); ++i) {
      if (mixes_tokens(ops[i])) find_around_attention(ops, i, element_bytes, found);
    }
  }
  const Op* before = nullptr;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    if (!is_projection(ops[i])) continue;
    const bool shares = before != nullptr && before->rows == ops[i].rows && before->depth == ops[i].depth;
    found[i].owns_input = found[i].closes ? found[i].adapter == source::feed_forward : !shares;
    before = found[i].adapter != 0 && !found[i].closes ? &ops[i] : nullptr;
  }
  return found;
}

void complete_notes(const Layer& layer, double element_bytes, workload::LayerNotes& notes) {
  if (!notes.saved) {
    const std::vector<Projection> found = find_projections(layer, element_bytes);
    notes.saved = estimated_parts(layer, found, element_bytes);
    if (std::ranges::none_of(notes.ops, [](const workload::OpNote& note) { return note.adapter != 0; })) {
      for (std::size_t i = 0; i < found.size(); ++i) notes.ops[i].adapter = found[i].adapter;
    }
  }
  for (std::size_t i = 0; i < layer.ops.size(); ++i) {
    const bool modulates = is_projection(layer.ops[i]) && layer.ops[i].rows == 1 && layer.ops.size() > 1;
    const bool beside_tokens = modulates && std::ranges::any_of(layer.ops, [](const Op& op) { return op.rows > 1; });
    if (beside_tokens && notes.ops[i].after == source::any) notes.ops[i].after = source::conditioning | source::weights;
  }
}

}  // namespace bubblesim::models
