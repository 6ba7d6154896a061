#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/frame/progress.hpp"
#include "cli/output/files.hpp"
#include "cli/output/tables.hpp"
#include "cli/output/terminal.hpp"
#include "sim/core/stop_signals.hpp"
#include "sim/core/units.hpp"
#include "study/request/groups.hpp"
#include "study/request/warnings.hpp"
#include "study/sweep/shard.hpp"

namespace bubblesim::commands {
namespace {

constexpr int most_tuning_jobs = 256;

std::vector<OptionGroup> with_outputs(std::vector<OptionGroup> groups, bool has_plans) {
  groups.push_back(
      {"Output",
       {json_option(),
        {"trace", "FILE.json", "Write a timeline for Perfetto or chrome://tracing"},
        {"report", "FILE.html", "Write a report with charts, which works offline"},
        {"export", "DIR", "Write what launches the plan (of several, the fastest that fits), and a note on how"}}});
  if (!has_plans) return groups;
  std::vector<Option>& outputs = groups.back().options;
  outputs.push_back({"save-plan", "FILE", "Save the plan (of several, the fastest that fits) as YAML or .json"});
  outputs.push_back({"export-schedule", "FILE.csv", "Write that plan's order for PyTorch"});
  return groups;
}

void deliver(const std::vector<Result>& results, const Options& options, std::string (*text)(const output::Summary&)) {
  const output::Summary summary =
      results.front().is_inference ? output::inference_summary(results) : output::comparison_summary(results);
  output::write_outputs(results, summary, options);
  if (options.enabled("json")) return output::print_json(output::results_document(results));
  output::print(text(summary));
}

void run_one(const Options& options) {
  output::check_output_paths(options);
  const Request request = read_request(options, training_groups());
  if ((request.plan || request.schedule) && request.strategies) {
    throw InputError(request.place(request.plan ? "plan" : "schedule"),
                     "runs instead of a strategy; give one of the two, or use compare");
  }
  Resources resources;
  deliver(answer::answer_run(request, resources), options, output::run_text);
}

void run_compare(const Options& options) {
  output::check_output_paths(options);
  const Request request = read_request(options, training_groups());
  Resources resources;
  deliver(answer::answer_training(request, resources, "gpipe,1f1b,1f1b:skips=direct,pulse,ddp"), options,
          output::comparison_text);
}

void run_infer(const Options& options) {
  output::check_output_paths(options);
  Resources resources;
  deliver(answer::answer_inference(read_request(options, inference_groups()), resources), options, output::run_text);
}

answer::Tuning tune_with_progress(const Request& request, Resources& resources, int jobs) {
  const StopSignals stop({SIGINT});
  frame::Ticker ticker;
  return answer::answer_tuning(request, resources, jobs, [&](const tune::Progress& progress) {
    const std::string best =
        std::isinf(progress.best_seconds) ? "" : "; the best so far takes " + format_seconds(progress.best_seconds);
    ticker.set(fmt::format("{}/{} candidates settled{}", progress.settled, progress.total, best));
    return !StopSignals::requested();
  });
}

void run_tune(const Options& options) {
  output::check_output_paths(options);
  Request request = read_request(options, tuning_groups());
  if (options.has("export-schedule")) request.set(&Settings::exportable, true);
  Resources resources;
  const answer::Tuning tuning = tune_with_progress(
      request, resources, options.integer("jobs", 1, most_tuning_jobs).value_or(sweep::available_cores()));
  if (tuning.results.empty()) throw frame::Interrupted("interrupted before any plan was found to fit");
  if (!tuning.error.empty()) warn("some candidates could not be tried; the first: " + tuning.error);
  const output::Summary summary = output::tuning_summary(tuning);
  output::write_outputs(tuning.results, summary, options);
  if (options.enabled("json")) {
    output::print_json(output::tuning_document(tuning));
  } else {
    output::print(output::tuning_text(summary));
  }
  if (tuning.interrupted) throw frame::Interrupted("interrupted; these are the best plans so far");
}

}  // namespace

frame::Command run_command() {
  return {
      .name = "run",
      .summary = "What does this one strategy (default 1f1b), schedule or saved plan do?",
      .examples = {"bubblesim run --workload sd21 --platform v100-2x8 --strategy pulse --pp 4 --save-plan plan.yaml",
                   "bubblesim run --plan plan.yaml --link 'nic*=10Gbps' --trace trace.json"},
      .groups = with_outputs(training_groups(), true),
      .run = run_one};
}

frame::Command compare_command() {
  return {.name = "compare",
          .summary = "How do these strategies differ on the same work?",
          .examples = {"bubblesim compare --workload sdxl --platform a100-2x8-ethernet --pp 4 --global-batch 128 "
                       "--microbatch-size 2",
                       "bubblesim compare --workload sd21 --platform v100-2x8 --strategies 1f1b:skips=stack,pulse",
                       "bubblesim compare --workload sd21 --gpu h100 --nodes 2 --nic-rate 25Gbps"},
          .groups = with_outputs(training_groups(), true),
          .run = run_compare};
}

frame::Command tune_command() {
  std::vector<OptionGroup> groups = with_outputs(tuning_groups(), true);
  std::ranges::find(groups, "Search", &OptionGroup::title)
      ->options.push_back({"jobs", "N", "Threads, which change no result (default: one per core)"});
  return {.name = "tune",
          .summary = "What should I run?",
          .examples =
              {"bubblesim tune --workload sdxl --platform a100-2x8-ethernet --global-batch 256 --save-plan plan.yaml",
               "bubblesim tune --workload sd21 --platform v100-2x8 --global-batch 256 --strategies pulse",
               "bubblesim tune --workload sdxl --gpu h100 --nodes 4 --global-batch 256 --samples 50M --price 2.5 "
               "--deadline 4d"},
          .groups = std::move(groups),
          .run = run_tune};
}

frame::Command infer_command() {
  return {.name = "infer",
          .summary = "How long does one image take on several GPUs?",
          .examples = {"bubblesim infer --workload sdxl --platform rtx3090-2 --steps 50",
                       "bubblesim infer --workload flux --guidance off --platform h100-4x8 --gpus 4 --steps 28",
                       "bubblesim infer --workload sd3 --gpu l40s --gpus 2",
                       "bubblesim infer --workload sd3 --platform a100-8x8 --strategies ulysses,ulysses:cfg-split=on"},
          .groups = with_outputs(inference_groups(), false),
          .run = run_infer};
}

}  // namespace bubblesim::commands
