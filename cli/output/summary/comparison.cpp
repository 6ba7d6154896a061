#include <fmt/core.h>

#include <cmath>

#include "cli/output/summary/columns.hpp"
#include "cli/output/summary/sentences.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::output {
namespace {

std::string comparison_heading(const Result& result) {
  const Detail& detail = *result.detail;
  return fmt::format("{}: {} of {}, global batch {}", subject_text(detail), result.metrics().gpus.size(),
                     counted(detail.platform().gpu_count(), "GPU"), detail.plan->global_batch());
}

RankingColumn megabytes_column(const char* heading, double (*bytes_of)(const Metrics&)) {
  return {heading, [bytes_of](const Standing& row) {
            const double each =
                bytes_of(row.result->metrics()) / static_cast<double>(row.result->detail->plan->global_batch());
            return fmt::format("{:.{}f}", each / 1e6, each > 0 && each < 1e6 ? 3 : 1);
          }};
}

Columns comparison_columns(const std::vector<Standing>& rows) {
  const RankingColumn bubble{"bubble", [](const Standing& row) {
                               return format_percent(row.result->metrics().bubble_seconds / row.seconds.value);
                             }};
  using M = const Metrics&;
  const RankingColumn sent =
      megabytes_column("MB a\nsample", [](M m) { return m.traffic.total() + m.collective_bytes; });
  return joined({{rank_column(), strategy_column(), degrees_column()},
                 for_report({microbatches_column()}),
                 figure_columns(rows),
                 for_report({bubble, sent}, has_outlay(rows)),
                 for_report({megabytes_column("of it in\nskips", [](M m) { return m.traffic.skip; })}),
                 closing_columns()});
}

/// How much faster the first is than the second and, if both are pipelines, how their traffic compares.
std::string lead_sentence(const Standing& faster, const Standing& slower) {
  if (!slower.ok()) return "";
  const double lead = faster.samples_per_second / slower.samples_per_second;
  std::string text = fmt::format(
      "{} {} {}", faster.name,
      faster.merit.ties_with(slower.merit) ? "ties with" : fmt::format("is {:.2f}× as fast as", lead), slower.name);
  const auto sent = [](const Standing& row) { return row.result->training.total_bytes_per_sample; };
  if (sent(faster) > 0 && sent(slower) > 0) {
    const double change = 100 * (sent(faster) / sent(slower) - 1);
    if (std::abs(change) >= 0.05)
      text +=
          fmt::format(", and sends {:.1f}% {} bytes between stages", std::abs(change), change < 0 ? "fewer" : "more");
  }
  return text + '.';
}

Sentences comparison_answer(const std::vector<Standing>& rows) {
  const Standing& best = rows.front();
  const bool alone = rows.size() == 1;
  if (!best.simulated) return {alone ? fmt::format("{} is infeasible.", best.name) : "No strategy has a plan."};
  if (!best.ok()) {
    return {fmt::format("{} would run at {}, with more memory.",
                        alone ? best.name + " does not fit. It" : "Nothing fits. The fastest, " + best.name + ",",
                        speed_phrase(best))};
  }
  Sentences text{alone ? fmt::format("{} fits, and runs at {}.", best.name, speed_phrase(best))
                       : fmt::format("The fastest that fits is {}, at {}.", best.name, speed_phrase(best))};
  say(text, outlay_sentences(best));
  if (!alone) say(text, {lead_sentence(best, rows[1]), cheapest_sentence(rows, best)});
  return text;
}

}  // namespace

Summary comparison_summary(const std::vector<Result>& results) {
  Summary summary = ranked_summary(results);
  summary.title = shared_heading(results, comparison_heading, "workload, GPUs, links or global batch");
  summary.answer = comparison_answer(summary.rows);
  summary.columns = comparison_columns(summary.rows);
  summary.remarks = legend_sentences(summary.rows);
  return summary;
}

}  // namespace bubblesim::output
