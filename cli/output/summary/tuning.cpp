#include <fmt/core.h>

#include <algorithm>

#include "cli/output/summary/columns.hpp"
#include "cli/output/summary/sentences.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::output {
namespace {

/// The label without what the search chose, which the row's plan says.
std::string name_without_choices(const Result& result) {
  std::vector<std::string> parts = split(result.label(), ":");
  std::erase_if(parts, [&](const std::string& part) {
    const std::string option = part.substr(0, part.find('='));
    const std::array chosen{"pp",     "dp",        "tp",       "cp",   "ring", "microbatch-size",
                            "layout", "recompute", "sharding", "skips"};
    return std::ranges::count(chosen, option) > 0 && !result.request.variant.overrides.has(option);
  });
  return join(parts, ":");
}

Standing tuned_standing(const Result& result) {
  Standing row = standing_of(result);
  row.name = name_without_choices(result);
  return row;
}

std::string described_plan(const Standing& row) { return fmt::format("{} ({})", row.name, plan_text(row.shape)); }

std::string tuning_heading(const std::vector<Standing>& rows) {
  const Detail& detail = *rows.front().result->detail;
  return fmt::format("{}: {}, global batch {}", subject_text(detail), counted(rows.front().outlay.cluster_gpus, "GPU"),
                     detail.plan->global_batch());
}

/// The best data parallelism is proved to be that, unlike the other rows after the first.
std::string lead_over_data_parallelism(const std::vector<Standing>& rows) {
  const Standing& best = rows.front();
  const auto baseline = std::ranges::find_if(rows, [](const Standing& row) { return row.ok() && row.shape.pp == 1; });
  if (baseline == rows.begin() || baseline == rows.end() || best.merit.ties_with(baseline->merit)) return "";
  return fmt::format("It is {:.2f}× as fast as {}, the best row without a pipeline.",
                     best.samples_per_second / baseline->samples_per_second, baseline->name);
}

Sentences tuning_answer(const std::vector<Standing>& rows) {
  const Standing& best = rows.front();
  if (!best.ok())
    return {fmt::format("Nothing fits. The closest of those tried is {}: {}.", best.name, best.result->reason)};
  const bool cheapest = best.result->request.objective == Objective::cost && best.outlay.meets_deadline != false;
  const char* opening = best.rank.value_or(Rank{}).tie ? (cheapest ? "No plan is clearly the cheapest; the pick is"
                                                                   : "No plan wins clearly; the pick is")
                                                       : (cheapest ? "The cheapest is" : "The best is");
  Sentences text{fmt::format("{} {}, at {}.", opening, described_plan(best), speed_phrase(best))};
  say(text, outlay_sentences(best));
  say(text, {deadline_sentence(best)});
  if (!cheapest) say(text, {lead_over_data_parallelism(rows), cheapest_sentence(rows, best)});
  say(text, {faster_network_sentence(best, "this job")});
  return text;
}

/// Other rows that a user may prefer to the first.
Sentences alternatives(const std::vector<Standing>& rows) {
  const auto row_text = [&](auto row) { return fmt::format("row {} ({})", row - rows.begin() + 1, row->name); };
  const auto behind = [](const Standing& row) { return row.rank.value_or(Rank{}).place != 1; };
  const Standing& best = rows.front();
  Sentences text;
  const auto simplest = std::ranges::min_element(
      rows, {}, [&](const Standing& row) { return std::pair(behind(row), row.result->complexity); });
  if (simplest != rows.begin())
    text.push_back(fmt::format("Of the rows that tie for first, {} is simpler to run.", row_text(simplest)));
  const auto fastest = std::ranges::min_element(
      rows, {}, [&](const Standing& row) { return std::pair(behind(row), row.seconds.value); });
  if (const double lead = best.seconds.value / fastest->seconds.value; lead >= 1 + best.merit.tie_margin)
    text.push_back(fmt::format("Of the rows that tie for first, {} is {:.2f}× as fast.", row_text(fastest), lead));
  const auto runnable =
      std::ranges::find_if(rows, [](const Standing& row) { return row.ok() && !row.result->runs_in.empty(); });
  if (runnable != rows.begin() && runnable != rows.end())
    text.push_back(fmt::format("The best row that runs as it stands is {}, in {}.", row_text(runnable),
                               runnable->result->runs_in.front()));
  for (const Standing& row : rows) {
    if (!row.ok()) text.push_back(fmt::format("{} does not fit. At its smallest, {}.", row.name, row.result->reason));
  }
  return text;
}

void add_remedies(const answer::Tuning& tuning, Summary& summary) {
  if (tuning.remedies.empty()) {
    summary.remarks.emplace_back(
        "Offloading, swapping blocks, quantised weights and a smaller optimizer do not make it fit either.");
    return;
  }
  summary.remedies = {
      {"it fits with", "strategy", "iteration", "slower\nby", "peak\nmemory", "host\nmemory", "arithmetic"}};
  for (const auto& [flags, changes_arithmetic, slowdown, result] : tuning.remedies) {
    const Metrics& metrics = result.metrics();
    summary.remedies.push_back({flags, name_without_choices(result), format_seconds(metrics.seconds),
                                fmt::format("{:+.1f}%", 100 * slowdown), format_memory(metrics.peak_memory_bytes),
                                metrics.host_memory_bytes > 0 ? format_memory(metrics.host_memory_bytes) : "",
                                changes_arithmetic ? "changes" : "the same"});
  }
  summary.remarks.emplace_back(
      "Each remedy is compared with the same plan on GPUs that hold it. Tune again with its flags for the best plan.");
}

std::string batch_sentence(const Result& result, const Standing& best) {
  const double rate = result.training.samples_per_second;
  return fmt::format("At a global batch of {}, {} wins{}, with {} samples/s ({:+.0f}%).",
                     result.detail->plan->global_batch(), name_without_choices(result),
                     result.detail->plan->pp() == 1 ? " by data parallelism" : "", samples_per_second_text(rate),
                     100 * (rate / best.samples_per_second - 1));
}

std::string paper_sentence(const answer::Tuning& tuning) {
  if (!tuning.paper_choice) return tuning.asked_paper ? "By the formulas of PULSE's paper, nothing fits." : "";
  const model::PaperEstimates& expected = tuning.paper_choice->training.paper.value();
  return fmt::format("The row 'paper' is what the formulas of PULSE's paper choose. They expect {} and {} of it.",
                     format_seconds(expected.seconds), format_memory(expected.memory_bytes));
}

Sentences search_sentences(const answer::Tuning& tuning) {
  const tune::SearchCounts& counts = tuning.counts;
  std::string text = fmt::format("{}: {} simulated, {} pruned ({} too slow, {} too large), {} infeasible",
                                 counted(counts.candidates(), "candidate"), counts.simulated, counts.pruned(),
                                 counts.pruned_by_time, counts.pruned_by_memory, counts.infeasible);
  if (tuning.interrupted)
    return {text + fmt::format(", {} untried.", counts.untried),
            "The search was interrupted, so a better plan may exist."};
  if (counts.untried > 0)
    text += fmt::format(", {} untried (auto's, and large ones that are unlikely to win)", counts.untried);
  const bool unproved = tuning.unproved_ranks && tuning.results.front().ok();
  return {text + '.', unproved ? "Pruned plans may beat the rows after the best; --top N ranks more of them." : ""};
}

}  // namespace

