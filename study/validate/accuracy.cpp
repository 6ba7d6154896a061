#include "study/validate/accuracy.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/units.hpp"

namespace bubblesim::validate {
namespace {

Accuracy& accuracy_for(std::vector<Accuracy>& accuracies, const std::string& set, const std::string& quantity) {
  const auto known = std::ranges::find_if(
      accuracies, [&](const Accuracy& accuracy) { return accuracy.set == set && accuracy.quantity == quantity; });
  return known != accuracies.end() ? *known : accuracies.emplace_back(Accuracy{set, quantity});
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
      if (run.use == Use::fit) accuracy.fitted.add(error);
      if (run.use == Use::held_out) accuracy.held_out.add(error);
    };
    add("time", run.seconds, run.predicted.seconds);
    add("memory", run.peak_bytes, run.predicted.peak_bytes);
    add("speed-up", run.speedup, run.predicted.speedup);
    if (!run.seconds || !run.predicted.seconds) continue;
    jobs[{run.set, run.job()}].push_back({*run.seconds, *run.predicted.seconds});
    if (const auto& range = run.predicted.range) {
      Accuracy& accuracy = accuracy_for(accuracies, run.set, "time");
      ++accuracy.ranges;
      if (range->low <= *run.seconds && *run.seconds <= range->high) ++accuracy.held_ranges;
    }
  }
  for (const auto& [key, job] : jobs) count_pairs(job, accuracy_for(accuracies, key.first, "time"));
  return accuracies;
}

void add_targets(const std::string& text, const std::string& file, std::vector<Accuracy>& accuracies) {
  const RunTable targets = parse_run_table(text, file, {"set", "quantity", "target_percent", "remark"});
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
