#include "cli/output/summary/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/core/units.hpp"
#include "study/answer/rerun.hpp"
#include "study/request/groups.hpp"
#include "study/result/assumptions.hpp"
#include "study/result/collectives.hpp"

namespace bubblesim::output {
namespace {

/// The bottleneck of a result that was simulated, and the algorithms of its collectives.
std::string findings_text(const Result& result) {
  const std::string collectives = collectives_sentence(*result.detail);
  std::string text = result.bottleneck.sentence + (collectives.empty() ? "" : " " + collectives);
  if (const double host = result.metrics().host_memory_bytes; host > 0)
    text += fmt::format(" A node keeps up to {} in host memory.", format_memory(host));
  return text;
}

std::string why_text(const Result& result) {
  const std::string reason =
      result.ok() ? "" : fmt::format("{}: {}.", result.detail ? "Does not fit" : "Infeasible", result.reason);
  return result.detail ? reason + (reason.empty() ? "" : " ") + findings_text(result) : reason;
}

Options shared_options(const std::vector<Result>& results) {
  Options shared;
  for (const Given& given : results.front().request.given) {
    const auto agrees = [&](const Result& result) {
      return result.request.given.texts(given.name) == results.front().request.given.texts(given.name);
    };
    if (!names_strategies(given.name) && std::ranges::all_of(results, agrees)) shared.add(given.name, given.text);
  }
  return shared;
}

}  // namespace

PlanShape shape_of(const Result& result) {
  if (result.is_inference) return {.gpus = result.request.gpus.value_or(0)};
  const Settings& s = result.request.training;
  PlanShape shape{s.pp, s.dp, s.tp, s.cp, s.ring, s.microbatches, s.microbatch_size};
  if (!result.detail) return shape;
  const Plan& plan = *result.detail->plan;
  shape.layout = name_of(layouts, plan.layout);
  shape.recompute = name_of(recompute_rules, s.recompute.value_or(RecomputeRule::none));
  shape.sharding = name_of(shardings, plan.sharding);
  if (!result.detail->workload->edges.empty()) shape.skips = name_of(skip_routings, plan.skips);
  shape.recomputed_blocks = result.training.recomputed_blocks;
  return shape;
}

Standing standing_of(const Result& result) {
  Standing row{.name = result.label(),
               .shape = shape_of(result),
               .status = result.status,
               .simulated = result.detail != nullptr,
               .is_inference = result.is_inference,
               .tight = result.tight,
               .samples_per_second = result.training.samples_per_second,
               .outlay = result.outlay,
               .faster_network = result.faster_network,
               .approximate_steps = step_count(result.inference.approximate_steps),
               .approximate_spans = result.inference.approximate_steps,
               .merit = merit_of(result),
               .why = why_text(result),
               .result = &result};
  if (!result.detail) return row;
  row.seconds = {result.metrics().seconds, result.range.low, result.range.high};
  row.peak_memory_bytes = result.metrics().peak_memory_bytes;
  row.runs_in = result.runs_in;
  row.command = answer::command_of(result);
  return row;
}

Summary ranked_summary(const std::vector<Result>& results) {
  Summary summary{.kind = results.front().is_inference ? "inference" : "training",
                  .rows = transformed(best_first(results), [](const Result* result) { return standing_of(*result); }),
                  .inputs = listed_inputs(shared_options(results)),
                  .assumptions = distinct_assumptions(results)};
  const std::vector<Rank> ranks = ranks_of(transformed(summary.rows, &Standing::merit));
  for (std::size_t row = 0; row < ranks.size(); ++row) summary.rows[row].rank = ranks[row];
  return summary;
}

std::string shared_heading(const std::vector<Result>& results, std::string (*heading)(const Result&),
                           const char* aspects) {
  std::set<std::string> headings;
  for (const Result& result : results) {
    if (result.detail) headings.insert(heading(result));
  }
  if (headings.size() > 1) return fmt::format("These rows differ in their {}", aspects);
  return headings.empty() ? results.front().request.workload.source : *headings.begin();
}

std::vector<std::pair<std::string, std::string>> listed_inputs(const Options& given) {
  std::vector<std::pair<std::string, std::string>> inputs;
  std::set<std::string> seen;
  for (const Option& option : all_options()) {
    if (given.has(option.name) && seen.insert(option.name).second)
      inputs.emplace_back(option.name, join(given.texts(option.name), ", "));
  }
  return inputs;
}

}  // namespace bubblesim::output
