#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/output/terminal.hpp"
#include "cli/output/validation.hpp"
#include "sim/core/files.hpp"
#include "study/request/warnings.hpp"
#include "study/sweep/shard.hpp"

namespace bubblesim::commands {
namespace {

constexpr int most_validation_jobs = 256;

validate::RunTable read_run_table(const std::string& path) { return validate::parse_run_table(read_text(path), path); }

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

void validate_tables(const Options& options) {
  const int cores = std::min(sweep::available_cores(), most_validation_jobs);
  const int jobs = options.integer("jobs", 1, most_validation_jobs).value_or(cores);
  const std::string stacks = options.text("stacks").value_or("");
  if (std::error_code ignored; options.has("stacks") && !std::filesystem::is_directory(stacks, ignored)) {
    throw InputError(options.place("stacks"), in_quotes(stacks) + " is not a folder; name one that holds stack files");
  }
  const validate::RunTable targets =
      options.has("targets") ? read_run_table(options.required("targets")) : validate::RunTable{};
  const std::optional<std::string> page = options.text("page");
  std::vector<validate::RunOutcome> runs;
  for (const std::string& path : table_paths(options)) {
    if (std::error_code ignored; page && std::filesystem::equivalent(*page, path, ignored))
      throw InputError(options.place("page"), "would replace a table of runs; choose another path");
    std::ranges::move(validate::read_runs(read_run_table(path)), std::back_inserter(runs));
  }

  validate::predict_runs(runs, jobs, stacks);
  validate::add_speedups(runs);
  for (const validate::RunOutcome& run : runs) {
    if (!run.predicted.seconds) warn("no prediction for " + in_quotes(run.row.text("id")) + ": " + run.predicted.error);
  }
  std::vector<validate::Accuracy> accuracies = validate::measure_accuracy(runs);
  validate::add_targets(targets, accuracies);
  if (page) write_file(*page, output::validation_page(runs, accuracies));
  if (options.enabled("json")) return output::print_json(output::validation_json(runs, accuracies));
  if (!page) output::print(output::runs_text(runs) + (accuracies.empty() ? "" : "\n"));
  output::print(output::accuracy_text(accuracies));
}

}  // namespace

frame::Command validate_command() {
  return {.name = "validate",
          .summary = "How close does the simulator come to these measured runs?",
          .examples = {"bubblesim validate runs.csv --json"},
          .arguments = {{"table", "FILE|FOLDER", "A CSV table of runs (docs/validation.md), or a folder of them"}},
          .groups = {{"Validation",
                      {{"jobs", "N", "Rows simulated at once (default: one per core)"},
                       {"stacks", "FOLDER", "Stack files that replace the built-in ones of the same names"},
                       {"targets", "FILE.csv", "The error that each set should stay within"},
                       {"page", "FILE.md", "Write the errors and the rows there, and print only the errors"},
                       json_option()}}},
          .run = validate_tables};
}

}  // namespace bubblesim::commands
