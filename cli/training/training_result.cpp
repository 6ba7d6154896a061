#include "cli/training/training_result.hpp"

#include "cli/inputs/strategy_options.hpp"
#include "cli/results/planning_details.hpp"

namespace bubblesim {
namespace {

Json identity_fields(const ResultName& name, const Settings& settings) {
  Json resolved = inputs_json(name.inputs);
  resolved.update({{"pp", settings.pp},
                   {"dp", settings.dp},
                   {"tp", settings.tp},
                   {"microbatch_size", settings.microbatch_size},
                   {"microbatches", settings.microbatches},
                   {"global_batch", std::int64_t{settings.dp} * settings.microbatches * settings.microbatch_size}});
  resolved.update(strategy_settings_json(settings));
  return {{"strategy", name.strategy}, {"label", name.label}, {"settings", std::move(resolved)}};
}

}  // namespace

Result training_result(const ResultName& name, Planned planned, const Workload& workload, Engine& engine) {
  Simulation simulation = simulate(planned.plan, workload, engine);
  return training_result(name, std::move(planned), std::move(simulation), workload, engine);
}

Result training_result(const ResultName& name, Planned planned, Simulation simulation, const Workload& workload,
                       Engine& engine) {
  const auto detail = std::make_shared<Detail>(Detail{&workload, &engine, std::move(simulation), planned.plan.stages,
                                                      planned.settings.reserve, std::nullopt, name.inputs});
  const Metrics& metrics = detail->simulation.metrics;
  if (metrics.seconds == 0)
    throw InputError({workload.name}, "an iteration takes no time; give the layers times or FLOPs");
  const auto samples = static_cast<double>(planned.plan.global_batch());

  Json fields = identity_fields(name, planned.settings);
  add_status_fields(fields, *detail);
  fields["iteration_seconds"] = metrics.seconds;
  fields["samples_per_second"] = samples / metrics.seconds;
  fields["compute_seconds"] = metrics.compute_seconds;
  fields["bubble_seconds"] = metrics.bubble_seconds;
  fields["bubble_fraction"] = metrics.bubble_seconds / metrics.seconds;
  fields["exposed_communication_seconds"] = metrics.exposed_seconds;
  fields["pipeline_bytes_per_sample"] = {{"main", json_number(metrics.traffic.main / samples)},
                                         {"skip", json_number(metrics.traffic.skip / samples)},
                                         {"conditioning", json_number(metrics.traffic.conditioning / samples)},
                                         {"total", json_number(metrics.traffic.total() / samples)}};
  fields["collective_bytes"] = json_number(metrics.collective_bytes);
  add_simulation_fields(fields, *detail, engine, "iteration");
  fields.update(planning_fields(planned, workload, engine, detail->simulation));
  detail->plan = std::move(planned.plan);
  return {std::move(fields), detail};
}

Result infeasible_result(const ResultName& name, const Settings& settings, const Infeasible& why) {
  Json fields = identity_fields(name, settings);
  fields["status"] = "infeasible";
  fields["reason"] = why.reason;
  for (const char* figure : {"iteration_seconds", "samples_per_second", "compute_seconds", "bubble_seconds",
                             "bubble_fraction", "exposed_communication_seconds", "pipeline_bytes_per_sample",
                             "collective_bytes", "inter_node_bytes", "peak_memory_bytes"}) {
    fields[figure] = nullptr;
  }
  for (const char* list : {"links", "devices", "stages"}) fields[list] = Json::array();
  return {std::move(fields), nullptr};
}

}  // namespace bubblesim
