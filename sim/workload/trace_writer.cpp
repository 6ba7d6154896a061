#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"
#include "sim/workload/trace.hpp"
#include "sim/workload/trace_rules.hpp"

namespace bubblesim::workload {
namespace {

/// A name as a YAML scalar that every reader takes for text.
std::string trace_word(const std::string& text) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-'; };
  static const std::vector<std::string> reserved{"null", "true", "false", "yes", "no", "on", "off", "y", "n"};
  if (!text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0 && std::ranges::all_of(text, plain) &&
      std::ranges::count(reserved, lowercase(text)) == 0) {
    return text;
  }
  std::string word = "\"";
  for (const unsigned char c : text) {
    if (c == '"' || c == '\\') word += '\\';
    word += c < 0x20 || c == 0x7f ? fmt::format("\\x{:02x}", c) : std::string(1, static_cast<char>(c));
  }
  return word + '"';
}

/// The entries of one YAML map.
struct TraceFields {
  std::vector<std::string> entries;

  void put(std::string_view key, std::string_view yaml) { entries.push_back(fmt::format("{}: {}", key, yaml)); }

  /// Numbers are written with the fewest digits that read back exactly.
  template <class T>
  void unless(std::string_view key, T value, T otherwise = {}) {
    if (value != otherwise) put(key, fmt::format("{}", value));
  }

  /// A list of maps, one a line, under a key that is indented by `indent`.
  template <class Items, class Describe>
  void list(std::string_view key, const Items& items, int indent, const Describe& describe) {
    if (items.empty()) return;
    std::string text = fmt::format("{}:", key);
    for (const auto& item : items) text += fmt::format("\n{}- {}", std::string(indent + 2, ' '), describe(item));
    entries.push_back(std::move(text));
  }

