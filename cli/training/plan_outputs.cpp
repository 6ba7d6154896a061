#include "cli/training/plan_outputs.hpp"

#include "cli/frame/output.hpp"
#include "cli/results/outputs.hpp"
#include "cli/training/plan_inputs.hpp"
#include "sim/core/files.hpp"
#include "sim/plan/exportable.hpp"
#include "sim/plan/schedule_csv.hpp"

namespace bubblesim {
namespace {

const Result* result_to_save(const std::vector<Result>& results) {
  const auto merit = [](const Result& result) {
    return std::pair(result.ok(), result.fields.at("samples_per_second").get<double>());
  };
  const Result* best = nullptr;
  for (const Result& result : results) {
    if (result.detail && (best == nullptr || merit(result) > merit(*best))) best = &result;
  }
  return best;
}

void write_plan_files(const Result& result, const Options& options) {
  const Detail& detail = *result.detail;
  if (const auto path = options.text("export-schedule")) {
    if (const auto reason = why_not_exportable(*detail.plan, *detail.workload)) {
      throw InputError(options.place("export-schedule"), "cannot export " + result.label() + ": " + *reason);
    }
    write_file(*path, schedule_text(detail.plan->orders));
  }
  if (const auto path = options.text("save-plan")) {
    const Json document = plan_document(*detail.plan, *detail.workload, inputs_to_store(detail, *path));
    write_file(*path, lower(*path).ends_with(".json") ? json_text(document) + '\n' : yaml_text(document));
  }
}

}  // namespace

OptionGroup training_output_options() {
  OptionGroup group = output_options();
  group.options.push_back({"save-plan", "FILE", "Save the plan (of several, the fastest that fits) as YAML or .json"});
  group.options.push_back({"export-schedule", "FILE.csv", "Write that plan's order for PyTorch"});
  return group;
}

void write_training_outputs(const std::vector<Result>& results, const Options& options) {
  check_output_paths(options);
  if (options.has("save-plan") || options.has("export-schedule")) {
    const Result* chosen = result_to_save(results);
    if (chosen == nullptr) {
      warn("no strategy gave a plan, so none was written");
    } else {
      write_plan_files(*chosen, options);
      if (results.size() > 1 || !chosen->ok())
        warn("wrote the plan of " + chosen->label() + (chosen->ok() ? "" : ", which does not fit in memory"));
    }
  }
  write_outputs(results, options);
}

}  // namespace bubblesim
