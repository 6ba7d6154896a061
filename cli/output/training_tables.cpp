#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cli/output/tables.hpp"
#include "sim/core/units.hpp"
#include "study/result/assumptions.hpp"
#include "study/result/collectives.hpp"
#include "study/result/known_errors.hpp"

namespace bubblesim::output {
namespace {

std::string pp_by_dp_text(const Result& result) {
  const Plan& plan = *result.detail->plan;
  const auto unless_one = [](const char* name, int degree) {
    return degree > 1 ? fmt::format(" {} {}", name, degree) : "";
  };
  return fmt::format("{}×{}{}{}{}", plan.pp(), plan.dp, unless_one("cp", plan.cp), unless_one("ring", plan.ring),
                     unless_one("tp", plan.tp));
}

std::string megabytes_per_sample(const Result& result, double bytes) {
  const auto samples = static_cast<double>(result.detail->plan->global_batch());
  return fmt::format("{:.{}f}", bytes / samples / 1e6, bytes > 0 && bytes < samples * 1e6 ? 3 : 1);
}

std::string comparison_heading(const Result& result) {
  const Detail& detail = *result.detail;
  return fmt::format("{}: {} of {}, global batch {}", subject_text(detail), result.metrics().gpus.size(),
                     counted(detail.platform().gpu_count(), "GPU"), detail.plan->global_batch());
}

/// Of exactly two plans that fit: how much faster one is and, if both are pipelines, how their traffic compares.
std::string lead_text(const std::vector<Result>& results) {
  if (results.size() != 2 || !std::ranges::all_of(results, &Result::ok)) return "";
  const auto rate = [](const Result& result) { return result.training.samples_per_second; };
  const auto sent = [](const Result& result) { return result.training.total_bytes_per_sample; };
  const bool first_leads = rate(results[0]) >= rate(results[1]);
  const Result& faster = results[first_leads ? 0 : 1];
  const Result& slower = results[first_leads ? 1 : 0];
  const double lead = rate(faster) / rate(slower);
  std::string text =
      fmt::format("{} {} {}", faster.label(),
                  ties_with(faster, slower) ? "ties with" : fmt::format("is {:.2f}× as fast as", lead), slower.label());
  if (sent(faster) > 0 && sent(slower) > 0) {
    const double change = 100 * (sent(faster) / sent(slower) - 1);
    if (std::abs(change) >= 0.05)
      text +=
          fmt::format(", and sends {:.1f}% {} bytes between stages", std::abs(change), change < 0 ? "fewer" : "more");
  }
  return printable(text) + ".\n\n";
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

/// Of each device, the replica with the highest peak.
std::string devices_text(const Detail& detail) {
  const TaskGraph& graph = detail.simulation.graph;
  const Metrics& metrics = detail.simulation.metrics;
  std::vector<const GpuUse*> fullest(detail.plan->pp());
  for (const GpuUse& use : metrics.gpus) {
    const GpuUse*& chosen = fullest[graph.workers[use.worker].device];
    if (chosen == nullptr || use.peak.total > chosen->peak.total) chosen = &use;
  }
  Table table({{"device"}, {"GPU", flush_left}, {"busy"}, {"usable"}, {"peak memory"}});
  for (const std::string& use : names_in(memory_uses)) table.columns.push_back({use});
  for (const GpuUse* use : fullest) {
    std::vector<std::string> row{std::to_string(graph.workers[use->worker].device),
                                 detail.platform().gpus[use->gpu].host,
                                 format_percent(use->busy_seconds / metrics.seconds),
                                 format_memory(detail.usable_bytes(use->gpu)), format_memory(use->peak.total)};
    for (double bytes : use->peak.by_use) row.push_back(format_memory(bytes));
    table.add(row);
  }
  return table.text();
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
  std::string text = fmt::format(
      "Lower bound: {} for any plan at these degrees, batch and shard groups, so at most {} is left to "
      "gain.\nSchedule: {}.\n",
      format_seconds(figures.lower_bound_seconds), format_percent(1 - figures.lower_bound_seconds / metrics.seconds),
      quality_text(figures.quality));
  if (figures.paper) {
    text += fmt::format("The paper's formulas: {} and {} (simulated: {} and {}).\n",
                        format_seconds(figures.paper->seconds), format_memory(figures.paper->memory_bytes),
                        format_seconds(metrics.seconds), format_memory(metrics.peak_memory_bytes));
  }
  for (const std::string& note : result.notes) text += note + "\n";
  if (result.request.training.recompute == RecomputeRule::blocks && figures.recomputed_blocks > 0)
    text +=
        fmt::format("Each stage recomputes its first {}.\n", counted(figures.recomputed_blocks.value_or(0), "block"));
  return text + recomputation_text(figures.recomputation);
}

std::string compared_text(const std::vector<Result>& results) {
  using R = const Result&;
  const std::vector<ResultColumn> columns{
      {"strategy", &Result::label, flush_left},
      {"pp×dp", pp_by_dp_text},
      {"micro-\nbatches", microbatches_text},
      {"samples/s", samples_per_second_text},
      {"iteration", [](R r) { return format_seconds(r.metrics().seconds); }},
      range_column(),
      {"bubble", [](R r) { return format_seconds(r.metrics().bubble_seconds); }},
      {"exposed\ncomm.", [](R r) { return format_seconds(r.metrics().exposed_seconds); }},
      {"MB/sample:\nmain", [](R r) { return megabytes_per_sample(r, r.metrics().traffic.main); }},
      {"skip", [](R r) { return megabytes_per_sample(r, r.metrics().traffic.skip); }},
      {"cond.", [](R r) { return megabytes_per_sample(r, r.metrics().traffic.conditioning); }},
      {"collective", [](R r) { return megabytes_per_sample(r, r.metrics().collective_bytes); }}};
  return shared_heading(results, comparison_heading, "workload, GPUs, links or global batch") +
         results_table(results, columns) + '\n' + lead_text(results) + explanation_text(results) +
         certainty_text(results);
}

}  // namespace

std::string comparison_text(const std::vector<Result>& results) {
  return compared_text(results) + assumptions_text(distinct_assumptions(results));
}

std::string run_text(const std::vector<Result>& results) {
  if (results.size() != 1 || !results.front().detail) return comparison_text(results);
  const Detail& detail = *results.front().detail;
  return compared_text(results) + planning_text(results.front()) + '\n' + stages_text(detail) + '\n' +
         devices_text(detail) + links_text(detail) + assumptions_text(results.front().assumptions);
}

std::string results_table(const std::vector<Result>& results, std::vector<ResultColumn> columns) {
  columns.push_back(
      {"peak\nmemory", [](const Result& result) { return format_memory(result.metrics().peak_memory_bytes); }});
  Table table(transformed(columns, [](const ResultColumn& of) { return Table::Column{of.heading, of.align}; }));
  table.columns.push_back({"runs in", flush_left});
  table.columns.push_back({"fits", flush_left});
  for (const Result& result : results) {
    std::vector<std::string> cells(columns.size());
    for (std::size_t c = 0; c < (result.detail ? columns.size() : 1); ++c) cells[c] = columns[c].cell(result);
    cells.push_back(!result.detail ? "" : result.runs_in.empty() ? "-" : result.runs_in.front());
    cells.emplace_back(result.ok() ? "yes" : result.detail ? "no" : "infeasible");
    if (result.tight) cells.back() += ", tight";
    table.add(cells);
  }
  return table.text();
}

ResultColumn range_column() {
  return {"likely\nrange",
          [](const Result& result) { return format_seconds_range(result.range.low, result.range.high); }};
}

std::string certainty_text(const std::vector<Result>& results) {
  if (std::ranges::none_of(results, [](const Result& result) { return result.detail != nullptr; })) return "";
  std::string text = "The likely range is meant to hold four real runs of five.\n";
  if (std::ranges::any_of(results, [](const Result& result) { return result.detail && result.runs_in.empty(); }))
    text +=
        "A - under 'runs in' means that no software known to bubblesim runs the row as simulated; --export DIR says "
        "why.\n";
  if (std::ranges::any_of(results, &Result::tight)) {
    text += fmt::format(
        "Tight is within {:.0f}% of the usable memory, which is the peak's own error; try such a plan before you rely "
        "on it.\n",
        100 * known_errors().memory);
  }
  return text;
}

std::string findings_text(const Result& result) {
  const std::string collectives = collectives_sentence(*result.detail);
  std::string text = result.bottleneck.sentence + (collectives.empty() ? "" : " " + collectives);
  if (const double host = result.metrics().host_memory_bytes; host > 0)
    text += fmt::format(" A node keeps up to {} in host memory.", format_memory(host));
  return text;
}

std::string explanation_text(const std::vector<Result>& results) {
  std::string text;
  for (const Result& result : results) {
    std::string line = result.label() + ":";
    if (!result.ok()) line += fmt::format(" {}: {}.", result.detail ? "Does not fit" : "Infeasible", result.reason);
    if (result.detail) line += " " + findings_text(result);
    text += printable(line) + '\n';
  }
  return text;
}

std::string assumptions_text(const std::vector<std::string>& sentences) {
  std::string text = sentences.empty() ? "" : "\nAssumptions:\n";
  for (const std::string& sentence : sentences) text += "- " + printable(sentence) + '\n';
  return text;
}

std::string shared_heading(const std::vector<Result>& results, std::string (*heading)(const Result&),
                           const char* aspects) {
  std::set<std::string> headings;
  for (const Result& result : results) {
    if (result.detail) headings.insert(heading(result));
  }
  if (headings.size() > 1) return fmt::format("These rows differ in their {}.\n\n", aspects);
  return headings.empty() ? "" : *headings.begin() + "\n\n";
}

std::string microbatches_text(const Result& result) {
  return fmt::format("{}×{}", result.detail->plan->microbatches, result.detail->plan->microbatch_size);
}

std::string samples_per_second_text(const Result& result) {
  const double rate = result.training.samples_per_second;
  return fmt::format("{:.{}f}", rate, rate < 1 ? 4 : 2);
}

}  // namespace bubblesim::output