  std::string in_one_line() const { return "{" + join(entries, ", ") + "}"; }
};

void put_timing(TraceFields& fields, const Layer& layer, const Timing& timing) {
  fields.put("forward_time", fmt::format("{}", timing.forward));
  fields.unless("backward_time", timing.backward, trace_rules::default_backward(layer, timing.forward));
  fields.unless("weight_grad_time", timing.weight_grad, trace_rules::default_weight_grad(layer, timing.backward));
  fields.unless("split_time", timing.splitting);
}

std::string op_text(const Op& op, const std::vector<Unit>& units) {
  const Op plain;
  TraceFields fields;
  fields.put("kind", name_of(trace_rules::op_kinds, op.kind));
  fields.unless("flops", op.flops);
  fields.unless("activation_bytes", op.activation_bytes);
  fields.unless("weight_bytes", op.weight_bytes);
  if (op.rows + op.depth + op.columns > 0)
    fields.put("shape", fmt::format("[{}, {}, {}]", op.rows, op.depth, op.columns));
  fields.unless("kernels", op.kernels, plain.kernels);
  fields.unless("input_grad", op.input_grad, plain.input_grad);
  fields.unless("weight_grad", op.weight_grad, plain.weight_grad);
  fields.unless("causal", op.causal);
  if (op.unit >= 0) fields.put("unit", trace_word(units.at(op.unit).name));
  fields.unless("fp8", op.fp8);
  return fields.in_one_line();
}

constexpr int layer_key_indent = 4;

void put_cost(TraceFields& fields, const Layer& layer) {
  if (layer.timings.size() == 1 && layer.timings[0].batch == 1) {
    put_timing(fields, layer, layer.timings[0]);
  } else {
    fields.list("timings", layer.timings, layer_key_indent, [&](const Timing& timing) {
      TraceFields item;
      item.unless("batch", timing.batch);
      put_timing(item, layer, timing);
      return item.in_one_line();
    });
  }
  if (layer.ops.size() == 1 && layer.ops[0] == trace_rules::bare_op(layer, layer.ops[0].flops)) {
    fields.put("forward_flops", fmt::format("{}", layer.ops[0].flops));
  } else if (layer.ops.empty() && layer.timings.empty()) {
    fields.put("ops", "[]");
  } else {
    fields.list("ops", layer.ops, layer_key_indent, [&](const Op& op) { return op_text(op, layer.units); });
  }
}

void put_details(TraceFields& fields, const Layer& layer) {
  fields.list("units", layer.units, layer_key_indent, [](const Unit& unit) {
    TraceFields item;
    item.put("name", trace_word(unit.name));
    item.unless("saved_bytes", unit.saved_bytes);
    item.unless("selective", unit.selective);
    item.unless("reads_input", unit.reads_input);
    return item.in_one_line();
  });
  fields.list("collectives", layer.collectives, layer_key_indent, [](const LayerCollective& collective) {
    TraceFields item;
    item.put("kind", name_of(collective_names, collective.kind));
    item.unless("bytes", collective.bytes);
    item.unless("backward", collective.backward);
    return item.in_one_line();
  });
  TraceFields spatial;
  spatial.unless("attentions", layer.spatial.attentions);
  spatial.unless("heads", layer.spatial.heads);
  spatial.unless("query_bytes", layer.spatial.query_bytes);
  spatial.unless("key_value_bytes", layer.spatial.key_value_bytes);
  spatial.unless("convolutions", layer.spatial.convolutions);
  spatial.unless("border_bytes", layer.spatial.border_bytes);
  if (!spatial.entries.empty()) fields.put("spatial", spatial.in_one_line());
}

std::string layer_text(const Workload& workload, const Layer& layer, double input_bytes, bool own_block) {
  TraceFields fields;
  fields.put("name", trace_word(layer.name));
  if (!layer.module.empty()) fields.put("module", trace_word(layer.module));
  if (layer.block < 0 || !own_block) fields.put("block", layer.block < 0 ? "none" : std::to_string(layer.block));
  fields.unless("continues", layer.continues);
  fields.unless("parameters", layer.parameters);
  fields.unless("frozen_parameters", layer.frozen_parameters);
  fields.unless("quantised_parameters", layer.quantised_parameters);
  if (layer.tied_to >= 0) {
    fields.put("tied_to", trace_word(workload.layers.at(layer.tied_to).name));
    fields.put("tied_parameters", fmt::format("{}", layer.tied_parameters));
  }
  fields.unless("output_bytes", layer.output_bytes);
  fields.unless("output_gradient", layer.output_gradient, true);
  fields.unless("saved_bytes", layer.saved_bytes);
  fields.unless("loss_bytes", layer.loss_bytes);
  fields.unless("saves_input", layer.saves_input, trace_rules::default_saves_input(layer, input_bytes));
  fields.unless("workspace_bytes", layer.workspace_bytes);
  put_cost(fields, layer);
  put_details(fields, layer);
  return join(fields.entries, "\n" + std::string(layer_key_indent, ' '));
}

std::string edge_text(const Workload& workload, const Edge& edge, int order) {
  const Layer& producer = workload.layers.at(edge.from);
  const bool conditioning = edge.kind == EdgeKind::conditioning;
  const auto users = transformed(edge.to, [&](const int user) { return trace_word(workload.layers.at(user).name); });

  TraceFields fields;
  if (conditioning || !edge.name.empty()) fields.put("name", trace_word(edge.name));
  fields.put("from", trace_word(producer.name));
  if (!conditioning) fields.put("to", users.at(0));
  fields.unless("bytes", edge.bytes, producer.output_bytes);
  fields.unless("gradient", edge.gradient, producer.output_gradient);
  fields.unless("order", order);
  if (conditioning && std::ssize(users) < workload.layer_count() - edge.from - 1) {
    fields.put("to", "[" + join(users, ", ") + "]");
  }
  return fields.in_one_line();
}

void put_edges(TraceFields& top, const Workload& workload) {
  std::map<EdgeKind, std::vector<std::string>> lists;
  const Edge* previous = nullptr;
  int order = 0;
  for (const Edge& edge : workload.edges) {
    if (previous == nullptr || previous->from != edge.from) {
      order = 0;
    } else if (edge.kind < previous->kind) {
      ++order;
    }
    lists[edge.kind].push_back(edge_text(workload, edge, order));
    previous = &edge;
  }
  for (const auto& [key, kind] : trace_rules::edge_lists) {
    top.list(key, lists[kind], 0, [](const std::string& text) { return text; });
  }
}

void put_parameter_bytes(TraceFields& top, const ParameterBytes& bytes) {
  const ParameterBytes plain;
  if (bytes == plain) return;
  TraceFields sizes;
  for (const auto& [key, size] : trace_rules::parameter_sizes) {
    if (bytes.*size > 0 || plain.*size > 0) sizes.put(key, fmt::format("{}", bytes.*size));
  }
  top.put("parameter_bytes", sizes.in_one_line());
}

void put_description(TraceFields& top, const Workload& workload) {
  TraceFields sample;
  for (const auto& [key, size] : trace_rules::sample_sizes) sample.unless(key, workload.sample.*size);
  if (!sample.entries.empty()) top.put("sample", sample.in_one_line());
  top.list("assumptions", workload.assumptions, 0, trace_word);
}

std::string runtime_text(const RuntimeCosts& runtime) {
  TraceFields fields;
  fields.unless("action_time", runtime.action_seconds);
  fields.unless("message_time", runtime.message_seconds);
  if (runtime.copy_rate > 0) fields.put("copy_rate", fmt::format("{} B/s", runtime.copy_rate));
  if (runtime.step_rate > 0) fields.put("step_rate", fmt::format("{} B/s", runtime.step_rate));
  fields.put("streams", name_of(trace_rules::stream_rules, runtime.streams));
  return fields.in_one_line();
}

std::string encoder_text(const Encoder& encoder) {
  TraceFields fields;
  fields.put("name", trace_word(encoder.name));
  fields.put("job", name_of(trace_rules::encoder_jobs, encoder.job));
  fields.unless("parameters", encoder.parameters);
  fields.unless("weight_bytes", encoder.weight_bytes);
  fields.unless("working_bytes", encoder.working_bytes);
  fields.unless("precision_bits", encoder.precision_bits, Encoder().precision_bits);
  fields.list("ops", encoder.ops, layer_key_indent, [](Op op) {
    op.unit = -1;  // An encoder has no backward, so nothing of it is recomputed.
    return op_text(op, {});
  });
  return join(fields.entries, "\n" + std::string(layer_key_indent, ' '));
}

}  // namespace

