#include "sim/models/traces/training.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <string>
#include <vector>

#include "sim/core/text.hpp"
#include "sim/models/traces/estimated_notes.hpp"

namespace bubblesim::models {
namespace {

using workload::LayerNotes;
using workload::Sources;
using workload::Trace;
namespace source = workload::source;

/// A module's path stands for every layer inside it.
bool covers_module(const std::string& glob, const std::string& path) {
  return fnmatch(glob.c_str(), path.c_str(), 0) == 0 || fnmatch((glob + ".*").c_str(), path.c_str(), 0) == 0;
}

/// A profile names a layer of several modules "a+b". A glob for one of them freezes all.
std::vector<bool> frozen_layers(Trace& trace, const WorkloadRequest& request) {
  std::vector<bool> frozen(trace.layers.size());
  for (const std::string& glob : request.freeze) {
    bool matched = false;
    for (std::size_t i = 0; i < frozen.size(); ++i) {
      const std::string& name = trace.layers[i].name;
      const std::vector<std::string> modules = split(name, "+");
      const auto covered = std::ranges::count_if(modules, [&](const auto& path) { return covers_module(glob, path); });
      if (covered == 0 && !covers_module(glob, name)) continue;
      if (!frozen[i] && covered > 0 && covered < std::ssize(modules) && !covers_module(glob, name)) {
        trace.assumptions.push_back(
            fmt::format("--freeze {} takes all of the layer {}.", printable(glob), in_quotes(name)));
      }
      frozen[i] = matched = true;
    }
    if (matched) continue;
    throw InputError(request.place_of("freeze"),
                     fmt::format("{} matches no layer; 'bubblesim workload' shows their names, such as {}",
                                 in_quotes(glob), in_quotes(trace.layers[frozen.size() / 2].name)));
  }
  return frozen;
}

/// Leaves in the notes the adapters of the kinds `wanted`, and returns those that the layer has.
Sources choose_adapters(const Layer& layer, LayerNotes& notes, Sources wanted, const WorkloadRequest& request) {
  Sources kinds = 0;
  for (std::size_t i = 0; i < layer.ops.size(); ++i) {
    kinds |= notes.ops[i].adapter &= wanted;
    if (notes.ops[i].adapter == 0 || layer.ops[i].weight_grad > 0) continue;
    throw InputError(request.place_of("lora"),
                     fmt::format("layer {} is frozen or has adapters in this trace, which does not say what else it "
                                 "would save; use a trace of the model with all weights trained, or drop this option",
                                 in_quotes(layer.name)));
  }
  return kinds;
}

/// A layer of times alone need not state its parameters.
bool is_trained(const Layer& layer) {
  return layer.parameters > layer.frozen_parameters || (layer.parameters == 0 && !has_operations(layer));
}

/// Drops what serves none of the gradients that are `needed`.
void keep_backward_for(Sources needed, Layer& layer, const LayerNotes& notes) {
  const bool trained = (needed & source::weights) != 0;
  for (std::size_t i = 0; i < layer.ops.size(); ++i) {
    if ((notes.ops[i].after & needed) == 0) layer.ops[i].input_grad = 0;
    if (!trained) layer.ops[i].weight_grad = 0;
  }
  // Times that come with operations are scaled with them.
  for (Timing& timing : layer.timings) {
    if (has_operations(layer) || trained) break;
    timing = {timing.batch, timing.forward, needed == 0 ? 0 : timing.backward - timing.weight_grad};
  }
  layer.output_gradient &= (notes.output_after & needed) != 0;
  if (needed == 0) std::erase_if(layer.collectives, [](const LayerCollective& one) { return one.backward; });

  double saved = needed == 0 ? 0 : layer.saved_bytes;
  for (const workload::SavedPart& part : notes.saved.value_or(std::vector<workload::SavedPart>())) {
    const bool kept = (part.needed_for & needed) != 0;
    if ((part.needed_for & source::as_written) != 0) saved -= part.bytes;
    if (kept) saved += part.bytes;
    if (part.input && !kept) layer.saves_input = false;
  }
  layer.saves_input &= saved > 0;
  set_saved_bytes(layer, std::max(saved, 0.0));
}

void note_estimates(Trace& trace, const WorkloadRequest& request) {
  const auto silent = [](const LayerNotes& notes) { return !notes.saved; };
  if (std::ranges::none_of(trace.layer_notes, silent)) return;
  if (std::ranges::none_of(trace.layers, has_operations)) {
    trace.assumptions.emplace_back(
        "The trace has no operations, so a frozen layer that a gradient passes saves as much as a trained one.");
    return;
  }
  trace.assumptions.push_back(fmt::format(
      "The trace does not say {}what each gradient needs saved, so that is estimated from the shapes of its products.",
      request.lora_rank > 0 ? "which products get adapters or " : ""));
}

}  // namespace

bool has_operations(const Layer& layer) {
  return std::ranges::any_of(layer.ops, [](const Op& op) { return op.activation_bytes > 0 || op.rows > 0; });
}

void set_saved_bytes(Layer& layer, double bytes) {
  double selective = 0;
  double others = 0;
  for (const Unit& unit : layer.units) (unit.selective ? selective : others) += unit.saved_bytes;
  const double all_others = std::clamp(others + bytes - layer.saved_bytes, 0.0, std::max(bytes - selective, 0.0));
  for (Unit& unit : layer.units) {
    if (unit.saved_bytes > 0)
      unit.saved_bytes *= unit.selective ? std::min(1.0, bytes / selective) : all_others / others;
  }
  layer.saved_bytes = bytes;
  layer.loss_bytes = std::min(layer.loss_bytes, bytes);
}

void change_training(Trace& trace, const WorkloadRequest& request, int always_trained) {
  const std::vector<bool> frozen = frozen_layers(trace, request);
  note_estimates(trace, request);
  const bool lora = request.lora_rank > 0;
  const Sources targets =
      source::attention | (request.lora_targets == LoraTargets::attention_and_feed_forward ? source::feed_forward : 0);

  std::vector<Sources> needs(trace.layers.size() + 1);
  std::vector<bool> trains(trace.layers.size());
  Sources all_adapters = 0;
  int edge_index = 0;
  for (int index = 0; index < trace.layer_count(); ++index) {
    Layer& layer = trace.layers[index];
    LayerNotes& notes = trace.layer_notes[index];
    complete_notes(layer, trace.precision_bits / 8.0, notes);
    const Sources adapters = choose_adapters(layer, notes, lora && !frozen[index] ? targets : 0, request);
    all_adapters |= adapters;
    trains[index] = !lora && !frozen[index] && is_trained(layer);
    if (!trains[index]) layer.frozen_parameters = layer.parameters;

    const bool shares_trained = layer.tied_to >= 0 && trains[layer.tied_to];
    const Sources needed = needs[index] | adapters | (trains[index] || shares_trained ? source::weights : 0);
    keep_backward_for(needed, layer, notes);
    if (layer.output_gradient) needs[index + 1] |= source::input;
    for (; edge_index < std::ssize(trace.edges) && trace.edges[edge_index].from == index; ++edge_index) {
      Edge& edge = trace.edges[edge_index];
      edge.gradient &= edge_index == always_trained || (trace.edges_after[edge_index] & needed) != 0;
      const Sources arrives = edge.kind == EdgeKind::conditioning ? source::conditioning : source::input;
      for (const int user : edge.to) needs[user] |= edge.gradient ? arrives : 0;
    }
  }
  if (lora && all_adapters == 0) {
    throw InputError(request.place_of("lora"),
                     "the trace has no projection of an attention that is not frozen; mark products with 'adapter: "
                     "attention', or profile the model with its adapters");
  }
}

}  // namespace bubblesim::models
