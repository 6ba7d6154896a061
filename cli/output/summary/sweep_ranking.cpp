#include "cli/output/summary/sweep_ranking.hpp"

#include <algorithm>

#include "study/request/command_text.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::output {
namespace {

std::vector<std::string> image_notes(const sweep::StoredResult& result) {
  if (!result.latency_seconds) return {};
  std::vector<std::string> notes = result.notes;
  notes.insert(notes.begin(), "an image has " + denoising_text(result.steps, result.guidance));
  return notes;
}

Standing stored_standing(const sweep::StoredResult& result, const sweep::Study& study) {
  const bool is_inference = study.question == sweep::Question::infer;
  const std::optional<double> seconds = is_inference ? result.latency_seconds : result.iteration_seconds;
  const double rate = result.samples_per_second.value_or(0);
  const bool has_range = result.range.size() == 2;
  return {.shape = result.shape,
          .status = result.status,
          .simulated = seconds.has_value() || rate > 0,
          .is_inference = is_inference,
          .tight = result.tight,
          .seconds = {seconds.value_or(0), has_range ? result.range[0] : 0, has_range ? result.range[1] : 0},
          .samples_per_second = rate,
          .peak_memory_bytes = result.peak_memory_bytes.value_or(0),
          .outlay = result.outlay,
          .faster_network = result.faster_network,
          .approximate_steps = result.approximate_steps,
          .approximate_spans = result.approximate_spans,
          .runs_in = result.runs_in,
          .merit = sweep::stored_merit(result, study.objective),
          .why = result.status == Status::ok ? result.bottleneck : result.reason,
          .command = result.rerun,
          .strategy = result.searched ? result.strategy : result.label,
          .cluster = result.platform,
          .point = result.point,
          .notes = image_notes(result)};
}

/// Empty for a search, and if the sweep's folder does not have the options.
std::string point_command(const sweep::Study& study, int point) {
  const Options options = sweep::point_options(study, point);
  const bool searches = study.question == sweep::Question::tune || options.text("strategy") == sweep::tuned_strategy;
  if (searches || (!options.has("workload") && !options.has("plan"))) return "";
  return study.question == sweep::Question::infer ? "bubblesim infer" + flags_text(options, inference_groups())
                                                  : "bubblesim run" + flags_text(options, training_groups());
}

bool changes_job(const sweep::Axis& axis) {
  const auto is_input = [](const std::string& option) { return find_option(input_groups(), option) != nullptr; };
  return is_input(axis.name) || std::ranges::any_of(axis.values, [&](const sweep::Axis::Value& value) {
           return std::ranges::any_of(value.options, is_input, &Given::name);
         });
}

}  // namespace

SweepRanking::SweepRanking(const sweep::Manifest& sweep)
    : study_{sweep.name, "", sweep.question, sweep.fixed, sweep.axes, sweep.points, sweep.objective},
      changes_job_(transformed(sweep.axes, changes_job)) {}

void SweepRanking::count(const sweep::StoredResult& result) {
  ++counts_.try_emplace(result.status, StatusCount{0, result.point, result.reason}).first->second.rows;
  assumptions_.add(result.assumptions);
}

/// An axis that a strategy does not read gives the same run at each of its values.
bool SweepRanking::merge_with_same_run(const Standing& row) {
  for (Standing& kept : kept_) {
    if (!row.simulated || kept.seconds.value != row.seconds.value || kept.peak_memory_bytes != row.peak_memory_bytes ||
        kept.strategy != row.strategy || plan_text(kept.shape) != plan_text(row.shape))
      continue;
    std::vector<std::string> values = kept.values;
    bool same_job = true;
    for (std::size_t axis = 0; axis < values.size(); ++axis) {
      if (std::ranges::count(split(values[axis], "|"), row.values[axis]) > 0 || values[axis] == row.values[axis])
        continue;
      same_job = same_job && !changes_job_[axis];
      values[axis] += " | " + row.values[axis];
    }
    if (!same_job) continue;
    kept.values = std::move(values);
    return true;
  }
  return false;
}

void SweepRanking::add(const sweep::StoredResult& result, std::vector<std::string> values) {
  Standing row = stored_standing(result, study_);
  row.values = std::move(values);
  if (merge_with_same_run(row)) return;
  const auto place =
      std::find_if(kept_.begin(), kept_.end(), [&](const Standing& kept) { return row.merit < kept.merit; });
  kept_.insert(place, std::move(row));
  dropped_rows_ = dropped_rows_ || kept_.size() > most_kept;
  kept_.resize(std::min(kept_.size(), most_kept));
}

std::vector<Standing> SweepRanking::rows() const {
  const std::vector<Merit> merits = transformed(kept_, &Standing::merit);
  const std::vector<Rank> ranks = ranks_of(merits);
  std::vector<Standing> rows = kept_;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row].rank = ranks[row];
    if (rows[row].command.empty()) rows[row].command = point_command(study_, rows[row].point);
  }
  const auto pick = rows.begin() + static_cast<std::ptrdiff_t>(pick_among(merits));
  std::rotate(rows.begin(), pick, pick + 1);
  return rows;
}

}  // namespace bubblesim::output
