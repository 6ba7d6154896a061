#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cli/output/tables.hpp"
#include "sim/core/units.hpp"
#include "study/result/assumptions.hpp"

namespace bubblesim::output {
namespace {

std::string inference_heading(const Result& result) {
  const inference::planning::InferenceSettings& settings = result.request.inference;
  return fmt::format("{}: {} {} guidance", subject_text(*result.detail), counted(settings.steps, "step"),
                     settings.guidance ? "with" : "without");
}

std::string gpus_text(const Result& result) {
  const inference::planning::InferenceSettings& settings = result.request.inference;
  return settings.images == 1 ? std::to_string(settings.gpus) : fmt::format("{}×{}", settings.images, settings.gpus);
}

std::string images_per_second_text(const Result& result) {
  const double rate = result.inference.images_per_second;
  return fmt::format("{:.{}f}", rate, rate < 0.1 ? 4 : 3);
}

std::string switch_line(const Result& result) {
  const std::optional<inference::planning::SwitchPoints>& points = result.inference.switch_points;
  if (!points) return "";
  const int count = result.inference.approximate_steps;
  const std::string split =
      count == 0 ? "no step is split"
                 : fmt::format("steps {} to {} are split, with {} across the cuts in each", points->tau2 - count + 1,
                               points->tau2, format_bytes(result.inference.cut_bytes));
  return fmt::format("{}: tau1 is {} and tau2 is {}: {}.\n", printable(result.label()), points->tau1, points->tau2,
                     split);
}

/// Under the default list of strategies, which has the best combinations too.
std::string best_rows_text(const std::vector<Result>& results) {
  if (results.empty() || results.front().request.strategies) return "";
  std::vector<const Result*> rows = fastest_first(results);
  if (!rows.front()->detail) return "";
  std::erase_if(rows, [](const Result* row) { return !row->ok(); });
  if (rows.empty()) return "Nothing fits, nor does any combination; try --weights, more GPUs or a smaller size.\n\n";
  const auto described = [](const Result* row) {
    return fmt::format("{}, at {}", printable(row->label()), format_seconds(row->metrics().seconds));
  };
  const auto exact = std::ranges::find(rows, 0, [](const Result* row) { return row->inference.approximate_steps; });
  // An approximation that leads by less than the error is not worth what it does to the image.
  const bool exact_leads = exact != rows.end() && ties_with(*rows.front(), **exact);
  const Result* best = exact_leads ? *exact : rows.front();
  std::vector<std::string> tied;
  for (const Result* row : rows) {
    if (row != best && ties_with(*rows.front(), *row)) tied.push_back(printable(row->label()));
  }
  const std::string ties = tied.empty() ? "" : fmt::format(" It ties with {}.", join(tied, ", "));
  if (exact_leads) return fmt::format("The best that fits is {}, and it is exact.{}\n\n", described(best), ties);
  return fmt::format("The best that fits is {} with {}.{} {}.\n\n", described(best),
                     counted(best->inference.approximate_steps, "approximate step"), ties,
                     exact == rows.end() ? "No exact one fits" : "The best exact one is " + described(*exact));
}

/// The times around the steps, if all simulated rows have the same.
std::string encoder_times_text(const std::vector<Result>& results) {
  std::set<std::pair<double, double>> times;
  for (const Result& result : results) {
    const inference::planning::InferenceSettings& settings = result.request.inference;
    if (result.detail) times.emplace(settings.encode_seconds.value_or(0), settings.decode_seconds.value_or(0));
  }
  if (times.size() != 1 || *times.begin() == std::pair(0.0, 0.0)) return "";
  return fmt::format("The latency includes {} of encoding and {} of decoding.\n", format_seconds(times.begin()->first),
                     format_seconds(times.begin()->second));
}

/// Each note once, with the labels of the results that carry it.
std::string inference_notes(const std::vector<Result>& results) {
  std::string text = encoder_times_text(results);
  std::vector<std::pair<std::string, std::vector<std::string>>> notes;
  bool approximate = false;
  for (const Result& result : results) {
    text += switch_line(result);
    approximate = approximate || result.inference.approximate_steps != 0;
    for (const std::string& note : result.notes) {
      auto known = std::ranges::find_if(notes, [&](const auto& entry) { return entry.first == note; });
      if (known == notes.end()) known = notes.insert(known, {note, {}});
      known->second.push_back(result.label());
    }
  }
  for (const auto& [note, labels] : notes) text += printable(fmt::format("{}: {}.", join(labels, ", "), note)) + '\n';
  if (approximate) text += "Approximate steps change the image, by how much is not predicted.\n";
  return text.empty() ? "" : '\n' + text;
}

std::string gpu_memory_text(const Result& result) {
  Table table(
      {{"GPU", flush_left}, {"busy"}, {"usable"}, {"peak memory"}, {"weights"}, {"working"}, {"stale"}, {"messages"}});
  const Detail& detail = *result.detail;
  for (const GpuUse& use : result.metrics().gpus) {
    const double stale = result.inference.stale_bytes[detail.simulation.graph.workers[use.worker].device];
    table.add({detail.platform().gpus[use.gpu].host, format_percent(use.busy_seconds / result.metrics().seconds),
               format_memory(std::floor(detail.usable_bytes(use.gpu))), format_memory(use.peak.total),
               format_memory(use.peak.of(MemoryUse::weights)),
               format_memory(std::max(0.0, use.peak.of(MemoryUse::activations) - stale)), format_memory(stale),
               format_memory(use.peak.of(MemoryUse::messages))});
  }
  return table.section();
}

}  // namespace

std::string inference_text(const std::vector<Result>& results) {
  using R = const Result&;
  const std::vector<ResultColumn> columns{
      {"strategy", &Result::label, flush_left},
      {"GPUs", gpus_text},
      {"latency", [](R r) { return format_seconds(r.metrics().seconds); }},
      range_column(),
      {"speed-up", [](R r) { return fmt::format("{:.2f}×", r.inference.speedup); }},
      {"images/s", images_per_second_text},
      {"sent per\nimage", [](R r) { return format_bytes(r.inference.bytes_per_image); }},
      {"idle", [](R r) { return format_percent(r.inference.idle_fraction); }},
      {"approx.\nsteps", [](R r) { return std::to_string(r.inference.approximate_steps); }}};
  std::string text = shared_heading(results, inference_heading, "workload, platform, steps or guidance") +
                     results_table(results, columns) + '\n' + best_rows_text(results) + explanation_text(results) +
                     certainty_text(results) + inference_notes(results);
  if (results.size() == 1 && results.front().detail) text += gpu_memory_text(results.front());
  return text + assumptions_text(distinct_assumptions(results));
}

}  // namespace bubblesim::output
