#include "cli/tune/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/frame/output.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

double figure_of(const Result& result, const char* name) { return result.fields.at(name).get<double>(); }
std::string sentence_of(const Result& result, const char* name) {
  return printable(result.fields.at(name).get<std::string>());
}

/// The label without what the table's columns show.
std::string short_label(const Result& result) {
  std::vector<std::string> parts = split(result.label(), ":");
  std::erase_if(parts, [](const std::string& part) {
    return std::ranges::any_of(std::array{"pp=", "dp=", "tp=", "microbatch-size=", "layout=", "recompute="},
                               [&](const char* shown) { return part.starts_with(shown); });
  });
  return join(parts, ":");
}

std::string rank_text(const Result& result) {
  if (!result.fields.contains("rank")) return "paper";
  return result.ok() ? result.fields.at("rank").dump() + (result.fields.at("tie") ? "=" : "") : "-";
}

std::vector<std::string> ranking_row(const Result& result, const Result& best) {
  const Plan& plan = result.detail->plan.value();
  const double rate = figure_of(result, "samples_per_second");
  const double seconds = figure_of(result, "iteration_seconds");
  return {rank_text(result),
          short_label(result),
          std::to_string(plan.pp()),
          std::to_string(plan.dp),
          std::to_string(plan.tp),
          fmt::format("{}×{}", plan.microbatches, plan.microbatch_size),
          plan.pp() > 1 && plan.dp > 1 ? name_of(layouts, plan.layout) : "",
          result.fields.at("settings").at("recompute"),
          fmt::format("{:.{}f}", rate, rate < 1 ? 4 : 2),
          format_seconds(seconds),
          &result == &best || !result.ok() || !best.ok()
              ? ""
              : fmt::format("{:+.1f}%", 100 * (seconds / figure_of(best, "iteration_seconds") - 1)),
          format_memory(figure_of(result, "peak_memory_bytes")),
          result.ok() ? "yes" : "no"};
}

std::string ranking_text(const std::vector<const Result*>& rows) {
  constexpr Table::Align left = Table::Align::left;
  Table table({{"rank", left},
               {"strategy", left},
               {"pp"},
               {"dp"},
               {"tp"},
               {"micro-\nbatches"},
               {"layout", left},
               {"recompute", left},
               {"samples/s"},
               {"iteration"},
               {"slower\nby"},
               {"peak\nmemory"},
               {"fits", left}});
  for (const Result* row : rows) table.add(ranking_row(*row, *rows.front()));
  const Detail& detail = *rows.front()->detail;
  return fmt::format("{}: {}, global batch {}\n\n{}\n", subject_text(detail),
                     counted(detail.engine->platform().gpu_count(), "GPU"), detail.plan.value().global_batch(),
                     table.text());
}

std::string verdict_text(const std::vector<Result>& results) {
  const Result& best = results.front();
  const std::string name = printable(short_label(best));
  if (!best.ok())
    return fmt::format("Nothing fits. The closest of those tried is {}: {}.\n", name, sentence_of(best, "reason"));
  std::string text = fmt::format("The best is {}. {}\n", name, sentence_of(best, "bottleneck"));
  if (std::ranges::any_of(results, [](const Result& result) { return result.fields.at("tie").get<bool>(); })) {
    text += fmt::format("Ranks marked = are ties: within {:g}%, which is too close for the simulation to call.\n",
                        100 * tie_margin);
  }
  for (const Result& result : results) {
    if (!result.ok())
      text += fmt::format("{} never fits. At its smallest, {}.\n", printable(short_label(result)),
                          sentence_of(result, "reason"));
  }
  return text;
}

std::string paper_text(const Tuning& tuning) {
  if (!tuning.paper_choice) return tuning.asked_paper ? "By the formulas of PULSE's paper, nothing fits.\n" : "";
  const Result& choice = *tuning.paper_choice;
  return fmt::format("The row 'paper' is what the formulas of PULSE's paper choose. They expect {} and {} of it.\n",
                     format_seconds(figure_of(choice, "paper_iteration_seconds")),
                     format_memory(figure_of(choice, "paper_memory_bytes")));
}

std::string counts_text(const SearchCounts& counts) {
  std::string text = fmt::format("{}: {} simulated, {} pruned ({} too slow, {} too large), {} infeasible",
                                 counted(counts.candidates(), "candidate"), counts.simulated, counts.pruned(),
                                 counts.pruned_by_time, counts.pruned_by_memory, counts.infeasible);
  if (counts.untried > 0) text += fmt::format(", {} of auto's untried (see --auto-tries)", counts.untried);
  return text + ".\n";
}

}  // namespace

std::string tuning_text(const Tuning& tuning) {
  if (!tuning.results.front().detail) return "No strategy has a plan.\n" + explanation_text(tuning.results);
  std::vector<const Result*> rows;
  rows.reserve(tuning.results.size() + 1);
  for (const Result& result : tuning.results) rows.push_back(&result);
  if (tuning.paper_choice) rows.push_back(&*tuning.paper_choice);
  std::string text = ranking_text(rows) + verdict_text(tuning.results) + paper_text(tuning) +
                     counts_text(tuning.counts) +
                     (tuning.unproved_ranks && tuning.results.front().ok()
                          ? "Pruned plans may beat the rows after the best; --top N ranks more of them.\n"
                          : "") +
                     "\nTo run each row again:\n";
  for (const Result* row : rows) text += "  " + sentence_of(*row, "rerun") + '\n';
  return text;
}

}  // namespace bubblesim
