#include "cli/output/files.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/output/export.hpp"
#include "cli/output/report/report.hpp"
#include "sim/core/files.hpp"
#include "sim/plan/exportable.hpp"
#include "sim/plan/schedule_csv.hpp"
#include "study/launch/launch.hpp"
#include "study/request/groups.hpp"
#include "study/request/warnings.hpp"
#include "study/result/fields.hpp"

namespace bubblesim::output {
namespace {

void write_plan_files(const std::vector<Result>& results, const Options& options) {
  const Result& result = pick_of(results);
  if (!result.detail) return warn("no strategy gave a plan, so none was written");
  const Detail& detail = *result.detail;
  if (const auto path = options.text("export-schedule")) {
    if (const auto reason = plan::why_not_exportable(*detail.plan, *detail.workload)) {
      throw InputError(options.place("export-schedule"), "cannot export " + result.label() + ": " + *reason);
    }
    write_file(*path, plan::schedule_text(detail.plan->orders));
  }
  if (const auto path = options.text("save-plan")) save_plan(result, *path);
  if (const auto folder = options.text("export")) export_launches(result, *folder);
  if (results.size() > 1 || !result.ok())
    warn("wrote the plan of " + result.label() + (result.ok() ? "" : ", which does not fit in memory"));
}

}  // namespace

Json results_document(const std::vector<Result>& results) {
  return {{"format", 1}, {"results", transformed(results, result_json)}};
}

Json tuning_document(const answer::Tuning& tuning) {
  Json document = results_document(tuning.results);
  document["search"] = search_counts_json(tuning.counts);
  document["remedies"] = Json::array();
  for (const answer::Remedy& remedy : tuning.remedies) {
    document["remedies"].push_back({{"flags", remedy.flags},
                                    {"changes_arithmetic", remedy.changes_arithmetic},
                                    {"slowdown", remedy.slowdown},
                                    {"result", result_json(remedy.result)}});
  }
  document["better_batches"] = transformed(tuning.better_batches, result_json);
  document["interrupted"] = tuning.interrupted;
  if (tuning.asked_paper) document["paper_choice"] = tuning.paper_choice ? result_json(*tuning.paper_choice) : Json();
  return document;
}

void check_output_paths(const Options& options) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const auto file_of = [&](const std::string& name) {
    return fs::weakly_canonical(fs::absolute(options.required(name), ignored), ignored);
  };
  std::vector<std::string> taken;
  for (const Option& option : all_options()) {
    if (option.presets && options.has(option.name) && fs::exists(file_of(option.name), ignored))
      taken.push_back(option.name);
  }
  for (const std::string name : {"trace", "report", "save-plan", "export-schedule"}) {
    if (!options.has(name) || fs::is_other(file_of(name), ignored)) continue;
    for (const std::string& other : taken) {
      // A plan or a schedule may be saved over itself.
      if (file_of(name) == file_of(other) && !name.ends_with(other)) {
        throw InputError(options.place(name), "would replace the file of --" + other + "; choose another path");
      }
    }
    taken.push_back(name);
    const OutputFile never_committed(options.required(name));
  }
  const std::optional<std::string> folder = options.text("export");
  if (!folder) return;
  if (folder->empty()) throw InputError(options.place("export"), "the name is empty; give a folder");
  for (const std::string& file : launch::file_names) {
    for (const std::string& other : taken) {
      if (fs::weakly_canonical(fs::absolute(*folder, ignored) / file, ignored) == file_of(other) &&
          !other.ends_with("plan"))
        throw InputError(options.place("export"), "would replace the file of --" + other + "; choose another folder");
    }
  }
  const OutputFile never_committed(launch_note_in(*folder));
}

void write_outputs(const std::vector<Result>& results, const Summary& summary, const Options& options) {
  if (options.has("save-plan") || options.has("export-schedule") || options.has("export"))
    write_plan_files(results, options);
  if (const auto path = options.text("trace")) write_file(*path, chrome_trace(results));
  if (const auto path = options.text("report")) write_file(*path, results_report(summary));
}

}  // namespace bubblesim::output
