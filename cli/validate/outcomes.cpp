#include "cli/validate/outcomes.hpp"

#include <filesystem>
#include <numeric>

#include "cli/frame/output.hpp"
#include "cli/validate/row_setup.hpp"
#include "sim/core/process_pool.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

std::optional<double> measured_cell(const RunRow& row, const std::string& column, double unit) {
  if (row.text(column).empty()) return std::nullopt;
  try {
    const double value = parse_number(row.text(column), row.place(column));
    if (value < 1e-12 || value > 1e15) throw InputError(row.place(column), "this is no measurement; leave it empty");
    return value * unit;
  } catch (const InputError& error) {
    warn(error.what());
    return std::nullopt;
  }
}

Prediction predict_run(const RunOutcome& run, const std::string& stack_folder) {
  try {
    const std::filesystem::path file = std::filesystem::path(stack_folder) / (run.stack + ".yaml");
    const bool replaced = !stack_folder.empty() && std::filesystem::exists(file);
    return run.layout->predict(run.row, replaced ? file.string() : run.stack);
  } catch (const std::exception& error) {
    return {.error = error.what()};
  }
}

}  // namespace

std::vector<RunOutcome> read_runs(const RunTable& table) {
  const TableLayout& layout = layout_of(table);
  std::vector<RunOutcome> runs;
  runs.reserve(table.rows.size());
  for (const RunRow& row : table.rows) {
    runs.push_back({row, &layout, row.text("set", layout.name), row_stack(row),
                    measured_cell(row, layout.measured_column, layout.seconds_per_unit),
                    measured_cell(row, "peak_gib", 0x1p30)});
  }
  return runs;
}

std::string job_of(const RunOutcome& run) {
  std::string job = run.set;
  for (const std::string& column : run.layout->job_columns) job += '\0' + lower(run.row.text(column));
  return job;
}

void predict_runs(std::vector<RunOutcome>& runs, int jobs, const std::string& stack_folder) {
  const auto answer = [&](int run, Channel& channel) {
    const auto [seconds, peak_bytes, speedup, error, read_as] = predict_run(runs[run], stack_folder);
    channel.send(seconds, peak_bytes, speedup, error, read_as);
  };
  const auto collect = [&](int run, Channel& channel) {
    auto& [seconds, peak_bytes, speedup, error, read_as] = runs[run].predicted;
    channel.receive(seconds, peak_bytes, speedup, error, read_as);
  };
  const auto lost = [&](int run, const std::string& cause) {
    runs[run].predicted = {.error = "the simulation " + cause};
  };
  std::vector<int> all(runs.size());
  std::iota(all.begin(), all.end(), 0);
  run_in_pool(all, jobs, {answer, collect, lost});
}

void add_speedups(std::vector<RunOutcome>& runs) {
  std::map<std::string, const RunOutcome*> on_one_gpu;
  for (const RunOutcome& run : runs) {
    if (run.row.text("gpus") == "1") on_one_gpu.try_emplace(job_of(run), &run);
  }
  for (RunOutcome& run : runs) {
    const auto found = on_one_gpu.find(job_of(run));
    if (found == on_one_gpu.end() || !run.predicted.speedup || !run.predicted.seconds) continue;
    const RunOutcome& alone = *found->second;
    if (alone.predicted.seconds) run.predicted.speedup = *alone.predicted.seconds / *run.predicted.seconds;
    if (alone.seconds && run.seconds) run.speedup = *alone.seconds / *run.seconds;
  }
}

}  // namespace bubblesim
