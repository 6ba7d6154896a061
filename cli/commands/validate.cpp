#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/output/calibration.hpp"
#include "cli/output/terminal.hpp"
#include "cli/output/validation.hpp"
#include "sim/core/files.hpp"
#include "study/request/warnings.hpp"
#include "study/sweep/shard.hpp"

namespace bubblesim::commands {
namespace {

constexpr int most_validation_jobs = 256;

/// The file itself, or the CSV files of a folder in the order of their names.
std::vector<std::string> table_paths(const Options& options) {
  const std::optional<std::string> path = options.text("table");
  if (!path) throw InputError("name a table of runs, as in 'bubblesim validate runs.csv'");
  std::error_code ignored;
  if (!std::filesystem::is_directory(*path, ignored)) return {*path};
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(*path, ignored)) {
    if (entry.path().extension() == ".csv") paths.push_back(entry.path().string());
  }
  if (paths.empty()) throw InputError({*path}, "the folder has no .csv file; name a table of runs");
  std::ranges::sort(paths);
  return paths;
}

int job_count(const Options& options) {
  return options.integer("jobs", 1, most_validation_jobs)
      .value_or(std::min(sweep::available_cores(), most_validation_jobs));
}

/// Throws InputError if the file of the option `output` is one of the tables.
std::vector<validate::RunOutcome> read_tables(const Options& options, const std::string& output) {
  std::error_code ignored;
  if (const auto stacks = options.text("stacks")) {
    if (!std::filesystem::is_directory(*stacks, ignored))
      throw InputError(options.place("stacks"),
                       in_quotes(*stacks) + " is not a folder; name one that holds stack files");
    platform::replace_stacks(*stacks);
  }
  std::vector<validate::RunOutcome> runs;
  for (const std::string& path : table_paths(options)) {
    if (options.has(output) && std::filesystem::equivalent(options.required(output), path, ignored))
      throw InputError(options.place(output), "would replace a table of runs; choose another path");
    std::ranges::move(validate::read_runs(read_text(path), path), std::back_inserter(runs));
  }
  return runs;
}

std::vector<const platform::Constant*> named_constants(const Options& options) {
  if (!options.has("constants")) return {};
  return transformed(split(options.required("constants"), ","), [&](const std::string& name) {
    return &row_named(platform::constants(), name, "constant", options.place("constants"));
  });
}

void calibrate_stack(const Options& options) {
  std::vector<validate::RunOutcome> runs = read_tables(options, "out");
  const std::string path = options.required("out");
  OutputFile file(path);
  const calibrate::Calibration calibration =
      calibrate::calibrate(std::move(runs), {options.text("stack"), options.place("stack"), named_constants(options),
                                             options.enabled("afresh"), job_count(options)});
  file.write(platform::stack_text(calibration.stack));
  file.commit();
  // A bare word would be taken for a built-in stack.
  const std::string named = path.find_first_of("/.") == std::string::npos ? "./" + path : path;
  if (options.enabled("json")) return output::print_json(output::calibration_json(calibration, named));
  output::print(output::calibration_text(calibration, named));
}

void validate_tables(const Options& options) {
  const int jobs = job_count(options);
  const std::optional<std::string> page = options.text("page");
  const std::string targets = options.has("targets") ? read_text(options.required("targets")) : "";
  std::vector<validate::RunOutcome> runs = read_tables(options, "page");
  if (const auto stack = options.text("stack")) {
    platform::load_stack(*stack, options.place("stack"));
    validate::use_stack(runs, *stack, options.place("stack"));
  }

  validate::predict_runs(runs, jobs);
  validate::add_speedups(runs);
  for (const validate::RunOutcome& run : runs) {
    if (!run.predicted.seconds) warn("no prediction for " + in_quotes(run.row.text("id")) + ": " + run.predicted.error);
    validate::warn_if_unfit(run);
  }
  std::vector<validate::Accuracy> accuracies = validate::measure_accuracy(runs);
  if (options.has("targets")) validate::add_targets(targets, options.required("targets"), accuracies);
  if (page) write_file(*page, output::validation_page(runs, accuracies));
  if (options.enabled("json")) return output::print_json(output::validation_json(runs, accuracies));
  if (!page) output::print(output::runs_text(runs) + (accuracies.empty() ? "" : "\n"));
  output::print(output::accuracy_text(accuracies));
}

Option table_argument() {
  return {"table", "FILE|FOLDER", "A CSV table of runs (docs/validation.md), or a folder of them"};
}
Option jobs_option() { return {"jobs", "N", "Rows simulated at once (default: one per core)"}; }
Option stacks_option() { return {"stacks", "FOLDER", "Stack files that replace the built-in ones of the same names"}; }

}  // namespace

frame::Command validate_command() {
  return {.name = "validate",
          .summary = "How close does the simulator come to these measured runs?",
          .examples = {"bubblesim validate runs.csv --json"},
          .arguments = {table_argument()},
          .groups = {{"Validation",
                      {jobs_option(),
                       {"stack", "NAME|FILE", "Predict every row under this stack, in place of its own"},
                       stacks_option(),
                       {"targets", "FILE.csv", "The error that each set should stay within"},
                       {"page", "FILE.md", "Write the errors and the rows there, and print only the errors"},
                       json_option()}}},
          .run = validate_tables};
}

frame::Command calibrate_command() {
  return {.name = "calibrate",
          .summary = "Which constants make the simulator match the runs that I have timed?",
          .examples = {"bubblesim calibrate runs.csv --out my-stack.yaml"},
          .arguments = {table_argument()},
          .groups = {{"Calibration",
                      {{"out", "FILE.yaml", "Write the stack there, for --stack"},
                       {"stack", "NAME|FILE", "The stack to start from (default: the one that the rows name)"},
                       {"constants", "A,B,…", "Move no constants but these (docs/costs.md)"},
                       {"afresh", "",
                        "Start those that a stack file does not list from estimates, not from an earlier fit"},
                       stacks_option(),
                       jobs_option(),
                       json_option()}}},
          .run = calibrate_stack};
}

}  // namespace bubblesim::commands
