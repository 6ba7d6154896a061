#include "sim/models/traces/what_if.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "sim/core/text.hpp"
#include "sim/models/encoders/encoders.hpp"
#include "sim/models/precision.hpp"
#include "sim/models/traces/forms.hpp"
#include "sim/models/traces/linear_layers.hpp"
#include "sim/models/traces/measured_times.hpp"
#include "sim/models/traces/training.hpp"

namespace bubblesim::models {
namespace {

using workload::Trace;

/// A trace's context goes by a name that saved traces give it, or that profiled ones do. Returns its edge's index.
int add_context_gradient(Workload& trace, const Place& place) {
  constexpr std::string_view names[] = {"text", "image", "encoder_hidden_states"};
  const auto context = std::ranges::find_if(trace.edges, [&](const Edge& edge) {
    return edge.kind == EdgeKind::conditioning && std::ranges::count(names, edge.name) > 0;
  });
  if (context == trace.edges.end()) {
    throw InputError(place,
                     "the trace has no conditioning tensor named text, image or encoder_hidden_states; rename the one "
                     "that you mean, give a preset or a config, or drop this option");
  }
  for (const int user : context->to) {
    if (trace.layers[user].output_gradient) continue;
    throw InputError(place, fmt::format("layer {} reads {}, but has no backward in this trace; give a preset or a "
                                        "config, or drop this option",
                                        in_quotes(trace.layers[user].name), in_quotes(context->name)));
  }
  context->gradient = true;
  return static_cast<int>(context - trace.edges.begin());
}

bool multiplies_in_fp8(const Workload& trace) {
  return std::ranges::any_of(trace.layers,
                             [](const Layer& layer) { return std::ranges::any_of(layer.ops, std::mem_fn(&Op::fp8)); });
}

PrecisionMode precision_mode_of(const Trace& trace) {
  if (trace.autocast || (trace.precision_bits == 16 && trace.parameter_bytes.bucket > 0))
    return PrecisionMode::autocast;
  if (multiplies_in_fp8(trace)) return PrecisionMode::fp8;
  return trace.tf32 ? PrecisionMode::tf32 : PrecisionMode::usual;
}

/// What a request asks of a trace beyond what the trace already is.
struct Changes {
  bool precision = false, rate = false, fusion = false, training = false, products = false;
};

/// Also fills in `request` whatever it leaves to the trace.
Changes changes_asked(const Trace& trace, WorkloadRequest& request) {
  const PrecisionMode own = precision_mode_of(trace);
  if (!request.precision) {
    request.precision = trace.precision_bits;
    request.precision_mode = own;
  }
  const auto one_is = [&](PrecisionMode mode) { return (request.precision_mode == mode) != (own == mode); };
  Changes changes;
  changes.rate = request.precision != trace.precision_bits || one_is(PrecisionMode::tf32) || one_is(PrecisionMode::fp8);
  changes.precision = changes.rate || request.precision_mode != own;
  changes.fusion = request.kernels == KernelSet::fused && !trace.fused;
  changes.training = request.lora_rank > 0 || !request.freeze.empty();
  changes.products = request.lora_rank > 0 || request.weights || changes.rate || one_is(PrecisionMode::autocast);
  if (trace.fused) request.kernels = KernelSet::fused;
  return changes;
}

void refuse_what_rebuilds(const Trace& trace, const WorkloadRequest& request) {
  const bool timed = has_measured_times(trace);
  const std::pair<const char*, bool> rebuilding[] = {
      {"latent", request.latent.has_value()},
      {"resolution", request.resolution.has_value()},
      {"context", request.context.has_value()},
      {"frames", request.frames.has_value()},
      {"set", !request.sets.empty()},
      {"sequence-parallel", request.sequence_parallel && trace.tensor_parallel > 1},
      {"attention",
       request.attention == AttentionKernel::plain || (timed && request.attention != AttentionKernel::fused)},
      {"lora-dropout", request.lora_dropout > 0},
      {"encoders", request.encoders != EncoderUse::none && trace.encoders.empty()},
  };
  for (const auto& [option, given] : rebuilding) {
    if (!given) continue;
    throw InputError(
        request.place_of(option),
        fmt::format("{} is a trace, whose layers are fixed; drop this option, or give a preset or a config",
                    in_quotes(request.source)));
  }
}

/// A conversion that was applied to a trace cannot be told from the model's own work, so it cannot be taken back.
void refuse_what_it_cannot_tell(const Trace& trace, const WorkloadRequest& request, const Changes& changes) {
  const bool has_ops = std::ranges::any_of(trace.layers, has_operations);
  const std::pair<const char*, bool> asked[] = {{"precision", changes.products && changes.precision},
                                                {"kernels", changes.fusion},
                                                {"lora", request.lora_rank > 0},
                                                {"weights", request.weights.has_value()}};
  for (const auto& [option, given] : asked) {
    if (!given) continue;
    const auto refuse = [&, name = option](std::string_view why) {
      throw InputError(request.place_of(name), fmt::format("the trace {} {}", in_quotes(request.source), why));
    };
    if (!has_ops && std::string_view(option) != "weights") {
      refuse("lists no operations, which this option changes; drop it, or profile the model (docs/profiling.md)");
    }
    if (changes.products && (multiplies_in_fp8(trace) || holds_quantised_weights(trace))) {
      refuse("has 8-bit products or quantised weights already; drop this option, or use a trace without them");
    }
  }
}

/// Times that were measured at one rate of arithmetic say nothing about another.
void forget_measured_times(Trace& trace, const Place& place) {
  bool forgotten = false;
  for (Layer& layer : trace.layers) {
    if (layer.timings.empty()) continue;
    if (layer.ops.empty()) {
      throw InputError(place, fmt::format("layer {} has only times, which hold for one precision; drop this option, or "
                                          "profile the model at this one",
                                          in_quotes(layer.name)));
    }
    layer.timings.clear();
    forgotten = true;
  }
  if (!forgotten) return;
  trace.assumptions.emplace_back("The trace was timed at another precision, so its operations are priced instead.");
}

void change_layers(Trace& trace, const WorkloadRequest& request, const Changes& changes, int context_edge) {
  if (changes.rate) forget_measured_times(trace, request.place_of("precision"));
  const std::vector<Layer> measured = trace.layers;
  trace.autocast = precision_mode_of(trace) == PrecisionMode::autocast;
  change_form(trace, {.bits = request.precision.value_or(trace.precision_bits),
                      .autocast = request.precision_mode == PrecisionMode::autocast,
                      .fused = request.kernels == KernelSet::fused});
  if (changes.training) change_training(trace, request, context_edge);
  if (changes.products) rebuild_products(trace, request);
  scale_measured_times(measured, trace);
}

void change_parameter_bytes(Trace& trace, const WorkloadRequest& request, const Changes& changes) {
  const bool autocast = request.precision_mode == PrecisionMode::autocast;
  if (changes.precision || (autocast && changes.training) || request.optimizer == Optimizer::adafactor) {
    const ParameterBytes own = trace.parameter_bytes;
    // A frozen model with adapters has 16 bits under autocast, whoever added them.
    WorkloadRequest adapted = request;
    if (holds_adapters(trace)) adapted.lora_rank = std::max(request.lora_rank, 1);
    set_parameter_bytes(adapted, trace);
    if (!request.weights) trace.parameter_bytes.quantised = own.quantised;
    return;
  }
  apply_optimizer(request, request.optimizer, trace.parameter_bytes);
  if (request.weights) set_quantised_bytes(request, trace);
}

}  // namespace

Outcome<Workload> adapt_trace(Trace trace, const WorkloadRequest& given) {
  refuse_what_rebuilds(trace, given);
  if (given.tensor_parallel != 0 && given.tensor_parallel != trace.tensor_parallel) {
    return Infeasible{fmt::format("the trace is written for tp {}, and does not say how to split its layers for tp {}",
                                  trace.tensor_parallel, given.tensor_parallel)};
  }
  WorkloadRequest request = given;
  const Changes changes = changes_asked(trace, request);
  refuse_what_it_cannot_tell(trace, request, changes);
  const int context_edge =
      request.context_gradient ? add_context_gradient(trace, request.place_of("context-gradient")) : -1;
  if (changes.products || changes.fusion || changes.training) change_layers(trace, request, changes, context_edge);
  if (changes.training) require_trained_weights(trace, request);
  change_parameter_bytes(trace, request, changes);
  set_attention_kernel(request, trace);
  trace.scatter_gather |= request.scatter_gather && trace.tensor_parallel > 1;
  if (request.encoders == EncoderUse::none && request.places.contains("encoders")) trace.encoders.clear();
  if (request.encoders == EncoderUse::resident) std::ranges::for_each(trace.encoders, hold_only);
  return Workload(std::move(trace));
}

}  // namespace bubblesim::models
