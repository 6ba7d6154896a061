#include "study/result/field_values.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "study/request/groups.hpp"
#include "study/result/collectives.hpp"
#include "study/result/fields.hpp"

namespace bubblesim::inline result {
namespace {

/// An option that shows as an object gives a key for each member: `reserve_fraction` and `reserve_bytes`.
void add_setting(Json& settings, const Option& option, const Request& request) {
  const Json value = option.show(request);
  if (value.is_object()) {
    for (const auto& [unit, part] : value.items()) settings[settings_key(option.name) + '_' + unit] = part;
  } else {
    settings[settings_key(option.name)] = value;
  }
}

/// The options that a result shows whether or not they were given, in the order in which it does.
std::vector<Option> resolved_options(const std::vector<OptionGroup>& groups, const std::vector<std::string>& last) {
  std::vector<Option> options = options_in(groups);
  std::erase_if(options, [](const Option& option) {
    return find_option(input_groups(), option.name) != nullptr || names_strategies(option.name);
  });
  for (const std::string& name : last)
    std::stable_partition(options.begin(), options.end(), [&](const Option& option) { return option.name != name; });
  return options;
}

}  // namespace

Json settings_json(const Result& result) {
  static const std::vector<Option> inputs = options_in(input_groups());
  static const std::vector<Option> of_training = resolved_options({degree_options(), strategy_options()}, {});
  static const std::vector<Option> of_inference = resolved_options(inference_groups(), {"discrepancy", "reserve"});
  const Options& given = result.request.given;
  Json settings = Json::object();
  for (const Option& option : inputs) {
    if (!given.has(option.name)) continue;
    settings[settings_key(option.name)] = option.repeats         ? Json(given.texts(option.name))
                                          : option.value.empty() ? option.show(result.request)
                                                                 : Json(given.required(option.name));
  }
  for (const Option& option : result.is_inference ? of_inference : of_training)
    add_setting(settings, option, result.request);
  return settings;
}

Json range_json(const Result& result) { return Json::array({result.range.low, result.range.high}); }

Json traffic_json(const Result& result) {
  const Traffic& bytes = result.training.bytes_per_sample;
  return {{"main", json_number(bytes.main)},
          {"skip", json_number(bytes.skip)},
          {"conditioning", json_number(bytes.conditioning)},
          {"total", json_number(result.training.total_bytes_per_sample)}};
}

Json critical_path_json(const Result& result) {
  Json shares;
  for (const auto& [name, cause] : metrics::causes)
    shares[std::string(name)] = result.bottleneck.shares[static_cast<std::size_t>(cause)];
  return shares;
}

Json algorithms_json(const Result& result) {
  Json algorithms = Json::object();
  for (const CollectiveUse& use : collectives_used(result.detail->simulation.graph))
    algorithms[std::string(name_of(collective_names, use.kind))] = use.algorithms;
  return algorithms;
}

Json links_json(const Result& result) {
  Json links = Json::array();
  for (const LinkUse& use : result.metrics().links) {
    const Link& link = result.detail->engine->links()[use.link];
    links.push_back({{"id", link.id},
                     {"bytes", json_number(use.bytes)},
                     {"busy_seconds", use.busy_seconds},
                     {"bytes_per_second", json_number(link.rate)}});
  }
  return links;
}

Json devices_json(const Result& result) {
  const Detail& detail = *result.detail;
  Json devices = Json::array();
  for (const GpuUse& use : result.metrics().gpus) {
    const Worker& worker = detail.simulation.graph.workers[use.worker];
    // Key by key, which is quicker than a list of pairs: there may be thousands of GPUs.
    Json& device = devices.emplace_back();
    device["host"] = detail.platform().gpus[use.gpu].host;
    device["device"] = worker.device;
    device["replica"] = worker.replica;
    device["busy_seconds"] = use.busy_seconds;
    device["peak_memory_bytes"] = json_number(use.peak.total);
    device["usable_memory_bytes"] = json_number(std::floor(detail.usable_bytes(use.gpu)));
    Json& at_peak = device["memory_at_peak"];
    for (const auto& [name, value] : memory_uses) at_peak[std::string(name)] = json_number(use.peak.of(value));
    if (result.is_inference) device["stale_bytes"] = json_number(result.inference.stale_bytes[worker.device]);
  }
  return devices;
}

Json stages_json(const Result& result) {
  Json stages = Json::array();
  for (const Stage& stage : result.detail->stages) {
    stages.push_back({{"first_layer", stage.first_layer},
                      {"last_layer", stage.last_layer},
                      {"device", stage.device},
                      {"first_layer_name", result.detail->workload->layers[stage.first_layer].name}});
  }
  return stages;
}

Json recomputation_json(const Result& result) {
  const auto object = [](const UnitCounts& counts) { return Json::object_t(counts.begin(), counts.end()); };
  Json stages = Json::array();
  for (const StageRecomputation& stage : result.training.recomputation) {
    stages.push_back({{"stage", stages.size()},
                      {"kept_bytes", json_number(stage.kept_bytes)},
                      {"recomputed_bytes", json_number(stage.recomputed_bytes)},
                      {"recompute_seconds", stage.seconds},
                      {"kept", object(stage.kept)},
                      {"recomputed", object(stage.recomputed)}});
  }
  return stages;
}

Json faster_network_json(const Result& result) {
  const FasterNetwork& network = result.faster_network.value();
  return {{"bytes_per_second", json_number(network.rate)},
          {"speedup", network.speedup},
          {"break_even_price", or_null(network.break_even_price)},
          {"meets_deadline", or_null(network.meets_deadline)}};
}

}  // namespace bubblesim::inline result
