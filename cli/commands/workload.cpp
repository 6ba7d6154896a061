#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/frame/output.hpp"
#include "cli/inputs/workload_options.hpp"
#include "sim/core/files.hpp"
#include "sim/core/limits.hpp"
#include "sim/core/units.hpp"
#include "sim/models/load.hpp"
#include "sim/workload/trace.hpp"

namespace bubblesim {
namespace {

struct WorkloadTotals {
  double trained = 0;
  double state_bytes = 0;  ///< Weights, gradients and optimizer state.
};

WorkloadTotals workload_totals(const Workload& workload) {
  WorkloadTotals totals;
  for (const Layer& layer : workload.layers) totals.trained += layer.parameters - layer.frozen_parameters;
  const ParameterBytes& bytes = workload.parameter_bytes;
  totals.state_bytes = parameter_count(workload) * bytes.weight + totals.trained * (bytes.gradient + bytes.optimizer);
  return totals;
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
    Json row = Json::object();
    if (kind == EdgeKind::conditioning) row["name"] = edge.name;
    row["from"] = workload.layers[edge.from].name;
    row["to"] = workload.layers[edge.to.back()].name;
    row["from_layer"] = edge.from;
    row["to_layer"] = edge.to.back();
    row["bytes"] = json_number(edge.bytes);
    row["gradient"] = edge.gradient;
    edges.push_back(row);
  }
  return edges;
}

Json workload_json(const Workload& workload) {
  const WorkloadTotals totals = workload_totals(workload);
  Json layers = Json::array();
  for (const Layer& layer : workload.layers) layers.push_back(workload_layer_json(layer));
  return {{"format", 1},
          {"name", workload.name},
          {"status", "ok"},
          {"tp", workload.tensor_parallel},
          {"precision", workload.precision_bits},
          {"parameters", json_number(parameter_count(workload))},
          {"trained_parameters", json_number(totals.trained)},
          {"state_bytes", json_number(totals.state_bytes)},
          {"forward_flops", json_number(forward_flops(workload))},
          {"saved_bytes", json_number(saved_bytes(workload))},
          {"loss_bytes", json_number(loss_bytes(workload))},
          {"layers", layers},
          {"skips", workload_edges_json(workload, EdgeKind::skip)},
          {"residuals", workload_edges_json(workload, EdgeKind::residual)},
          {"conditioning", workload_edges_json(workload, EdgeKind::conditioning)}};
}

std::string workload_layer_table(const Workload& workload) {
  Table table({{"#"}, {"layer", Table::Align::left}, {"block"}, {"parameters"}, {"forward"}, {"output"}, {"saved"}});
  for (int i = 0; i < workload.layer_count(); ++i) {
    const Layer& layer = workload.layers[i];
    const std::string forward = layer.timings.empty()
                                    ? format_flops(forward_flops(layer))
                                    : format_seconds(layer.timings.front().forward / layer.timings.front().batch);
    table.add({std::to_string(i), printable(layer.name), layer.block < 0 ? "" : std::to_string(layer.block),
               format_count(layer.parameters), forward, format_bytes(layer.output_bytes),
               format_bytes(layer.saved_bytes)});
  }
  return table.text();
}

/// Empty if there is no such edge.
std::string workload_edge_table(const Workload& workload, EdgeKind kind) {
  const bool skip = kind == EdgeKind::skip;
  Table table({{skip ? "skip from" : "conditioning", Table::Align::left},
               {skip ? "to" : "last used by", Table::Align::left},
               {"size"},
               {"gradient", Table::Align::left}});
  const auto layer = [&](int index) { return fmt::format("{} {}", index, printable(workload.layers[index].name)); };
  bool any = false;
  for (const Edge& edge : workload.edges) {
    if (edge.kind != kind) continue;
    any = true;
    table.add({skip ? layer(edge.from) : printable(edge.name), layer(edge.to.back()), format_bytes(edge.bytes),
               edge.gradient ? "yes" : "no"});
  }
  return any ? "\n" + table.text() : "";
}

std::string workload_summary(const Workload& workload) {
  const WorkloadTotals totals = workload_totals(workload);
  const auto skips = std::count_if(workload.edges.begin(), workload.edges.end(),
                                   [](const Edge& edge) { return edge.kind == EdgeKind::skip; });
  std::string text =
      fmt::format("{}: {}, {}, {} bits", printable(workload.name), counted(workload.layer_count(), "layer"),
                  counted(skips, "skip"), workload.precision_bits);
  if (workload.tensor_parallel > 1) text += fmt::format("; one GPU's share at tp {}", workload.tensor_parallel);
  text += fmt::format("\nParameters:  {}", format_count(parameter_count(workload)));
  if (totals.trained != parameter_count(workload)) text += fmt::format(" ({} trained)", format_count(totals.trained));
  text += fmt::format(", {} with gradients and optimizer state\nPer sample:  ", format_memory(totals.state_bytes));
  if (forward_flops(workload) > 0) text += fmt::format("{} forward, ", format_flops(forward_flops(workload)));
  text += fmt::format("{} saved for the backward", format_bytes(saved_bytes(workload)));
  if (loss_bytes(workload) > 0) text += fmt::format(", and {} more by the loss", format_bytes(loss_bytes(workload)));
  return text + '\n';
}

void list_workload_presets(const Options& options) {
  for (const auto& [name, values] : options.given()) {
    if (name == "json") continue;
    throw InputError(options.place(name), "there is no model to apply this to; name one, as in 'workload sdxl'");
  }
  Table table({{"preset", Table::Align::left}, {"parameters"}, {"description", Table::Align::left}});
  Json presets = Json::array();
  for (const WorkloadPreset& preset : workload_presets()) {
    const double parameters = parameter_count(*load_workload({.source = preset.name, .tensor_parallel = 0}));
    table.add({preset.name, format_count(parameters), preset.description});
    presets.push_back(
        {{"name", preset.name}, {"parameters", json_number(parameters)}, {"description", preset.description}});
  }
  if (options.enabled("json")) return print_json({{"format", 1}, {"presets", presets}});
  print(table.text() + "\nA Hugging Face config.json, a model's folder or a trace works in place of a preset.\n");
}

void describe_workload(const Options& given) {
  Options options = given;
  if (const auto model = options.text("model")) {
    if (options.has("workload")) throw InputError(options.place("workload"), "a model is already named; give only one");
    options.set("workload", *model, {.key = "workload"});
  }
  if (!options.has("workload")) return list_workload_presets(options);

  const bool json = options.enabled("json");
  const int tp = options.integer("tp", 1, limits::gpus).value_or(0);
  const Outcome<Workload> workload = load_workload(workload_request(options, tp));
  if (!workload) {
    const std::string& reason = workload.why().reason;
    if (options.has("save-trace")) throw InputError(options.place("save-trace"), reason + "; change --tp");
    if (json) return print_json({{"format", 1}, {"status", "infeasible"}, {"reason", reason}});
    return print("infeasible: " + reason + "\n");
  }
  if (const auto file = options.text("save-trace")) write_file(*file, trace_text(*workload));
  if (json) return print_json(workload_json(*workload));
  print(workload_layer_table(*workload) + workload_edge_table(*workload, EdgeKind::skip) +
        workload_edge_table(*workload, EdgeKind::conditioning) + "\n" + workload_summary(*workload));
}

}  // namespace

Command workload_command() {
  OptionGroup model = workload_options();
  model.options.push_back({"tp", "N", "Show one GPU's share of a tensor-parallel group this wide"});
  return {
      .name = "workload",
      .summary = "Show a model's layers and skips, or list the presets",
      .examples = {"bubblesim workload", "bubblesim workload sdxl --latent 96x168",
                   "bubblesim workload sd21 --set layers_per_block=3 --save-trace deeper.yaml"},
      .arguments = {{"model", "NAME|FILE", "A preset, a Hugging Face config.json or its folder, or a trace"}},
      .groups = {model, {"Output", {json_option(), {"save-trace", "FILE", "Also write the model as a trace to edit"}}}},
      .run = describe_workload};
}

}  // namespace bubblesim
