#include "study/result/fields.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "study/request/groups.hpp"
#include "study/result/collectives.hpp"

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

/// What a field is in a result that was not simulated.
enum class Unsimulated : std::uint8_t { same, null, empty_list, absent };

struct ResultField {
  const char* name;
  bool (*applies)(const Result&);
  Unsimulated otherwise;
  std::function<Json(const Result&)> value;
  bool grows = false;  ///< With the cluster or the model.
};

std::vector<ResultField> result_fields() {
  using R = const Result&;
  using enum Unsimulated;
  const auto all = [](R) { return true; };
  const auto training = [](R r) { return !r.is_inference; };
  const auto inference = [](R r) { return r.is_inference; };
  const auto switched = [](R r) { return r.inference.switch_points.has_value(); };
  const auto paper = [](R r) { return r.training.paper.has_value(); };
  const auto tuned = [](R r) { return r.rerun.has_value(); };
  const auto ranked = [](R r) { return r.rank.has_value(); };
  const auto searched = [](R r) { return r.search.has_value(); };
  return {
      {"strategy", all, same, [](R r) { return r.request.variant.strategy; }},
      {"label", all, same, &Result::label},
      {"settings", all, same, settings_json},
      {"status", all, same, [](R r) { return name_of(statuses, r.status); }},
      {"reason", all, same, &Result::reason},
      {"iteration_seconds", training, null, [](R r) { return r.metrics().seconds; }},
      {"iteration_seconds_range", training, null, range_json},
      {"samples_per_second", training, null, [](R r) { return r.training.samples_per_second; }},
      {"latency_seconds", inference, null, [](R r) { return r.metrics().seconds; }},
      {"latency_seconds_range", inference, null, range_json},
      {"tie_margin", all, null, &Result::tie_margin},
      {"speedup", inference, null, [](R r) { return r.inference.speedup; }},
      {"images_per_second", inference, null, [](R r) { return r.inference.images_per_second; }},
      {"bytes", inference, null, [](R r) { return json_number(r.inference.bytes_per_image); }},
      {"idle_fraction", inference, null, [](R r) { return r.inference.idle_fraction; }},
      {"approximate_steps", inference, null, [](R r) { return r.inference.approximate_steps; }},
      {"compute_seconds", all, null, [](R r) { return r.metrics().compute_seconds; }},
      {"bubble_seconds", all, null, [](R r) { return r.metrics().bubble_seconds; }},
      {"bubble_fraction", training, null, [](R r) { return r.metrics().bubble_seconds / r.metrics().seconds; }},
      {"exposed_communication_seconds", all, null, [](R r) { return r.metrics().exposed_seconds; }},
      {"pipeline_bytes_per_sample", training, null, traffic_json},
      {"collective_bytes", training, null, [](R r) { return json_number(r.metrics().collective_bytes); }},
      {"cut_bytes", inference, absent, [](R r) { return json_number(r.inference.cut_bytes); }},
      {"tau1", switched, absent, [](R r) { return r.inference.switch_points->tau1; }},
      {"tau2", switched, absent, [](R r) { return r.inference.switch_points->tau2; }},
      {"tau1_from", switched, absent,
       [](R r) { return name_of(inference::planning::switch_causes, r.inference.switch_points->cause); }},
      {"notes", inference, empty_list, &Result::notes},
      {"inter_node_bytes", all, null, [](R r) { return json_number(r.metrics().inter_node_bytes); }},
      {"peak_memory_bytes", all, null, [](R r) { return json_number(r.metrics().peak_memory_bytes); }},
      {"memory_verdict", all, null, [](R r) { return r.tight  ? "tight"
                                                     : r.ok() ? "fits"
                                                              : "out_of_memory"; }},
      {"host_memory_bytes", all, null, [](R r) { return json_number(r.metrics().host_memory_bytes); }},
      {"host_copy_bytes", all, null, [](R r) { return json_number(r.metrics().host_copy_bytes); }},
      {"gpu_profiles", all, absent, [](R r) { return profiles_in_use(*r.detail); }},
      {"bottleneck", all, absent, [](R r) { return r.bottleneck.sentence; }},
      {"bottleneck_cause", all, absent, [](R r) { return name_of(metrics::causes, r.bottleneck.cause); }},
      {"critical_path", all, absent, critical_path_json},
      {"assumptions", all, empty_list, &Result::assumptions},
      {"runs_in", all, empty_list, &Result::runs_in},
      {"collectives", all, absent, [](R r) { return name_of(collective_models, r.detail->platform().collectives); }},
      {"collective_algorithms", all, absent, algorithms_json},
      {"links", all, empty_list, links_json, true},
      {"devices", all, empty_list, devices_json, true},
      {"stages", all, empty_list, stages_json, true},
      {"lower_bound_seconds", training, absent, [](R r) { return r.training.lower_bound_seconds; }},
      {"schedule_source", training, absent, [](R r) { return name_of(order_sources, r.training.source); }},
      {"schedule_quality", training, absent, [](R r) { return name_of(model::grades, r.training.quality.grade); }},
      {"schedule_gap", training, absent, [](R r) { return r.training.quality.gap; }},
      {"recomputation", training, absent, recomputation_json, true},
      {"recomputed_blocks", training, absent,
       [](R r) { return r.training.recomputed_blocks ? Json(*r.training.recomputed_blocks) : Json(); }},
      {"planning_notes", training, absent, &Result::notes},
      {"paper_iteration_seconds", paper, absent, [](R r) { return r.training.paper->seconds; }},
      {"paper_memory_bytes", paper, absent, [](R r) { return json_number(r.training.paper->memory_bytes); }},
      {"rerun", tuned, same, [](R r) { return r.detail ? Json(*r.rerun) : Json(); }},
      {"rank", ranked, same, [](R r) { return r.ok() ? Json(r.rank->place) : Json(); }},
      {"tie", ranked, same, [](R r) { return r.rank->tie; }},
      {"search", searched, same, [](R r) { return search_counts_json(*r.search); }},
  };
}

Json fields_json(const Result& result, bool brief) {
  static const std::vector<ResultField> fields = result_fields();
  Json json = Json::object();
  Json empty_lists = Json::object();  // They follow the nulls.
  for (const ResultField& field : fields) {
    if (!field.applies(result) || (brief && field.grows)) continue;
    if (result.detail || field.otherwise == Unsimulated::same) {
      json.update(empty_lists);
      json[field.name] = field.value(result);
    } else if (field.otherwise == Unsimulated::null) {
      json[field.name] = nullptr;
    } else if (field.otherwise == Unsimulated::empty_list) {
      empty_lists[field.name] = Json::array();
    }
  }
  json.update(empty_lists);
  return json;
}

}  // namespace

Json result_json(const Result& result) { return fields_json(result, false); }
Json brief_result_json(const Result& result) { return fields_json(result, true); }

Json search_counts_json(const tune::SearchCounts& counts) {
  return {{"candidates", counts.candidates()},
          {"simulated", counts.simulated},
          {"pruned", counts.pruned()},
          {"pruned_by_time", counts.pruned_by_time},
          {"pruned_by_memory", counts.pruned_by_memory},
          {"infeasible", counts.infeasible},
          {"untried", counts.untried}};
}

std::string settings_key(std::string option) {
  std::ranges::replace(option, '-', '_');
  return option;
}

}  // namespace bubblesim::inline result