std::string trace_text(const Workload& workload) {
  const Workload plain;
  TraceFields top;
  top.unless("format", trace_rules::format);
  top.put("name", trace_word(workload.name));
  if (workload.family != plain.family) top.put("family", name_of(trace_rules::families, workload.family));
  top.unless("input_bytes", workload.input_bytes);
  top.unless("precision_bits", workload.precision_bits, plain.precision_bits);
  top.unless("tf32", workload.tf32);
  top.unless("flash_attention", workload.flash_attention, plain.flash_attention);
  put_parameter_bytes(top, workload.parameter_bytes);
  top.unless("tensor_parallel", workload.tensor_parallel, plain.tensor_parallel);
  top.unless("scatter_gather", workload.scatter_gather);
  top.unless("guidance_distilled", workload.guidance_distilled);
  put_description(top, workload);
  if (workload.runtime) top.put("runtime", runtime_text(*workload.runtime));

  std::map<int, int> block_sizes;
  for (const Layer& layer : workload.layers) ++block_sizes[layer.block];
  double input_bytes = workload.input_bytes;
  top.list("layers", workload.layers, 0, [&](const Layer& layer) {
    return layer_text(workload, layer, std::exchange(input_bytes, layer.output_bytes), block_sizes[layer.block] == 1);
  });
  put_edges(top, workload);
  top.list("encoders", workload.encoders, 0, encoder_text);
  return join(top.entries, "\n") + "\n";
}

}  // namespace bubblesim::workload
