#include "study/validate/outcomes.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "sim/core/process_pool.hpp"
#include "sim/core/units.hpp"
#include "study/request/warnings.hpp"
#include "study/validate/row_setup.hpp"

namespace bubblesim::validate {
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

Accuracy& accuracy_for(std::vector<Accuracy>& accuracies, const std::string& set, const std::string& quantity) {
  const auto known = std::ranges::find_if(
      accuracies, [&](const Accuracy& accuracy) { return accuracy.set == set && accuracy.quantity == quantity; });
  return known != accuracies.end() ? *known : accuracies.emplace_back(Accuracy{set, quantity});
}

/// Equal for the rows of one set that do the same job.
std::string job_of(const RunOutcome& run) {
  std::string job = run.set;
  for (const std::string& column : run.layout->job_columns) job += '\0' + lowercase(run.row.text(column));
  return job;
}

struct TimedRun {
  double measured = 0, predicted = 0;
};

void count_pairs(const std::vector<TimedRun>& job, Accuracy& accuracy) {
  for (const TimedRun& faster : job) {
    for (const TimedRun& slower : job) {
      if (slower.measured <= faster.measured * (1 + distinct_times)) continue;
      ++accuracy.pairs;
      if (slower.predicted > faster.predicted) ++accuracy.ordered_pairs;
    }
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

void ErrorSum::add(double error) {
  ++rows;
  absolute += std::abs(error);
  with_sign += error;
  if (std::abs(error) > std::abs(worst)) worst = error;
}

std::optional<double> ErrorSum::mean() const { return rows > 0 ? std::optional(absolute / rows) : std::nullopt; }

std::vector<Accuracy> measure_accuracy(const std::vector<RunOutcome>& runs) {
  std::vector<Accuracy> accuracies;
  std::map<std::pair<std::string, std::string>, std::vector<TimedRun>> jobs;
  for (const RunOutcome& run : runs) {
    const auto add = [&](const char* quantity, std::optional<double> measured, std::optional<double> predicted) {
      if (!measured || !predicted) return;
      Accuracy& accuracy = accuracy_for(accuracies, run.set, quantity);
      const double error = *predicted / *measured - 1;
      accuracy.all.add(error);
      if (run.row.mentions("use", "fit")) accuracy.fitted.add(error);
      if (run.row.mentions("use", "held")) accuracy.held_out.add(error);
    };
    add("time", run.seconds, run.predicted.seconds);
    add("memory", run.peak_bytes, run.predicted.peak_bytes);
    add("speed-up", run.speedup, run.predicted.speedup);
    if (run.seconds && run.predicted.seconds) {
      jobs[{run.set, job_of(run)}].push_back({*run.seconds, *run.predicted.seconds});
    }
  }
  for (const auto& [key, job] : jobs) count_pairs(job, accuracy_for(accuracies, key.first, "time"));
  return accuracies;
}

void add_targets(const RunTable& targets, std::vector<Accuracy>& accuracies) {
  for (const RunRow& row : targets.rows) {
    for (Accuracy& accuracy : accuracies) {
      if (accuracy.set != row.required("set") || accuracy.quantity != row.required("quantity")) continue;
      accuracy.remark = row.text("remark");
      if (row.text("target_percent").empty()) continue;
      accuracy.target = parse_number(row.text("target_percent"), row.place("target_percent")) / 100;
    }
  }
}

}  // namespace bubblesim::validate
