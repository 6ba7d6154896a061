#include "cli/training/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/frame/output.hpp"
#include "cli/results/planning_details.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

constexpr Table::Align flush_left = Table::Align::left;

std::vector<std::string> comparison_row(const Result& result) {
  if (!result.detail) return {result.label(), "", "", "", "", "", "", "", "", "", "", "", "infeasible"};
  const Plan& plan = *result.detail->plan;
  const Metrics& metrics = result.detail->simulation.metrics;
  const auto samples = static_cast<double>(plan.global_batch());
  const auto megabytes = [&](double bytes) {
    return fmt::format("{:.{}f}", bytes / samples / 1e6, bytes > 0 && bytes < samples * 1e6 ? 3 : 1);
  };
  const double rate = samples / metrics.seconds;
  return {result.label(),
          fmt::format("{}×{}{}", plan.pp(), plan.dp, plan.tp > 1 ? fmt::format(" tp {}", plan.tp) : ""),
          fmt::format("{}×{}", plan.microbatches, plan.microbatch_size),
          fmt::format("{:.{}f}", rate, rate < 1 ? 4 : 2),
          format_seconds(metrics.seconds),
          format_seconds(metrics.bubble_seconds),
          format_seconds(metrics.exposed_seconds),
          megabytes(metrics.traffic.main),
          megabytes(metrics.traffic.skip),
          megabytes(metrics.traffic.conditioning),
          megabytes(metrics.collective_bytes),
          format_memory(metrics.peak_memory_bytes),
          result.ok() ? "yes" : "no"};
}

/// Says only what holds for every simulated row.
std::string comparison_heading(const std::vector<Result>& results) {
  std::vector<std::string> headings;
  for (const Result& result : results) {
    if (!result.detail) continue;
    const Detail& detail = *result.detail;
    headings.push_back(fmt::format("{}: {} of {}, global batch {}\n\n", subject_text(detail),
                                   detail.simulation.metrics.gpus.size(),
                                   counted(detail.engine->platform().gpu_count(), "GPU"), detail.plan->global_batch()));
  }
  if (headings.empty()) return "";
  if (std::equal(headings.begin() + 1, headings.end(), headings.begin())) return headings.front();
  return "These rows differ in their workload, GPUs, links or global batch.\n\n";
}

/// Of exactly two plans that fit: how much faster one is and, if both are pipelines, how their traffic compares.
std::string lead_text(const std::vector<Result>& results) {
  if (results.size() != 2 || !std::ranges::all_of(results, &Result::ok)) return "";
  const auto rate = [](const Result& result) { return result.fields.at("samples_per_second").get<double>(); };
  const auto sent = [](const Result& result) {
    return result.fields.at("pipeline_bytes_per_sample").at("total").get<double>();
  };
  const bool first_leads = rate(results[0]) >= rate(results[1]);
  const Result& faster = results[first_leads ? 0 : 1];
  const Result& slower = results[first_leads ? 1 : 0];
  const double lead = rate(faster) / rate(slower);
  std::string text =
      fmt::format("{} {} {}", faster.label(),
                  lead < 1 + tie_margin ? "ties with" : fmt::format("is {:.2f}× as fast as", lead), slower.label());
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
  std::vector<Table::Column> columns{{"device"}, {"GPU", flush_left}, {"busy"}, {"usable"}, {"peak memory"}};
  for (const auto& use : memory_uses) columns.push_back({std::string(use.name)});
  Table table(columns);
  const Platform& platform = detail.engine->platform();
  for (const GpuUse* use : fullest) {
    std::vector<std::string> row{std::to_string(graph.workers[use->worker].device), platform.gpus[use->gpu].host,
                                 format_percent(use->busy_seconds / metrics.seconds),
                                 format_memory(detail.reserve.usable(platform.profile(use->gpu).memory_bytes)),
                                 format_memory(use->peak.total)};
    for (double bytes : use->peak.by_use) row.push_back(format_memory(bytes));
    table.add(row);
  }
  return table.text();
}

std::string links_text(const Detail& detail) {
  constexpr std::size_t most_shown = 4;
  const Metrics& metrics = detail.simulation.metrics;
  const std::vector<Link>& links = detail.engine->links();
  const auto load = [&](const LinkUse& use) { return use.bytes / links[use.link].rate / metrics.seconds; };
  std::vector<LinkUse> busiest = metrics.links;
  std::stable_sort(busiest.begin(), busiest.end(),
                   [&](const LinkUse& a, const LinkUse& b) { return load(a) > load(b); });
  busiest.resize(std::min(busiest.size(), most_shown));
  Table table({{"busiest links", flush_left}, {"rate"}, {"carried"}, {"of capacity"}});
  for (const LinkUse& use : busiest)
    table.add(
        {links[use.link].id, format_rate(links[use.link].rate), format_bytes(use.bytes), format_percent(load(use))});
  return busiest.empty() ? "" : '\n' + table.text();
}

}  // namespace

std::string comparison_text(const std::vector<Result>& results) {
  Table table({{"strategy", flush_left},
               {"pp×dp"},
               {"micro-\nbatches"},
               {"samples/s"},
               {"iteration"},
               {"bubble"},
               {"exposed\ncomm."},
               {"MB/sample:\nmain"},
               {"skip"},
               {"cond."},
               {"collective"},
               {"peak\nmemory"},
               {"fits", flush_left}});
  for (const Result& result : results) table.add(comparison_row(result));
  return comparison_heading(results) + table.text() + '\n' + lead_text(results) + explanation_text(results);
}

std::string breakdown_text(const Result& result) {
  const Detail& detail = *result.detail;
  return planning_text(result.fields) + '\n' + stages_text(detail) + '\n' + devices_text(detail) + links_text(detail);
}

}  // namespace bubblesim
