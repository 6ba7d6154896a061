#include "cli/inference/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/frame/output.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

/// Says only what holds for every simulated row.
std::string inference_heading(const std::vector<Result>& results) {
  std::set<std::string> headings;
  for (const Result& result : results) {
    if (!result.detail) continue;
    const Json& settings = result.fields.at("settings");
    headings.insert(fmt::format("{}: {} {} guidance\n\n", subject_text(*result.detail),
                                counted(settings.at("steps"), "step"),
                                settings.at("guidance").get<bool>() ? "with" : "without"));
  }
  if (headings.size() > 1) return "These rows differ in their workload, platform, steps or guidance.\n\n";
  return headings.empty() ? "" : *headings.begin();
}

std::vector<std::string> inference_row(const Result& result) {
  if (!result.detail) return {result.label(), "", "", "", "", "", "", "", "", "infeasible"};
  const auto figure = [&](const char* name) { return result.fields.at(name).get<double>(); };
  const int images = result.fields.at("settings").at("images");
  const int gpus = result.fields.at("settings").at("gpus");
  return {result.label(),
          images == 1 ? std::to_string(gpus) : fmt::format("{}×{}", images, gpus / images),
          format_seconds(figure("latency_seconds")),
          fmt::format("{:.2f}×", figure("speedup")),
          fmt::format("{:.{}f}", figure("images_per_second"), figure("images_per_second") < 0.1 ? 4 : 3),
          format_bytes(figure("bytes")),
          format_percent(figure("idle_fraction")),
          fmt::format("{}", figure("approximate_steps")),
          format_memory(figure("peak_memory_bytes")),
          result.ok() ? "yes" : "no"};
}

std::string switch_line(const Result& result) {
  if (!result.fields.contains("tau1")) return "";
  const int tau1 = result.fields.at("tau1");
  const int tau2 = result.fields.at("tau2");
  const int count = result.fields.at("approximate_steps");
  const std::string split = count == 0
                                ? "no step is split"
                                : fmt::format("steps {} to {} are split, with {} across the cuts in each",
                                              tau2 - count + 1, tau2, format_bytes(result.fields.at("cut_bytes")));
  return fmt::format("{}: tau1 is {} and tau2 is {}: {}.\n", printable(result.label()), tau1, tau2, split);
}

/// Each note once, with the labels of the results that carry it.
std::string inference_notes(const std::vector<Result>& results) {
  std::string text;
  std::vector<std::pair<std::string, std::vector<std::string>>> notes;
  bool approximate = false;
  for (const Result& result : results) {
    text += switch_line(result);
    approximate = approximate || (result.detail && result.fields.at("approximate_steps") != 0);
    for (const std::string note : result.fields.at("notes")) {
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
  Table table({{"GPU", Table::Align::left},
               {"busy"},
               {"usable"},
               {"peak memory"},
               {"weights"},
               {"working"},
               {"stale"},
               {"messages"}});
  const double latency = result.fields.at("latency_seconds");
  for (const Json& device : result.fields.at("devices")) {
    const Json& at_peak = device.at("memory_at_peak");
    const double stale = device.at("stale_bytes");
    table.add({device.at("host"), format_percent(device.at("busy_seconds").get<double>() / latency),
               format_memory(device.at("usable_memory_bytes")), format_memory(device.at("peak_memory_bytes")),
               format_memory(at_peak.at("weights")),
               format_memory(std::max(0.0, at_peak.at("activations").get<double>() - stale)), format_memory(stale),
               format_memory(at_peak.at("messages"))});
  }
  return '\n' + table.text();
}

}  // namespace

std::string inference_text(const std::vector<Result>& results) {
  Table table({{"strategy", Table::Align::left},
               {"GPUs"},
               {"latency"},
               {"speed-up"},
               {"images/s"},
               {"sent per\nimage"},
               {"idle"},
               {"approx.\nsteps"},
               {"peak\nmemory"},
               {"fits", Table::Align::left}});
  for (const Result& result : results) table.add(inference_row(result));
  std::string text =
      inference_heading(results) + table.text() + '\n' + explanation_text(results) + inference_notes(results);
  if (results.size() == 1 && results.front().detail) text += gpu_memory_text(results.front());
  return text;
}

}  // namespace bubblesim
