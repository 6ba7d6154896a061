#include "sim/models/traces/what_if.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/text.hpp"
#include "sim/models/precision.hpp"

namespace bubblesim::models {
namespace {

/// A trace's context goes by a name that saved traces give it, or that profiled ones do.
void add_context_gradient(Workload& trace, const Place& place) {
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
}

}  // namespace

Outcome<Workload> adapt_trace(Workload trace, const WorkloadRequest& request) {
  const std::pair<const char*, bool> rebuilding[] = {
      {"latent", request.latent.has_value()},
      {"context", request.context.has_value()},
      {"frames", request.frames.has_value()},
      {"set", !request.sets.empty()},
      {"sequence-parallel", request.sequence_parallel && trace.tensor_parallel > 1},
      {"precision", request.precision.value_or(trace.precision_bits) != trace.precision_bits},
      {"attention", request.attention != AttentionKernel::fused},
      {"kernels", request.kernels != KernelSet::eager},
      {"lora", request.lora_rank > 0},
      {"freeze", !request.freeze.empty()},
  };
  for (const auto& [option, given] : rebuilding) {
    if (!given) continue;
    throw InputError(
        request.place_of(option),
        fmt::format("{} is a trace, whose layers are fixed; drop this option, or give a preset or a config",
                    in_quotes(request.source)));
  }
  if (request.tensor_parallel != 0 && request.tensor_parallel != trace.tensor_parallel) {
    return Infeasible{fmt::format("the trace is written for tp {}, and does not say how to split its layers for tp {}",
                                  trace.tensor_parallel, request.tensor_parallel)};
  }
  if (request.context_gradient) add_context_gradient(trace, request.place_of("context-gradient"));
  trace.scatter_gather |= request.scatter_gather && trace.tensor_parallel > 1;
  apply_optimizer(request, request.optimizer, trace.parameter_bytes);
  return trace;
}

}  // namespace bubblesim::models
