#include "cli/results/outputs.hpp"

#include <filesystem>

#include "cli/frame/output.hpp"
#include "cli/report/report.hpp"
#include "cli/results/chrome_trace.hpp"
#include "sim/core/files.hpp"

namespace bubblesim {

OptionGroup output_options() {
  return {"Output",
          {json_option(),
           {"trace", "FILE.json", "Write a timeline for Perfetto or chrome://tracing"},
           {"report", "FILE.html", "Write a report with charts, which works offline"}}};
}

void check_output_paths(const Options& options) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const auto file_of = [&](const std::string& name) {
    return fs::weakly_canonical(fs::absolute(options.required(name), ignored), ignored);
  };
  std::vector<std::string> taken{"workload", "platform", "schedule", "plan", "discrepancy"};
  std::erase_if(taken,
                [&](const std::string& name) { return !options.has(name) || !fs::exists(file_of(name), ignored); });
  for (const std::string name : {"trace", "report", "save-plan", "export-schedule"}) {
    if (!options.has(name) || fs::is_other(file_of(name), ignored)) continue;
    for (const std::string& other : taken) {
      // A plan or a schedule may be saved over itself.
      if (file_of(name) == file_of(other) && !name.ends_with(other)) {
        throw InputError(options.place(name), "would replace the file of --" + other + "; choose another path");
      }
    }
    taken.push_back(name);
  }
}

void write_outputs(const std::vector<Result>& results, const Options& options) {
  check_output_paths(options);
  if (const auto path = options.text("trace")) write_file(*path, chrome_trace(results));
  if (const auto path = options.text("report")) write_file(*path, results_report(results));
}

}  // namespace bubblesim
