#include "cli/results/planning_details.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/frame/output.hpp"
#include "planners/assessment.hpp"
#include "planners/bounds.hpp"
#include "sim/core/units.hpp"
#include "sim/plan/footprint.hpp"

namespace bubblesim {
namespace {

/// Per name, how many of the stage's units are kept and how many recomputed. A layer without units counts as "layer".
std::pair<Json, Json> unit_counts(const Plan& plan, const Workload& workload, const Stage& stage) {
  Json kept = Json::object();
  Json recomputed = Json::object();
  const auto count = [&](const std::string& name, bool again) {
    Json& counts = again ? recomputed : kept;
    counts[name] = counts.value(name, 0) + 1;
  };
  for (int l = stage.first_layer; l <= stage.last_layer; ++l) {
    const std::vector<Unit>& units = workload.layers[l].units;
    if (units.empty()) count("layer", plan.recompute[l].whole);
    for (int u = 0; u < std::ssize(units); ++u) count(units[u].name, plan.recompute[l].has(u));
  }
  return {kept, recomputed};
}

Json recomputation_json(const Plan& plan, const JobCosts& costs) {
  Json stages = Json::array();
  if (plan.recompute.empty()) return stages;
  const std::vector<StageActivations> activations = stage_activations(costs.workload(), plan);
  for (int s = 0; s < plan.stage_count(); ++s) {
    const Stage& stage = plan.stages[s];
    double seconds = 0;
    for (int l = stage.first_layer; l <= stage.last_layer; ++l)
      seconds += costs.recompute_seconds(stage.device, l, plan.recompute[l]);
    const auto [kept, recomputed] = unit_counts(plan, costs.workload(), stage);
    stages.push_back({{"stage", s},
                      {"kept_bytes", json_number(activations[s].kept * plan.microbatch_size)},
                      {"recomputed_bytes", json_number(activations[s].restored * plan.microbatch_size)},
                      {"recompute_seconds", seconds},
                      {"kept", kept},
                      {"recomputed", recomputed}});
  }
  return stages;
}

/// "3 of 12 norm, all query".
std::string recomputed_text(const Json& stage) {
  if (stage["recomputed"].empty()) return "nothing";
  if (stage["kept"].empty()) return "everything";
  std::vector<std::string> parts;
  for (const auto& [name, count] : stage["recomputed"].items()) {
    parts.push_back(
        fmt::format("{} {}/{}", printable(name), count.get<int>(), count.get<int>() + stage["kept"].value(name, 0)));
  }
  return join(parts, ", ");
}

std::string recomputation_text(const Json& stages) {
  Table table({{"stage"}, {"kept"}, {"recomputed"}, {"extra time"}, {"units recomputed", Table::Align::left}});
  for (const Json& stage : stages) {
    table.add({stage["stage"].dump(), format_memory(stage["kept_bytes"]), format_memory(stage["recomputed_bytes"]),
               format_seconds(stage["recompute_seconds"]), recomputed_text(stage)});
  }
  return "\nActivations per microbatch:\n" + table.text();
}

std::string quality_text(const Json& result) {
  if (result["schedule_quality"] == "optimal") return "proved optimal for these stages";
  const std::string gap = format_percent(result["schedule_gap"]);
  if (result["schedule_quality"] == "gap")
    return fmt::format("within {} of the best for these stages, by the ILP's bound", gap);
  return fmt::format("heuristic; another order of these stages could save at most {}", gap);
}

}  // namespace

Json planning_fields(const Planned& planned, const Workload& workload, Engine& engine,
                     const Simulation& /*simulation*/) {
  // The bound is for any plan, so it takes no choice of this one for granted.
  Job any_plan{workload, engine, settings_of(planned)};
  any_plan.settings.recompute.reset();
  any_plan.settings.sharding.reset();
  const JobCosts costs(workload, engine, any_plan.settings);
  const ScheduleQuality quality = schedule_quality(planned, costs);
  Json fields{{"lower_bound_seconds", job_lower_bound(any_plan)},
              {"schedule_source", name_of(order_sources, planned.source)},
              {"schedule_quality", name_of(grades, quality.grade)},
              {"schedule_gap", quality.gap},
              {"recomputation", recomputation_json(planned.plan, costs)},
              {"planning_notes", planned.notes}};
  if (planned.paper_estimates) {
    const PaperEstimates estimates = paper_estimates(planned.plan, costs, engine);
    fields["paper_iteration_seconds"] = estimates.seconds;
    fields["paper_memory_bytes"] = json_number(estimates.memory_bytes);
  }
  return fields;
}

std::string planning_text(const Json& result) {
  if (!result.contains("lower_bound_seconds")) return {};
  const double bound = result["lower_bound_seconds"];
  const double seconds = result.value("iteration_seconds", 0.0);
  std::string text = fmt::format("Lower bound: {} for any plan at these degrees and batch", format_seconds(bound));
  text += seconds > 0 ? fmt::format(", so at most {} is left to gain.\n", format_percent(1 - bound / seconds)) : ".\n";
  text += fmt::format("Schedule: {}.\n", quality_text(result));
  if (result.contains("paper_iteration_seconds")) {
    text += fmt::format("The paper's formulas: {} and {} (simulated: {} and {}).\n",
                        format_seconds(result["paper_iteration_seconds"]), format_memory(result["paper_memory_bytes"]),
                        format_seconds(seconds), format_memory(result.value("peak_memory_bytes", 0.0)));
  }
  for (const Json& note : result["planning_notes"]) text += note.get<std::string>() + "\n";
  if (!result["recomputation"].empty()) text += recomputation_text(result["recomputation"]);
  return text;
}

}  // namespace bubblesim
