#include "sim/models/traces/forms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/models/traces/estimated_notes.hpp"
#include "sim/workload/trace.hpp"

namespace bubblesim::models {
namespace {

using workload::Form;
using workload::Trace;

bool has_same_layers(const Trace& trace, const Trace& form) {
  return std::ranges::equal(trace.layers, form.layers, [](const Layer& a, const Layer& b) {
    return a.name == b.name && std::abs(forward_flops(a) - forward_flops(b)) <= 1e-3 * forward_flops(a);
  });
}

void adopt_form(Trace& trace, Trace form) {
  for (std::size_t i = 0; i < trace.layers.size(); ++i) {
    Layer& layer = trace.layers[i];
    Layer& other = form.layers[i];
    layer.ops = std::move(other.ops);
    layer.units = std::move(other.units);
    layer.collectives = std::move(other.collectives);
    layer.spatial = other.spatial;
    layer.saves_input = other.saves_input;
    for (const auto size : {&Layer::output_bytes, &Layer::saved_bytes, &Layer::loss_bytes, &Layer::workspace_bytes}) {
      layer.*size = other.*size;
    }
  }
  trace.input_bytes = form.input_bytes;
  trace.precision_bits = form.precision_bits;
  trace.autocast = form.autocast;
  trace.fused = form.fused;
  trace.edges = std::move(form.edges);
  trace.edges_after = std::move(form.edges_after);
  trace.layer_notes = std::move(form.layer_notes);
}

/// Says whether the trace now has that form.
bool take_recorded_form(Trace& trace, const Form& wanted) {
  if (trace.form() == wanted) return true;
  const auto recorded = std::ranges::find(trace.forms, wanted, &workload::RecordedForm::form);
  if (recorded == trace.forms.end()) return false;
  Trace form = workload::parse_form(*recorded);
  if (!has_same_layers(trace, form)) {
    recorded->text.fail("its layers or their FLOPs differ from the trace's; remove 'forms' from a trace that you edit");
  }
  adopt_form(trace, std::move(form));
  return true;
}

void estimate_bits(Trace& trace, int bits) {
  const double ratio = static_cast<double>(bits) / trace.precision_bits;
  trace.assumptions.push_back(fmt::format(
      "The trace has no record at {} bits, so every tensor is taken to be {} as large, even one that always has 32.",
      bits, ratio > 1 ? "twice" : "half"));
  trace.precision_bits = bits;
  trace.input_bytes *= ratio;
  for (Edge& edge : trace.edges) edge.bytes *= ratio;
  for (Layer& layer : trace.layers) {
    SpatialTraffic& spatial = layer.spatial;
    // A loss is taken in 32 bits anyway.
    layer.saved_bytes += (ratio - 1) * (layer.saved_bytes - layer.loss_bytes);
    for (double* bytes : {&layer.output_bytes, &layer.workspace_bytes, &spatial.query_bytes, &spatial.key_value_bytes,
                          &spatial.border_bytes}) {
      *bytes *= ratio;
    }
    for (Op& op : layer.ops) {
      op.activation_bytes *= ratio;
      op.weight_bytes *= ratio;
    }
    for (Unit& unit : layer.units) unit.saved_bytes *= ratio;
    for (LayerCollective& collective : layer.collectives) collective.bytes *= ratio;
  }
  for (workload::LayerNotes& notes : trace.layer_notes) {
    if (!notes.saved) continue;
    for (workload::SavedPart& part : *notes.saved) part.bytes *= ratio;
  }
}

/// Autocast runs a norm in 32 bits, and each product after it keeps a 16-bit copy of its own.
void estimate_autocast(Trace& trace) {
  constexpr double narrow = 2;
  constexpr double kernel_area = 9;
  constexpr double moves_per_cast = 3;
  for (std::size_t index = 0; index < trace.layers.size(); ++index) {
    Layer& layer = trace.layers[index];
    workload::LayerNotes& notes = trace.layer_notes[index];
    complete_notes(layer, narrow, notes);
    const std::vector<Projection> found = find_projections(layer, narrow);
    Op casts{.kernels = 0};
    double more = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      const Op& op = layer.ops[i];
      const bool convolution = op.kind == OpKind::convolution && std::fmod(op.depth, kernel_area) == 0;
      if (!convolution && (found[i].adapter == 0 || found[i].closes)) continue;
      // Before a convolution, both the norm and the activation keep a 32-bit input.
      const double bytes = op.rows * op.depth * narrow * (convolution ? 2 / kernel_area : 1);
      more += bytes;
      casts.activation_bytes += moves_per_cast * bytes;
      casts.kernels += 2;
    }
    if (casts.kernels == 0) continue;
    if (layer.saved_bytes > 0) layer.saved_bytes += more;
    casts.input_grad = layer.output_gradient ? 1 : 0;
    layer.ops.push_back(casts);
    notes.ops.emplace_back();
  }
  trace.assumptions.emplace_back(
      "The trace has no record under autocast, so what its 32-bit norms save and move is estimated from its products.");
}

/// Fused kernels make about one pass over what each product reads and writes.
void estimate_fusion(Trace& trace) {
  for (Layer& layer : trace.layers) {
    Op products{.kernels = 0};
    Op between = products;
    for (const Op& op : layer.ops) {
      Op& sum = op.kind == OpKind::memory ? between : products;
      sum.activation_bytes += op.activation_bytes;
      sum.kernels += op.kernels;
    }
    if (products.kernels == 0) continue;
    for (Op& op : layer.ops) {
      if (op.kind != OpKind::memory || op.activation_bytes == 0 || op.kernels == 0) continue;
      op.activation_bytes *= std::min(1.0, products.activation_bytes / between.activation_bytes);
      op.kernels = static_cast<int>(std::ceil(op.kernels * std::min(1.0, 1.0 * products.kernels / between.kernels)));
    }
  }
  trace.assumptions.emplace_back(
      "The trace has no record with fused kernels, so they are taken to move no more than its products do, and to save "
      "as much as now, which may be twice too much.");
}

}  // namespace

void change_form(Trace& trace, const Form& wanted) {
  // Fused kernels take 16-bit tensors, so autocast changes none of their sizes.
  const bool exact = take_recorded_form(trace, wanted) ||
                     (wanted.fused && take_recorded_form(trace, {.bits = wanted.bits, .fused = true}));
  if (!exact) {
    const Form eager{.bits = wanted.bits, .autocast = wanted.autocast};
    if (!trace.fused && !take_recorded_form(trace, eager)) take_recorded_form(trace, {.bits = wanted.bits});
    if (trace.autocast && !wanted.autocast) {
      trace.assumptions.emplace_back("The trace was recorded under autocast, and keeps the 32-bit tensors of that.");
    }
    if (trace.precision_bits != wanted.bits) estimate_bits(trace, wanted.bits);
    if (wanted.autocast && !trace.autocast && !wanted.fused) estimate_autocast(trace);
    if (wanted.fused && !trace.fused) estimate_fusion(trace);
  }
  trace.autocast = wanted.autocast;
  trace.fused = wanted.fused;
}

}  // namespace bubblesim::models
