#include "cli/results/result.hpp"

#include <fmt/core.h>

#include <set>

#include "cli/inputs/platform_options.hpp"
#include "cli/inputs/workload_options.hpp"
#include "sim/core/units.hpp"
#include "sim/metrics/critical_path.hpp"

namespace bubblesim {
namespace {

const std::vector<Option>& input_options() {
  static const std::vector<Option> options = options_in({workload_options(), platform_options()});
  return options;
}

std::vector<std::string> profiles_in_use(const Detail& detail) {
  std::set<std::string> names;
  for (const GpuUse& use : detail.simulation.metrics.gpus)
    names.insert(detail.engine->platform().profile(use.gpu).name);
  return {names.begin(), names.end()};
}

Json device_json(const GpuUse& use, const Detail& detail) {
  const Platform& platform = detail.engine->platform();
  const Worker& worker = detail.simulation.graph.workers[use.worker];
  Json device = Json::object();
  device["host"] = platform.gpus[use.gpu].host;
  device["device"] = worker.device;
  device["replica"] = worker.replica;
  device["busy_seconds"] = use.busy_seconds;
  device["peak_memory_bytes"] = json_number(use.peak.total);
  device["usable_memory_bytes"] =
      json_number(std::floor(detail.reserve.usable(platform.profile(use.gpu).memory_bytes)));
  Json& at_peak = device["memory_at_peak"];
  for (const auto& [name, value] : memory_uses) at_peak[std::string(name)] = json_number(use.peak.of(value));
  return device;
}

}  // namespace

Json results_document(const std::vector<Result>& results) {
  Json document{{"format", 1}, {"results", Json::array()}};
  for (const Result& result : results) document["results"].push_back(result.fields);
  return document;
}

PlanInputs given_inputs(const Options& options) {
  PlanInputs inputs;
  for (const Option& option : input_options()) {
    for (const Options::Value& value : options.all(option.name)) {
      if (!option.repeats) inputs[option.name].clear();
      inputs[option.name].push_back(value.text);
    }
  }
  return inputs;
}

Json inputs_json(const PlanInputs& inputs) {
  Json settings = Json::object();
  for (const Option& option : input_options()) {
    const auto given = inputs.find(option.name);
    if (given == inputs.end()) continue;
    std::string key = option.name;
    std::replace(key.begin(), key.end(), '-', '_');
    const std::string& last = given->second.back();
    settings[key] = option.repeats         ? Json(given->second)
                    : option.value.empty() ? Json(parse_boolean(last, {}))
                                           : Json(last);
  }
  return settings;
}

void add_status_fields(Json& fields, const Detail& detail) {
  const Platform& platform = detail.engine->platform();
  const Fit fit = tightest_fit(detail.simulation.metrics, platform, detail.reserve);
  fields["status"] = fit.fits() ? "ok" : "out_of_memory";
  fields["reason"] =
      fit.fits() ? ""
                 : fmt::format("{} needs {}, which is {} more than the {} usable of its {}",
                               platform.gpus[fit.gpu].host, format_memory(fit.peak_bytes), format_memory(fit.excess()),
                               format_memory(fit.usable_bytes), format_memory(platform.profile(fit.gpu).memory_bytes));
}

void add_simulation_fields(Json& fields, const Detail& detail, Engine& engine, std::string_view whole) {
  const auto& [graph, timeline, metrics] = detail.simulation;
  fields["inter_node_bytes"] = json_number(metrics.inter_node_bytes);
  fields["peak_memory_bytes"] = json_number(metrics.peak_memory_bytes);
  fields["gpu_profiles"] = profiles_in_use(detail);

  const Bottleneck bottleneck = find_bottleneck(graph, timeline, metrics, engine, whole);
  fields["bottleneck"] = bottleneck.sentence;
  fields["bottleneck_cause"] = name_of(causes, bottleneck.cause);
  for (const auto& [name, value] : causes)
    fields["critical_path"][std::string(name)] = bottleneck.shares[static_cast<std::size_t>(value)];

  Json links = Json::array();
  for (const LinkUse& use : metrics.links) {
    const Link& link = engine.links()[use.link];
    links.push_back({{"id", link.id},
                     {"bytes", json_number(use.bytes)},
                     {"busy_seconds", use.busy_seconds},
                     {"bytes_per_second", json_number(link.rate)}});
  }
  fields["links"] = std::move(links);

  Json devices = Json::array();
  for (const GpuUse& use : metrics.gpus) devices.push_back(device_json(use, detail));
  fields["devices"] = std::move(devices);

  Json stages = Json::array();
  for (const Stage& stage : detail.stages) {
    stages.push_back({{"first_layer", stage.first_layer},
                      {"last_layer", stage.last_layer},
                      {"device", stage.device},
                      {"first_layer_name", detail.workload->layers[stage.first_layer].name}});
  }
  fields["stages"] = std::move(stages);
}

std::string explanation_text(const std::vector<Result>& results) {
  std::string text;
  for (const Result& result : results) {
    std::string line = result.label() + ":";
    if (!result.ok())
      line += fmt::format(" {}: {}.", result.detail ? "Does not fit" : "Infeasible",
                          result.fields.at("reason").get<std::string>());
    if (result.detail) line += " " + result.fields.at("bottleneck").get<std::string>();
    text += printable(line) + '\n';
  }
  return text;
}

std::string subject_text(const Detail& detail) {
  const Platform& platform = detail.engine->platform();
  std::string text = fmt::format("{} on {} (GPU profile: {})", detail.workload->name, platform.name,
                                 join(profiles_in_use(detail), ", "));
  for (const LinkOverride& change : platform.link_overrides)
    text += fmt::format(", {} at {}", change.glob, format_rate(change.rate));
  return printable(text);
}

}  // namespace bubblesim
