#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/output/summary/columns.hpp"
#include "cli/output/summary/sentences.hpp"
#include "sim/core/units.hpp"

namespace bubblesim::output {
namespace {

std::string inference_heading(const Result& result) {
  const inference::planning::InferenceSettings& settings = result.request.inference;
  return subject_text(*result.detail) + ": " + denoising_text(settings.steps, settings.guidance);
}

std::string image_gpus_text(const Standing& row) {
  const inference::planning::InferenceSettings& settings = row.result->request.inference;
  return settings.images == 1 ? std::to_string(settings.gpus) : fmt::format("{}×{}", settings.images, settings.gpus);
}

Columns inference_columns(const std::vector<Standing>& rows) {
  using S = const Standing&;
  return joined(
      {{rank_column(), strategy_column(), {"GPUs", image_gpus_text}},
       figure_columns(rows),
       for_report({{"speed-\nup", [](S row) { return fmt::format("{:.2f}×", row.result->inference.speedup); }}},
                  has_outlay(rows)),
       for_report({{"images/s", [](S row) { return format_amount(row.result->inference.images_per_second); }},
                   {"sent per\nimage", [](S row) { return format_bytes(row.result->inference.bytes_per_image); }}}),
       {approximation_column()},
       closing_columns()});
}

Sentences inference_answer(const std::vector<Standing>& rows, const Result* exact) {
  const Standing& pick = rows.front();
  if (!pick.simulated) return {rows.size() == 1 ? pick.name + " is infeasible." : "No strategy has a plan."};
  if (!pick.ok()) {
    return {fmt::format("Nothing fits{}; try --weights, more GPUs or a smaller size.",
                        pick.result->request.strategies ? "" : ", nor does any combination")};
  }
  Sentences text{fmt::format(
      "{} {}, {}.", rows.size() == 1 ? pick.name + " fits, and takes" : "The best that fits is " + pick.name + ", at",
      speed_phrase(pick), exactness_phrase(pick))};
  say(text, outlay_sentences(pick));
  std::vector<std::string> tied;
  for (const Standing& row : rows) {
    if (&row != &pick && row.rank.value_or(Rank{}).place == 1) tied.push_back(row.name);
  }
  if (!tied.empty()) text.push_back(fmt::format("It ties with {}.", join(tied, ", ")));
  if (pick.approximate_steps > 0 && exact != nullptr)
    text.push_back(
        fmt::format("The best exact one is {}, at {}.", exact->label(), format_seconds(exact->metrics().seconds)));
  if (exact == nullptr && !pick.result->request.strategies) text.emplace_back("No exact one fits.");
  say(text, {cheapest_sentence(rows, pick)});
  return text;
}

std::string switch_sentence(const Result& result) {
  const std::optional<inference::planning::SwitchPoints>& points = result.inference.switch_points;
  if (!points) return "";
  const int count = step_count(result.inference.approximate_steps);
  const std::string split =
      count == 0 ? "no step is split"
                 : fmt::format("steps {} to {} are split, with {} across the cuts in each", points->tau2 - count + 1,
                               points->tau2, format_bytes(result.inference.cut_bytes));
  return fmt::format("{}: tau1 is {} and tau2 is {}: {}.", result.label(), points->tau1, points->tau2, split);
}

/// The times around the steps, if all simulated rows have the same.
std::string encoder_times_sentence(const std::vector<Result>& results) {
  std::set<std::pair<double, double>> times;
  for (const Result& result : results) {
    const inference::planning::InferenceSettings& settings = result.request.inference;
    if (result.detail) times.emplace(settings.encode_seconds.value_or(0), settings.decode_seconds.value_or(0));
  }
  if (times.size() != 1 || *times.begin() == std::pair(0.0, 0.0)) return "";
  return fmt::format("The latency includes {} of encoding and {} of decoding.", format_seconds(times.begin()->first),
                     format_seconds(times.begin()->second));
}

/// Each note once, with the labels of the results that carry it.
Sentences inference_notes(const std::vector<Result>& results) {
  Sentences text{encoder_times_sentence(results)};
  std::vector<std::pair<std::string, std::vector<std::string>>> notes;
  for (const Result& result : results) {
    text.push_back(switch_sentence(result));
    for (const std::string& note : result.notes) {
      auto known = std::ranges::find_if(notes, [&](const auto& entry) { return entry.first == note; });
      if (known == notes.end()) known = notes.insert(known, {note, {}});
      known->second.push_back(result.label());
    }
  }
  for (const auto& [note, labels] : notes) text.push_back(fmt::format("{}: {}.", join(labels, ", "), note));
  return text;
}

}  // namespace

Summary inference_summary(const std::vector<Result>& results) {
  Summary summary = ranked_summary(results);
  std::vector<Standing>& rows = summary.rows;
  const auto pick = std::ranges::find(rows, &pick_of(results), &Standing::result);
  std::rotate(rows.begin(), pick, pick + 1);
  summary.title = shared_heading(results, inference_heading, "workload, platform, steps or guidance");
  summary.answer = inference_answer(rows, best_exact(results));
  summary.columns = inference_columns(rows);
  say(summary.remarks, inference_notes(results));
  say(summary.remarks, legend_sentences(rows));
  return summary;
}

}  // namespace bubblesim::output
