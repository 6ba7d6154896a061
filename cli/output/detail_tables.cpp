#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/output/tables.hpp"
#include "cli/output/terminal.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::output {
namespace {

std::string time_and_bytes_text(const Result& result) {
  const Metrics& metrics = result.metrics();
  std::string text = wrapped(fmt::format(
      "Time: {} of compute, {} of bubble and {} of waiting for links.", format_seconds(metrics.compute_seconds),
      format_seconds(metrics.bubble_seconds), format_seconds(metrics.exposed_seconds)));
  if (const auto& mfu = result.outlay.mfu) text += fmt::format("MFU: {}.\n", format_percent(mfu->value));
  if (result.is_inference) {
    return text + fmt::format("Throughput: {} images/s, with {} sent for each.\n",
                              format_amount(result.inference.images_per_second),
                              format_bytes(result.inference.bytes_per_image));
  }
  const Traffic& sent = result.training.bytes_per_sample;
  const auto samples = static_cast<double>(result.detail->plan->global_batch());
  return text +
         wrapped(
             fmt::format(
                 "Sent for a sample: {} of main activations, {} of skips, {} of conditioning and {} in collectives.",
                 format_bytes(sent.main), format_bytes(sent.skip), format_bytes(sent.conditioning),
                 format_bytes(metrics.collective_bytes / samples)),
             "  ");
}

std::string stages_text(const Detail& detail) {
  Table table({{"stage"}, {"device"}, {"layers"}, {"parameters"}, {"starts at", flush_left}});
  for (const Stage& stage : detail.stages) {
    double parameters = 0;
    for (int layer = stage.first_layer; layer <= stage.last_layer; ++layer)
      parameters += detail.workload->layers[layer].parameters;
    table.add({std::to_string(&stage - detail.stages.data()), std::to_string(stage.device),
               fmt::format("{}-{}", stage.first_layer, stage.last_layer), format_count(parameters),
               detail.workload->layers[stage.first_layer].name});
  }
  return table.text();
}

/// Of each device, the replica with the highest peak. Stale tensors of inference are listed apart.
std::string devices_text(const Result& result) {
  const Detail& detail = *result.detail;
  const TaskGraph& graph = detail.simulation.graph;
  std::map<int, const GpuUse*> fullest;
  for (const GpuUse& use : result.metrics().gpus) {
    const GpuUse*& chosen = fullest[graph.workers[use.worker].device];
    if (chosen == nullptr || use.peak.total > chosen->peak.total) chosen = &use;
  }
  Table table({{"device"}, {"GPU", flush_left}, {"busy"}, {"usable"}, {"peak"}});
  const std::vector<std::string> of_inference{"weights", "working", "stale", "messages"};
  for (const std::string& use : result.is_inference ? of_inference : names_in(memory_uses))
    table.columns.push_back({use});
  const bool large = result.metrics().peak_memory_bytes >= 0x1p30;
  for (const auto& [device, use] : fullest) {
    const MemoryLevel& peak = use->peak;
    std::vector<double> bytes{detail.usable_bytes(use->gpu), peak.total};
    if (result.is_inference) {
      const double stale = result.inference.stale_bytes[device];
      bytes.insert(bytes.end(), {peak.of(MemoryUse::weights), std::max(0.0, peak.of(MemoryUse::activations) - stale),
                                 stale, peak.of(MemoryUse::messages)});
    } else {
      bytes.insert(bytes.end(), peak.by_use.begin(), peak.by_use.end());
    }
    std::vector<std::string> row{std::to_string(device), detail.platform().gpus[use->gpu].host,
                                 format_percent(use->busy_seconds / result.metrics().seconds)};
    for (const double part : bytes)
      row.push_back(large ? fmt::format("{:.2f}", part / 0x1p30) : fmt::format("{:.1f}", part / 0x1p20));
    table.add(row);
  }
  return fmt::format("\nMemory at each GPU's peak, in {}:\n{}", large ? "GiB" : "MiB", table.text());
}

std::string links_text(const Detail& detail) {
  constexpr std::size_t most_shown = 4;
  const double seconds = detail.simulation.metrics.seconds;
  Table table({{"busiest links", flush_left}, {"rate"}, {"carried"}, {"of capacity"}});
  for (const LinkUse& use : busiest_links(detail, most_shown)) {
    const Link& link = detail.engine->links()[use.link];
    table.add(
        {link.id, format_rate(link.rate), format_bytes(use.bytes), format_percent(use.bytes / link.rate / seconds)});
  }
  return table.section();
}

/// "norm 3/12, query 12/12".
std::string recomputed_text(const StageRecomputation& stage) {
  if (stage.recomputed.empty()) return "nothing";
  if (stage.kept.empty()) return "everything";
  std::vector<std::string> parts;
  for (const auto& [name, count] : stage.recomputed) {
    const auto kept = std::ranges::find(stage.kept, name, &UnitCounts::value_type::first);
    parts.push_back(fmt::format("{} {}/{}", name, count, count + (kept == stage.kept.end() ? 0 : kept->second)));
  }
  return join(parts, ", ");
}

std::string recomputation_text(const std::vector<StageRecomputation>& stages) {
  Table table({{"stage"}, {"kept"}, {"recomputed"}, {"extra time"}, {"units recomputed", flush_left}});
  for (const StageRecomputation& stage : stages) {
    table.add({std::to_string(&stage - stages.data()), format_memory(stage.kept_bytes),
               format_memory(stage.recomputed_bytes), format_seconds(stage.seconds), recomputed_text(stage)});
  }
  return stages.empty() ? "" : "\nActivations per microbatch:\n" + table.text();
}

std::string quality_text(const model::ScheduleQuality& quality) {
  if (quality.grade == model::Grade::optimal) return "proved optimal for these stages";
  const std::string gap = format_percent(quality.gap);
  if (quality.grade == model::Grade::gap)
    return fmt::format("within {} of the best for these stages, by the ILP's bound", gap);
  return fmt::format("heuristic; another order of these stages could save at most {}", gap);
}

std::string planning_text(const Result& result) {
  const TrainingFigures& figures = result.training;
  const Metrics& metrics = result.metrics();
  Sentences sentences{
      fmt::format(
          "Lower bound: {} for any plan at these degrees, batch and shard groups, so at most {} is left to gain.",
          format_seconds(figures.lower_bound_seconds),
          format_percent(1 - figures.lower_bound_seconds / metrics.seconds)),
      fmt::format("Schedule: {}.", quality_text(figures.quality))};
  if (figures.paper) {
    sentences.push_back(fmt::format("The paper's formulas: {} and {} (simulated: {} and {}).",
                                    format_seconds(figures.paper->seconds), format_memory(figures.paper->memory_bytes),
                                    format_seconds(metrics.seconds), format_memory(metrics.peak_memory_bytes)));
  }
  sentences.insert(sentences.end(), result.notes.begin(), result.notes.end());
  if (result.request.training.recompute == RecomputeRule::blocks && figures.recomputed_blocks > 0)
    sentences.push_back(
        fmt::format("Each stage recomputes its first {}.", counted(figures.recomputed_blocks.value_or(0), "block")));
  std::string text;
  for (const std::string& sentence : sentences) text += wrapped(sentence, "  ");
  return text + recomputation_text(figures.recomputation);
}

}  // namespace

std::string detail_text(const Result& result) {
  const std::string plan = result.is_inference ? "" : wrapped("Plan: " + plan_text(shape_of(result)) + '.', "  ");
  const std::string planning = result.is_inference ? "" : planning_text(result) + '\n' + stages_text(*result.detail);
  return '\n' + plan + time_and_bytes_text(result) + planning + devices_text(result) + links_text(*result.detail);
}

}  // namespace bubblesim::output