Summary tuning_summary(const answer::Tuning& tuning) {
  if (!tuning.results.front().detail) return comparison_summary(tuning.results);
  Summary summary = ranked_summary(tuning.results);
  std::vector<Standing>& rows = summary.rows;
  for (Standing& row : rows) row.name = name_without_choices(*row.result);
  summary.title = tuning_heading(rows);
  summary.answer = tuning_answer(rows);
  if (rows.front().ok()) {
    say(summary.remarks, {fmt::format("{}: {}", rows.front().name, rows.front().why)});
    say(summary.remarks, alternatives(rows));
  } else {
    add_remedies(tuning, summary);
  }
  for (const Result& result : tuning.better_batches) say(summary.remarks, {batch_sentence(result, rows.front())});
  if (tuning.paper_choice) rows.push_back(tuned_standing(*tuning.paper_choice));
  say(summary.remarks, {paper_sentence(tuning)});
  say(summary.remarks, legend_sentences(rows));
  say(summary.remarks, search_sentences(tuning));

  const RankingColumn recompute{"recompute", [](const Standing& row) { return recompute_text(row.shape); },
                                RankingColumn::Kind::text};
  summary.columns = joined({{rank_column(), strategy_column(), degrees_column(), microbatches_column()},
                            for_report({recompute}, has_outlay(rows)),
                            figure_columns(rows),
                            closing_columns()});
  return summary;
}

}  // namespace bubblesim::output
