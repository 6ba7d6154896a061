#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "cli/commands/commands.hpp"
#include "cli/frame/progress.hpp"
#include "cli/output/export.hpp"
#include "cli/output/files.hpp"
#include "cli/output/sweep_files.hpp"
#include "cli/output/terminal.hpp"
#include "sim/core/files.hpp"
#include "study/request/groups.hpp"
#include "study/request/warnings.hpp"
#include "study/sweep/row.hpp"
#include "study/sweep/sweep.hpp"

namespace bubblesim::commands {
namespace {

constexpr int most_sweep_jobs = 1000;

void print_merged(const output::Merged& merged, const Options& options) {
  if (!options.enabled("json")) return output::print(merged.summary);
  std::ifstream results(merged.json_path, std::ios::binary);
  for (std::string line; std::getline(results, line);) output::print(line + '\n');
  if (!results.eof()) throw std::runtime_error("cannot read " + merged.json_path);
}

void merge_only(const std::string& out, const Options& options) {
  for (const char* name : {"study", "out", "shard", "restart", "export"}) {
    if (options.has(name)) throw InputError(options.place(name), "--merge needs only its folder; leave this out");
  }
  const Outcome<output::Merged> merged = output::merge_sweep(out);
  if (!merged) throw InputError({out}, merged.why().reason);
  print_merged(*merged, options);
}

bool run_with_progress(const sweep::Study& study, sweep::SweepRequest request) {
  frame::ProgressBar bar;
  request.progress = [&bar](int done, int total) { bar.show(done, total); };
  return sweep::run_shard(study, request);
}

/// The point is answered once more, since its row does not hold the plan.
void export_best(const sweep::Study& study, const output::Merged& merged, const std::string& folder) {
  if (!merged.best_point) return warn("no point has a plan that fits, so none was written");
  namespace fs = std::filesystem;
  const fs::path here = fs::current_path();
  fs::current_path(here / study.folder);
  Resources resources;
  Result best = sweep::point_result(study, *merged.best_point, resources);
  for (const Option& option : options_in(input_groups())) {
    const std::optional<std::string> text = best.request.given.text(option.name);
    if (text && sweep::names_a_path({option.name, *text})) best.request.read(option, fs::path(study.folder) / *text);
  }
  fs::current_path(here);
  output::export_launches(best, folder, merged.best_name);
  warn(fmt::format("wrote the plan of the first row; {} says how to start it", output::launch_note_in(folder)));
}

void run_sweep(const Options& options) {
  if (const auto out = options.text("merge")) return merge_only(*out, options);
  const std::optional<std::string> file = options.text("study");
  if (!file) throw InputError("give a study file, or --merge DIR (--help has examples)");
  const std::optional<sweep::Shard> shard = options.get("shard", sweep::parse_shard);
  const sweep::SweepRequest request{
      .out = options.required("out"),
      .shard = shard ? *shard : sweep::launcher_shard(),
      .jobs = options.integer("jobs", 1, most_sweep_jobs).value_or(sweep::available_cores()),
      .restart = options.enabled("restart")};
  if (request.out.empty()) throw InputError(options.place("out"), "is empty; name a folder");
  output::check_output_paths(options);
  const sweep::Study study = sweep::parse_study(read_text(*file == "-" ? "/dev/stdin" : *file), *file);
  sweep::check_study(study);
  if (run_with_progress(study, request)) {
    const Outcome<output::Merged> merged = output::merge_sweep(request.out);
    if (merged && options.has("export")) export_best(study, *merged, options.required("export"));
    if (merged) return print_merged(*merged, options);
    if (request.shard.count == 1) throw std::runtime_error(merged.why().reason);
  }
  warn(fmt::format("shard {}/{} is done; when all are, 'bubblesim sweep --merge {}' joins them", request.shard.index,
                   request.shard.count, request.out));
}

}  // namespace

frame::Command sweep_command() {
  return {
      .name = "sweep",
      .summary = "Which offer is cheapest, or what happens across this grid?",
      .examples = {"bubblesim sweep results/grid/study.yaml --out grid",
                   "bubblesim sweep examples/offers.yaml --out offers --export launch",
                   "bubblesim sweep results/grid/study.yaml --out halves --shard 0/2",
                   "bubblesim sweep results/grid/study.yaml --out halves --shard 1/2",
                   "bubblesim sweep --merge halves"},
      .arguments = {{"study", "STUDY.yaml",
                     "Flags without their dashes, with 'offers:' to compare or a 'grid:' of values to combine; - for "
                     "standard input"}},
      .groups = {{"Sweep",
                  {{"out", "DIR", "Where results.csv, results.json and report.html go; the same command resumes there"},
                   {"jobs", "N", "Worker processes (default: one per core)"},
                   {"shard", "I/N", "Only part I of N, from 0 (default: as mpirun, srun or a Slurm array says)"},
                   {"merge", "DIR", "Join the shards in this folder"},
                   {"restart", "", "Discard the rows that the folder holds"},
                   {"export", "DIR", "Write what launches the best row's plan, and a note on how"},
                   json_option()}}},
      .run = run_sweep};
}

}  // namespace bubblesim::commands
