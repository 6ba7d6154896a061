#include <fmt/core.h>

#include <algorithm>

#include "cli/output/tables.hpp"
#include "cli/output/terminal.hpp"
#include "sim/core/units.hpp"
#include "study/result/assumptions.hpp"

namespace bubblesim::output {
namespace {

/// The label without what the table's columns show, and with what the strategy chose for itself.
std::string short_label(const Result& result) {
  std::vector<std::string> parts = split(result.label(), ":");
  std::erase_if(parts, [](const std::string& part) {
    return std::ranges::any_of(
        std::array{"pp=", "dp=", "tp=", "cp=", "ring=", "microbatch-size=", "layout=", "recompute=", "sharding=none"},
        [&](const char* shown) { return part.starts_with(shown); });
  });
  const Request& request = result.request;
  const Plan& plan = *result.detail->plan;
  const auto add = [&](const std::string& option, std::string_view value) {
    const std::string part = fmt::format("{}={}", option, value);
    if (!request.has(option) && std::ranges::count(parts, part) == 0) parts.push_back(part);
  };
  if (plan.pp() > 1 && plan.sharding != Sharding::none) add("sharding", name_of(shardings, plan.sharding));
  if (plan.pp() > 1 && plan.skips == SkipRouting::direct && !result.detail->workload->edges.empty())
    add("skips", name_of(skip_routings, plan.skips));
  return join(parts, ":");
}

std::string recompute_text(const Result& result) {
  const std::optional<RecomputeRule> rule = result.request.training.recompute;
  const std::optional<int> blocks = result.training.recomputed_blocks;
  if (blocks == 0) return "none";
  return rule == RecomputeRule::blocks && blocks ? "first " + counted(*blocks, "block")
                                                 : std::string(name_of(recompute_rules, rule));
}

std::string rank_text(const Result& result) {
  if (!result.rank) return "paper";
  return result.ok() ? std::to_string(result.rank->place) + (result.rank->tie ? "=" : "") : "-";
}

std::string ranking_text(const std::vector<Result>& rows) {
  using R = const Result&;
  const Result& best = rows.front();
  const auto layout = [](R r) {
    const Plan& plan = *r.detail->plan;
    return plan.pp() > 1 && plan.dp > 1 ? name_of(layouts, plan.layout) : "";
  };
  const auto slower_by = [&](R r) {
    const double share = r.metrics().seconds / best.metrics().seconds - 1;
    return &r != &best && r.ok() && best.ok() ? fmt::format("{:+.1f}%", 100 * share) : "";
  };
  std::vector<ResultColumn> columns{{"rank", rank_text, flush_left},
                                    {"strategy", short_label, flush_left},
                                    {"pp", [](R r) { return std::to_string(r.detail->plan->pp()); }},
                                    {"dp", [](R r) { return std::to_string(r.detail->plan->dp); }},
                                    {"tp", [](R r) { return std::to_string(r.detail->plan->tp); }},
                                    {"micro-\nbatches", microbatches_text},
                                    {"layout", layout, flush_left},
                                    {"recompute", recompute_text, flush_left},
                                    {"samples/s", samples_per_second_text},
                                    {"iteration", [](R r) { return format_seconds(r.metrics().seconds); }},
                                    range_column(),
                                    {"slower\nby", slower_by}};
  if (std::ranges::any_of(rows, [](R r) { return r.detail->plan->cp > 1; })) {
    const auto tp = std::ranges::find(columns, std::string("tp"), &ResultColumn::heading);
    columns.insert(tp, {{"cp", [](R r) { return std::to_string(r.detail->plan->cp); }},
                        {"ring", [](R r) { return std::to_string(r.detail->plan->ring); }}});
  }
  // Some rows may leave GPUs out.
  const Detail& detail =
      *std::ranges::max_element(rows, {}, [](R r) { return r.detail->platform().gpu_count(); })->detail;
  return fmt::format("{}: {}, global batch {}\n\n{}\n", subject_text(detail),
                     counted(detail.platform().gpu_count(), "GPU"), detail.plan->global_batch(),
                     results_table(rows, columns));
}

std::string verdict_text(const std::vector<Result>& results) {
  const Result& best = results.front();
  const std::string name = printable(short_label(best));
  if (!best.ok())
    return fmt::format("Nothing fits. The closest of those tried is {}: {}.\n", name, printable(best.reason));
  const char* opening = best.rank.value_or(Rank{}).tie ? "No plan wins clearly; the pick is" : "The best is";
  std::string text = fmt::format("{} {}. {}\n", opening, name, printable(findings_text(best)));
  if (std::ranges::any_of(results, [](const Result& result) { return result.rank->tie; })) {
    text += fmt::format("Ranks marked = are ties: within {:.0f}%, which is the error of such a comparison.\n",
                        100 * best.tie_margin);
  }
  const auto simplest = std::ranges::min_element(
      results, {}, [](const Result& row) { return std::pair(row.rank->place != 1, row.complexity); });
  if (simplest != results.begin())
    text += fmt::format("Of the rows that tie for first, row {} ({}) is simpler to run.\n",
                        simplest - results.begin() + 1, printable(short_label(*simplest)));
  const auto runnable =
      std::ranges::find_if(results, [](const Result& row) { return row.ok() && !row.runs_in.empty(); });
  if (runnable != results.begin() && runnable != results.end())
    text += fmt::format("The best row that runs as it stands is row {} ({}), in {}.\n", runnable - results.begin() + 1,
                        printable(short_label(*runnable)), runnable->runs_in.front());
  for (const Result& result : results) {
    if (!result.ok())
      text += fmt::format("{} never fits. At its smallest, {}.\n", printable(short_label(result)),
                          printable(result.reason));
  }
  return text;
}

std::string remedies_text(const answer::Tuning& tuning) {
  if (tuning.results.front().ok()) return "";
  if (tuning.remedies.empty())
    return "Offloading, swapping blocks, quantised weights and a smaller optimizer do not make it fit either.\n";
  Table table({{"it fits with", flush_left},
               {"strategy", flush_left},
               {"iteration"},
               {"slower\nby"},
               {"peak\nmemory"},
               {"host\nmemory"},
               {"arithmetic", flush_left}});
  for (const auto& [flags, changes_arithmetic, slowdown, result] : tuning.remedies) {
    const Metrics& metrics = result.metrics();
    table.add({flags, short_label(result), format_seconds(metrics.seconds), fmt::format("{:+.1f}%", 100 * slowdown),
               format_memory(metrics.peak_memory_bytes),
               metrics.host_memory_bytes > 0 ? format_memory(metrics.host_memory_bytes) : "",
               changes_arithmetic ? "changes" : "the same"});
  }
  return table.section() +
         "\nEach is compared with the same plan on GPUs that hold it. Tune again with those flags for the best plan.\n";
}

std::string batches_text(const answer::Tuning& tuning) {
  std::string text;
  for (const Result& result : tuning.better_batches) {
    text += fmt::format(
        "At a global batch of {}, {} wins{}, with {} samples/s ({:+.0f}%).\n", result.detail->plan->global_batch(),
        printable(short_label(result)), result.detail->plan->pp() == 1 ? " by data parallelism" : "",
        samples_per_second_text(result),
        100 * (result.training.samples_per_second / tuning.results.front().training.samples_per_second - 1));
  }
  return text;
}

std::string paper_text(const answer::Tuning& tuning) {
  if (!tuning.paper_choice) return tuning.asked_paper ? "By the formulas of PULSE's paper, nothing fits.\n" : "";
  const model::PaperEstimates& expected = tuning.paper_choice->training.paper.value();
  return fmt::format("The row 'paper' is what the formulas of PULSE's paper choose. They expect {} and {} of it.\n",
                     format_seconds(expected.seconds), format_memory(expected.memory_bytes));
}

std::string counts_text(const answer::Tuning& tuning) {
  const tune::SearchCounts& counts = tuning.counts;
  std::string text = fmt::format("{}: {} simulated, {} pruned ({} too slow, {} too large), {} infeasible",
                                 counted(counts.candidates(), "candidate"), counts.simulated, counts.pruned(),
                                 counts.pruned_by_time, counts.pruned_by_memory, counts.infeasible);
  if (tuning.interrupted)
    return text +
           fmt::format(", {} untried.\nThe search was interrupted, so a better plan may exist.\n", counts.untried);
  if (counts.untried > 0)
    text += fmt::format(", {} untried (auto's, and large ones that are unlikely to win)", counts.untried);
  return text + ".\n";
}

}  // namespace

std::string tuning_text(const answer::Tuning& tuning) {
  if (!tuning.results.front().detail) return "No strategy has a plan.\n" + explanation_text(tuning.results);
  std::vector<Result> rows = tuning.results;
  if (tuning.paper_choice) rows.push_back(*tuning.paper_choice);
  std::string text = ranking_text(rows) + verdict_text(tuning.results) + batches_text(tuning) + remedies_text(tuning) +
                     paper_text(tuning) + certainty_text(rows) + counts_text(tuning);
  if (tuning.unproved_ranks && rows.front().ok())
    text += "Pruned plans may beat the rows after the best; --top N ranks more of them.\n";
  text += assumptions_text(distinct_assumptions(rows));
  text += "\nTo run each row again:\n";
  for (const Result& row : rows) text += "  " + printable(row.rerun.value()) + '\n';
  return text;
}

}  // namespace bubblesim::output
