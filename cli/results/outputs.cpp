#include "cli/results/outputs.hpp"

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

void write_outputs(const std::vector<Result>& results, const Options& options) {
  if (const auto path = options.text("trace")) write_file(*path, chrome_trace(results));
  if (const auto path = options.text("report")) write_file(*path, results_report(results));
}

}  // namespace bubblesim
