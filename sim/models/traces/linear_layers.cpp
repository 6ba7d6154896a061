#include "sim/models/traces/linear_layers.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "sim/models/parts/operands.hpp"
#include "sim/models/parts/products.hpp"
#include "sim/models/tape.hpp"
#include "sim/models/traces/estimated_notes.hpp"
#include "sim/models/traces/training.hpp"

namespace bubblesim::models {
namespace {

using workload::is_projection;
using workload::OpNote;

/// A cast, a dequantisation or a scaling of weights, which depends on the request.
bool converts_weights(const Op& op) {
  return op.kind == OpKind::memory && op.activation_bytes == 0 && op.weight_bytes > 0;
}

/// Runs one product at a time on a tape of its own.
class ProductRecorder {
 public:
  ProductRecorder(const Workload& trace, const WorkloadRequest& request)
      : family_(trace.family), trained_(request), adapted_(request.lora_rank > 0 || holds_adapters(trace)) {
    trained_.tensor_parallel = 1;  // The trace has one GPU's share already.
    trained_.freeze.clear();
    frozen_ = trained_;
    trained_.lora_rank = 0;
    if (adapted_) {
      frozen_.lora_rank = std::max(request.lora_rank, 1);
    } else {
      frozen_.freeze = {"*"};
    }
  }

  /// A layer that holds only `op`, as one of `parts` equal projections, and what comes with it.
  Layer record(const Op& op, workload::Sources adapter, int parts, bool in_block) const {
    const bool trained = op.weight_grad > 0;
    Tape tape(trained ? trained_ : frozen_, {});
    Tensor x = tape.start(family_, "input", op.rows, op.depth);
    x.gradient = op.input_grad > 0;
    tape.cut({x}, in_block ? Boundary::block : Boundary::outside_blocks, "product");
    if (op.kind == OpKind::convolution) {
      prepare_operands(tape, x, {.depth = op.depth, .columns = op.columns, .trained = trained}, op.rows * op.columns);
      tape.layer().ops.push_back(op);
    } else {
      const LinearRole role = adapter == workload::source::attention ? LinearRole::attention
                              : adapter != 0                         ? LinearRole::feed_forward
                                                                     : LinearRole::other;
      linear(tape, x, op.columns / parts, {.bias = false, .role = role});
    }
    return std::move(tape.layer());
  }

 private:
  Family family_;
  WorkloadRequest trained_, frozen_;
  bool adapted_;
};

void rebuild_layer(const ProductRecorder& recorder, const WorkloadRequest& request, const std::vector<OpNote>& notes,
                   Layer& layer) {
  const double element_bytes = request.precision.value_or(16) / 8.0;
  const std::vector<Projection> projections = find_projections(layer, element_bytes);
  const std::vector<Op> ops = std::exchange(layer.ops, {});
  double saved = layer.saved_bytes;
  double quantised = 0;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const Op& op = ops[i];
    if (!is_projection(op) && (op.kind != OpKind::convolution || op.rows == 0)) {
      if (!converts_weights(op)) layer.ops.push_back(op);
      continue;
    }
    const workload::Sources adapter = request.lora_rank > 0 ? notes[i].adapter : 0;
    const int parts = adapter != 0 ? notes[i].packed : 1;
    const Layer made = recorder.record(op, adapter, parts, layer.block >= 0);
    for (int part = 0; part < parts; ++part) {
      for (Op added : made.ops) {
        added.unit = op.unit;
        layer.ops.push_back(added);
      }
    }
    quantised += parts * made.quantised_parameters;
    if (made.quantised_parameters > 0) layer.workspace_bytes = std::max(layer.workspace_bytes, made.workspace_bytes);
    if (adapter != 0) {
      // The notes have its input already.
      layer.parameters += request.lora_rank * (parts * op.depth + op.columns);
      saved += parts * op.rows * request.lora_rank * element_bytes;
    } else if (const double input = op.rows * op.depth * element_bytes;
               made.saved_bytes > 0 && made.saved_bytes < input) {
      // It keeps an 8-bit copy of its input instead.
      saved += made.saved_bytes - (projections[i].owns_input ? input : 0);
    }
  }
  // A layer may use the same weights twice, or those of another.
  layer.quantised_parameters = std::min(quantised, request.inference ? layer.parameters : layer.frozen_parameters);
  if (saved != layer.saved_bytes) set_saved_bytes(layer, std::max(saved, 0.0));
}

}  // namespace

bool holds_adapters(const Workload& workload) {
  return std::ranges::any_of(workload.layers, [](const Layer& layer) {
    const auto has = [&](bool trained) {
      return std::ranges::any_of(layer.ops,
                                 [&](const Op& op) { return is_projection(op) && (op.weight_grad > 0) == trained; });
    };
    return has(true) && has(false);
  });
}

void rebuild_products(workload::Trace& trace, const WorkloadRequest& request) {
  const ProductRecorder recorder(trace, request);
  bool whole_layers = false;
  for (std::size_t index = 0; index < trace.layers.size(); ++index) {
    Layer& layer = trace.layers[index];
    if (has_operations(layer)) {
      rebuild_layer(recorder, request, trace.layer_notes[index].ops, layer);
    } else if (request.weights && layer.quantised_parameters == 0) {
      layer.quantised_parameters = request.inference ? layer.parameters : layer.frozen_parameters;
      whole_layers |= layer.quantised_parameters > 0;
    }
  }
  if (!whole_layers) return;
  trace.assumptions.emplace_back(
      "In layers without operations, every frozen parameter is taken to be quantised, and dequantising takes no time.");
}

}  // namespace bubblesim::models
