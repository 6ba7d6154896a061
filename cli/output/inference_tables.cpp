#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/output/tables.hpp"
#include "cli/output/terminal.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

std::string inference_heading(const Result& result) {
  const InferenceSettings& settings = result.request.inference;
  return fmt::format("{}: {} {} guidance", subject_text(*result.detail), counted(settings.steps, "step"),
                     settings.guidance ? "with" : "without");
}

std::vector<std::string> inference_row(const Result& result) {
  if (!result.detail) return {result.label(), "", "", "", "", "", "", "", "", "infeasible"};
  const InferenceFigures& figures = result.inference;
  const InferenceSettings& settings = result.request.inference;
  return {result.label(),
          settings.images == 1 ? std::to_string(settings.gpus) : fmt::format("{}×{}", settings.images, settings.gpus),
          format_seconds(result.metrics().seconds),
          fmt::format("{:.2f}×", figures.speedup),
          fmt::format("{:.{}f}", figures.images_per_second, figures.images_per_second < 0.1 ? 4 : 3),
          format_bytes(figures.bytes_per_image),
          format_percent(figures.idle_fraction),
          std::to_string(figures.approximate_steps),
          format_memory(result.metrics().peak_memory_bytes),
          result.ok() ? "yes" : "no"};
}

std::string switch_line(const Result& result) {
  const std::optional<SwitchPoints>& points = result.inference.switch_points;
  if (!points) return "";
  const int count = result.inference.approximate_steps;
  const std::string split =
      count == 0 ? "no step is split"
                 : fmt::format("steps {} to {} are split, with {} across the cuts in each", points->tau2 - count + 1,
                               points->tau2, format_bytes(result.inference.cut_bytes));
  return fmt::format("{}: tau1 is {} and tau2 is {}: {}.\n", printable(result.label()), points->tau1, points->tau2,
                     split);
}

/// Each note once, with the labels of the results that carry it.
std::string inference_notes(const std::vector<Result>& results) {
  std::string text;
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
  return '\n' + table.text();
}

}  // namespace

std::string inference_text(const std::vector<Result>& results) {
  Table table({{"strategy", flush_left},
               {"GPUs"},
               {"latency"},
               {"speed-up"},
               {"images/s"},
               {"sent per\nimage"},
               {"idle"},
               {"approx.\nsteps"},
               {"peak\nmemory"},
               {"fits", flush_left}});
  for (const Result& result : results) table.add(inference_row(result));
  std::string text = shared_heading(results, inference_heading, "workload, platform, steps or guidance") +
                     table.text() + '\n' + explanation_text(results) + inference_notes(results);
  if (results.size() == 1 && results.front().detail) text += gpu_memory_text(results.front());
  return text;
}

}  // namespace bubblesim
