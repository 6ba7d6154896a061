#include "cli/commands/commands.hpp"
#include "cli/frame/output.hpp"
#include "cli/results/outputs.hpp"
#include "cli/training/plan_outputs.hpp"
#include "cli/tune/answer.hpp"
#include "cli/tune/options.hpp"
#include "cli/tune/table.hpp"

namespace bubblesim {
namespace {

void run_tune(Options options) {
  if (options.has("export-schedule")) options.set("exportable", "true");
  check_output_paths(options);
  Resources resources;
  const Tuning tuning = answer_tuning(options, resources);
  if (!tuning.error.empty()) warn("some candidates could not be tried; the first: " + tuning.error);
  write_training_outputs(tuning.results, options);
  if (options.enabled("json")) return print_json(tuning_document(tuning));
  print(tuning_text(tuning));
}

}  // namespace

Command tune_command() {
  std::vector<OptionGroup> groups = tuning_option_groups();
  groups.push_back(training_output_options());
  return {.name = "tune",
          .summary = "What should I run?",
          .examples =
              {"bubblesim tune --workload sdxl --platform a100-2x8-ethernet --global-batch 256 --save-plan plan.yaml",
               "bubblesim tune --workload sd21 --platform v100-2x8 --global-batch 256 --strategies pulse"},
          .groups = std::move(groups),
          .run = run_tune};
}

}  // namespace bubblesim
