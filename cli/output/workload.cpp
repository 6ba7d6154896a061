#include "cli/output/workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/output/tables.hpp"
#include "cli/output/terminal.hpp"
#include "sim/core/names.hpp"
#include "sim/core/ranges.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/workload/trace_rules.hpp"

namespace bubblesim::output {
namespace {

/// Weights, gradients and optimizer state.
double training_state_bytes(const Workload& workload) {
  const ParameterBytes& bytes = workload.parameter_bytes;
  double weights = 0;
  for (const Layer& layer : workload.layers) weights += weight_bytes(layer, bytes);
  return weights + trained_parameter_count(workload) * (bytes.gradient + bytes.optimizer);
}

Json workload_encoder_json(const Encoder& encoder) {
  return {{"name", encoder.name},
          {"job", name_of(workload::trace_rules::encoder_jobs, encoder.job)},
          {"parameters", json_number(encoder.parameters)},
          {"weight_bytes", json_number(encoder.weight_bytes)},
          {"forward_flops", json_number(forward_flops(encoder))},
          {"working_bytes", json_number(encoder.working_bytes)}};
}

Json workload_sample_json(const SampleSize& sample) {
  if (sample == SampleSize()) return nullptr;
  return {{"height", sample.height},
          {"width", sample.width},
          {"frames", sample.frames},
          {"text_tokens", sample.text_tokens}};
}

double group_collective_bytes(const Layer& layer) {
  double bytes = 0;
  for (const LayerCollective& collective : layer.collectives) bytes += collective.bytes;
  return bytes;
}

Json workload_layer_json(const Layer& layer) {
  Json units = Json::array();
  for (const Unit& unit : layer.units) {
    units.push_back({{"name", unit.name}, {"saved_bytes", json_number(unit.saved_bytes)}});
  }
  return {{"name", layer.name},
          {"block", layer.block < 0 ? Json() : Json(layer.block)},
          {"parameters", json_number(layer.parameters)},
          {"forward_flops", json_number(forward_flops(layer))},
          {"output_bytes", json_number(layer.output_bytes)},
          {"saved_bytes", json_number(layer.saved_bytes)},
          {"collective_bytes", json_number(group_collective_bytes(layer))},
          {"units", units}};
}

Json workload_edges_json(const Workload& workload, EdgeKind kind) {
  Json edges = Json::array();
  for (const Edge& edge : workload.edges) {
    if (edge.kind != kind) continue;
    Json& row = edges.emplace_back();
    if (kind == EdgeKind::conditioning) row["name"] = edge.name;
    row["from"] = workload.layers[edge.from].name;
    row["to"] = workload.layers[edge.to.back()].name;
    row["from_layer"] = edge.from;
    row["to_layer"] = edge.to.back();
    row["bytes"] = json_number(edge.bytes);
    row["gradient"] = edge.gradient;
  }
  return edges;
}

std::string workload_layer_table(const Workload& workload) {
  Table table({{"#"}, {"layer", flush_left}, {"block"}, {"parameters"}, {"forward"}, {"output"}, {"saved"}});
  for (int i = 0; i < workload.layer_count(); ++i) {
    const Layer& layer = workload.layers[i];
    const std::string forward = layer.timings.empty()
                                    ? format_flops(forward_flops(layer))
                                    : format_seconds(layer.timings.front().forward / layer.timings.front().batch);
    table.add({std::to_string(i), layer.name, layer.block < 0 ? "" : std::to_string(layer.block),
               format_count(layer.parameters), forward, format_bytes(layer.output_bytes),
               format_bytes(layer.saved_bytes)});
  }
  return table.text();
}

/// Empty if there is no such edge.
std::string workload_edge_table(const Workload& workload, EdgeKind kind) {
  const bool skip = kind == EdgeKind::skip;
  Table table({{skip ? "skip from" : "conditioning", flush_left},
               {skip ? "to" : "last used by", flush_left},
               {"size"},
               {"gradient", flush_left}});
  const auto layer = [&](int index) { return fmt::format("{} {}", index, workload.layers[index].name); };
  for (const Edge& edge : workload.edges) {
    if (edge.kind != kind) continue;
    table.add({skip ? layer(edge.from) : edge.name, layer(edge.to.back()), format_bytes(edge.bytes),
               edge.gradient ? "yes" : "no"});
  }
  return table.section();
}

/// Empty if the encoders are left out.
std::string workload_encoder_table(const Workload& workload) {
  Table table(
      {{"encoder", flush_left}, {"job", flush_left}, {"parameters"}, {"weights"}, {"forward"}, {"working memory"}});
  for (const Encoder& encoder : workload.encoders) {
    std::string job = name_of(workload::trace_rules::encoder_jobs, encoder.job);
    std::ranges::replace(job, '_', ' ');
    const bool runs = !encoder.ops.empty();
    table.add({encoder.name, job, format_count(encoder.parameters), format_memory(encoder.weight_bytes),
               runs ? format_flops(forward_flops(encoder)) : "not run",
               runs ? format_memory(encoder.working_bytes) : ""});
  }
  return table.section();
}

std::string workload_sample_text(const SampleSize& sample) {
  std::string text = sample.frames > 1 ? fmt::format("{} frames of ", sample.frames) : "";
  text += fmt::format("{} × {} pixels", sample.height, sample.width);
  return sample.text_tokens > 0 ? text + ", " + counted(sample.text_tokens, "text token") : text;
}

std::string workload_summary(const Workload& workload) {
  const double trained = trained_parameter_count(workload);
  const auto skips = std::ranges::count(workload.edges, EdgeKind::skip, &Edge::kind);
  std::string text =
      fmt::format("{}: {}, {}, {} bits", printable(workload.name), counted(workload.layer_count(), "layer"),
                  counted(skips, "skip"), workload.precision_bits);
  if (workload.tensor_parallel > 1) text += fmt::format("; one GPU's share at tp {}", workload.tensor_parallel);
  if (workload.sample.height > 0) text += "\nSample:      " + workload_sample_text(workload.sample);
  text += fmt::format("\nParameters:  {}", format_count(parameter_count(workload)));
  if (trained != parameter_count(workload)) text += fmt::format(" ({} trained)", format_count(trained));
  text += fmt::format(", {} with gradients and optimizer state\nPer sample:  ",
                      format_memory(training_state_bytes(workload)));
  if (forward_flops(workload) > 0) text += fmt::format("{} forward, ", format_flops(forward_flops(workload)));
  text += fmt::format("{} saved for the backward", format_bytes(saved_bytes(workload)));
  if (loss_bytes(workload) > 0) text += fmt::format(", and {} more by the loss", format_bytes(loss_bytes(workload)));
  return text + '\n';
}

}  // namespace

Json workload_json(const Workload& workload) {
  return {{"format", 1},
          {"name", workload.name},
          {"status", "ok"},
          {"tp", workload.tensor_parallel},
          {"precision", workload.precision_bits},
          {"sample", workload_sample_json(workload.sample)},
          {"parameters", json_number(parameter_count(workload))},
          {"trained_parameters", json_number(trained_parameter_count(workload))},
          {"state_bytes", json_number(training_state_bytes(workload))},
          {"forward_flops", json_number(forward_flops(workload))},
          {"saved_bytes", json_number(saved_bytes(workload))},
          {"loss_bytes", json_number(loss_bytes(workload))},
          {"layers", transformed(workload.layers, workload_layer_json)},
          {"skips", workload_edges_json(workload, EdgeKind::skip)},
          {"residuals", workload_edges_json(workload, EdgeKind::residual)},
          {"conditioning", workload_edges_json(workload, EdgeKind::conditioning)},
          {"encoders", transformed(workload.encoders, workload_encoder_json)},
          {"assumptions", workload.assumptions}};
}

std::string workload_text(const Workload& workload) {
  return workload_layer_table(workload) + workload_edge_table(workload, EdgeKind::skip) +
         workload_edge_table(workload, EdgeKind::conditioning) + workload_encoder_table(workload) + "\n" +
         workload_summary(workload) + assumptions_text(workload.assumptions);
}

}  // namespace bubblesim::output
