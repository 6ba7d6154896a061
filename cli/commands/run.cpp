#include "cli/commands/commands.hpp"
#include "cli/frame/output.hpp"
#include "cli/training/answer.hpp"
#include "cli/training/plan_outputs.hpp"
#include "cli/training/tables.hpp"

namespace bubblesim {
namespace {

std::vector<OptionGroup> simulation_groups() {
  std::vector<OptionGroup> groups = training_option_groups();
  groups.push_back(training_output_options());
  return groups;
}

void simulate_and_print(const Options& options, const std::string& fallback, bool in_full) {
  Resources resources;
  const std::vector<Result> results = answer_training(options, resources, fallback);
  write_training_outputs(results, options);
  if (options.enabled("json")) return print_json(results_document(results));
  print(comparison_text(results));
  if (in_full && results.size() == 1 && results.front().detail) print(breakdown_text(results.front()));
}

void run_one(const Options& options) {
  const std::string own = options.has("plan") ? "plan" : "schedule";
  if (options.has(own) && (options.has("strategy") || options.has("strategies"))) {
    throw InputError(options.place(own), "runs instead of a strategy; give one of the two, or use compare");
  }
  simulate_and_print(options, options.has(own) ? "" : "1f1b", true);
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "What does this one strategy (default 1f1b), schedule or saved plan do?",
      .examples = {"bubblesim run --workload sd21 --platform v100-2x8 --strategy pulse --pp 4 --save-plan plan.yaml",
                   "bubblesim run --plan plan.yaml --link 'nic*=10Gbps' --trace trace.json"},
      .groups = simulation_groups(),
      .run = run_one};
}

Command compare_command() {
  return {.name = "compare",
          .summary = "How do these strategies differ on the same work?",
          .examples = {"bubblesim compare --workload sdxl --platform a100-2x8-ethernet --pp 4 --global-batch 128 "
                       "--microbatch-size 2",
                       "bubblesim compare --workload sd21 --platform v100-2x8 --strategies 1f1b:skips=stack,pulse"},
          .groups = simulation_groups(),
          .run = [](const Options& options) {
            simulate_and_print(options, "gpipe,1f1b,1f1b:skips=direct,pulse,ddp", false);
          }};
}

}  // namespace bubblesim
