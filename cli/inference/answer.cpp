#include "cli/inference/answer.hpp"

#include <algorithm>
#include <cmath>

#include "cli/inputs/strategy_options.hpp"
#include "cli/inputs/variants.hpp"
#include "planners/inference/parts.hpp"
#include "planners/inference/strategies.hpp"
#include "sim/inference/footprint.hpp"
#include "sim/inference/tensors.hpp"

namespace bubblesim {
namespace {

Json variant_fields(const Variant& variant, const InferenceSettings& settings, const Reserve& reserve) {
  Json resolved = inputs_json(given_inputs(variant.options));
  resolved.update(inference_settings_json(settings));
  const auto curve = variant.options.text("discrepancy");
  resolved["discrepancy"] = curve && settings.window ? Json(*curve) : Json(nullptr);
  const Json shared = strategy_settings_json({.reserve = reserve});
  for (const auto& [key, value] : shared.items()) {
    if (key.starts_with("reserve")) resolved[key] = value;
  }
  return {{"strategy", variant.strategy}, {"label", variant.label}, {"settings", std::move(resolved)}};
}

Result unsuited_result(Json fields, const Infeasible& why) {
  fields["status"] = "infeasible";
  fields["reason"] = why.reason;
  for (const char* figure : {"latency_seconds", "speedup", "images_per_second", "bytes", "idle_fraction",
                             "approximate_steps", "compute_seconds", "bubble_seconds", "exposed_communication_seconds",
                             "inter_node_bytes", "peak_memory_bytes"}) {
    fields[figure] = nullptr;
  }
  for (const char* list : {"notes", "links", "devices", "stages"}) fields[list] = Json::array();
  return {std::move(fields), nullptr};
}

double baseline_seconds(InferenceJob job) {
  job.settings.images = 1;
  const double seconds = simulate_inference(inference_strategies().front().name, job)->simulation.metrics.seconds;
  if (seconds == 0) throw InputError({job.workload.name}, "an image takes no time; give the layers times or FLOPs");
  return seconds;
}

void add_latency_fields(Json& fields, const InferencePlan& plan, const Metrics& metrics, double baseline) {
  if (metrics.seconds == 0) throw InputError("an image takes under a nanosecond; check the units of the layers' times");
  fields["latency_seconds"] = metrics.seconds;
  fields["speedup"] = baseline / metrics.seconds;
  fields["images_per_second"] = plan.images / metrics.seconds;
  fields["bytes"] = json_number(std::round((metrics.traffic.total() + metrics.collective_bytes) / plan.images));
  fields["idle_fraction"] = 1 - metrics.compute_seconds / metrics.seconds;
  fields["approximate_steps"] = approximate_steps(plan);
  fields["compute_seconds"] = metrics.compute_seconds;
  fields["bubble_seconds"] = metrics.bubble_seconds;
  fields["exposed_communication_seconds"] = metrics.exposed_seconds;
}

/// What the parts of a cut model give out in one pass of one sample, besides the prediction.
double cut_bytes(const Workload& workload, const std::vector<ModelPart>& parts) {
  double bytes = 0;
  for (const ModelPart& part : parts) bytes += payload_bytes(workload, part.layers, payload_of(parts)).total();
  return bytes - workload.layers.back().output_bytes;
}

std::vector<std::string> result_notes(const Options& options, const Workload& workload,
                                      std::vector<std::string> notes) {
  if (!options.has("guidance") && lower(workload.name).find("flux") != std::string::npos) {
    notes.emplace_back("guidance is on, and FLUX usually runs without; add --guidance off");
  }
  return notes;
}

Result answer_variant(const Variant& variant, Resources& resources) {
  const Workload& workload = *resources.workload(variant.options);
  Engine& engine = resources.engine(variant.options);
  const auto [settings, reserve] = inference_request(variant.options, workload, engine.platform());
  const InferenceJob job{workload, engine, settings};
  Outcome<InferenceRun> run = simulate_inference(variant.strategy, job);
  if (!run) return unsuited_result(variant_fields(variant, settings, reserve), run.why());

  const PlannedInference& planned = run->planned;
  const auto detail = std::make_shared<Detail>(
      Detail{.workload = &workload, .engine = &engine, .simulation = std::move(run->simulation), .reserve = reserve});
  detail->inputs = given_inputs(variant.options);
  for (const ModelPart& part : planned.parts) detail->stages.push_back({part.layers.first, part.layers.last, part.gpu});

  Json fields = variant_fields(variant, planned.settings, reserve);
  add_status_fields(fields, *detail);
  add_latency_fields(fields, planned.plan, detail->simulation.metrics, baseline_seconds(job));
  fields["cut_bytes"] = json_number(cut_bytes(workload, planned.parts));
  if (const auto& points = planned.switch_points) {
    fields["tau1"] = points->tau1;
    fields["tau2"] = points->tau2;
    fields["tau1_from"] = name_of(switch_causes, points->cause);
  }
  fields["notes"] = result_notes(variant.options, workload, planned.notes);
  add_simulation_fields(fields, *detail, engine, "latency");
  const std::vector<ResidentBytes> resident = resident_bytes(planned.plan, workload);
  for (Json& device : fields["devices"])
    device["stale_bytes"] = json_number(resident[device["device"].get<int>()].stale);
  return {std::move(fields), detail};
}

}  // namespace

std::vector<Result> answer_inference(const Options& options, Resources& resources) {
  const std::vector<std::string> known = names_in(inference_strategies());
  std::vector<Result> results;
  for (const Variant& variant : parse_variants(options, join(known, ","), known, inference_option_groups())) {
    results.push_back(answer_variant(variant, resources));
  }
  return results;
}

}  // namespace bubblesim
