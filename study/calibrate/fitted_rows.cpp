#include "study/calibrate/fitted_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/core/units.hpp"
#include "study/request/warnings.hpp"

namespace bubblesim::calibrate {
namespace {

using validate::RunOutcome;

std::string commonest_stack(const std::vector<RunOutcome>& runs) {
  std::map<std::string, int> counts;
  for (const RunOutcome& run : runs) ++counts[run.stack()];
  std::string stack = std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
  if (counts.size() > 1)
    warn(fmt::format("the rows name {} stacks, and all are fitted as {}; --stack chooses another", counts.size(),
                     in_quotes(stack)));
  return stack;
}

/// Throws InputError if no constant could change the run's time, or if those of several GPU types would.
GpuProfile only_profile(const RunOutcome& run, const Request& request, Resources& resources) {
  const Place place = run.row.place("");
  if (request.plan) throw InputError(place, "a saved plan brings its own stack; give the flags that made it instead");
  const Platform platform = requested_platform(request);
  if (platform.types.size() > 1) throw InputError(place, "its platform has several types of GPU; time each type alone");
  if (run.layout->fits != platform::FittedTo::runs) return platform.types.front();
  resources.trim();
  const Outcome<Workload>& workload = resources.workload(request, request.degrees.tp.value_or(1));
  if (workload && has_measured_times(*workload))
    throw InputError(place, "its trace has measured times, which no stack changes; give the model's config instead");
  return platform.types.front();
}

/// A fit would put these errors into the kernels.
void warn_of_other_causes(const RunOutcome& run) {
  constexpr double link_bound = 0.25, large_error = 0.1;
  validate::warn_if_unfit(run);
  const double error = run.predicted.seconds.value_or(0) / run.seconds.value_or(1) - 1;
  if (run.predicted.exposed_share < link_bound || std::abs(error) < large_error) return;
  warn(
      fmt::format("{} waits for links for {} of its time, and no constant describes a link; check their rates or "
                  "import an NCCL log first (docs/platforms.md), and also time a run on one GPU",
                  in_quotes(run.row.text("id")), format_percent(run.predicted.exposed_share)));
}

}  // namespace

FittedRows fitted_rows(std::vector<RunOutcome> runs, const std::optional<std::string>& stack, const Place& place,
                       int jobs) {
  const Place file{runs.empty() ? "" : runs.front().row.file};
  std::erase_if(runs, [](const RunOutcome& run) { return !run.seconds; });
  if (std::ranges::all_of(runs, [](const RunOutcome& run) { return run.use == validate::Use::held_out; }))
    throw InputError(file, "no row has a measured time to fit to; give each run's seconds beside its arguments");
  FittedRows table{.kind = runs.front().layout->fits, .stack = stack ? *stack : commonest_stack(runs)};
  platform::load_stack(table.stack, place);
  const auto names_another = [&](const RunOutcome& run) { return run.stack() != table.stack; };
  if (std::ranges::any_of(runs, names_another)) validate::use_stack(runs, table.stack, place);
  validate::predict_runs(runs, jobs);

  Resources resources;
  for (RunOutcome& run : runs) {
    if (run.layout->fits != table.kind)
      throw InputError({run.row.file},
                       "whole runs, kernels and collectives have constants of their own; fit each kind alone");
    if (run.use == validate::Use::unstated && !run.row.text("use").empty())
      throw InputError(run.row.place("use"), "write fit or held-out, so that it is clear whether to fit to this row");
    if (!run.predicted.seconds || !run.request)
      throw InputError(fmt::format("no prediction for {}: {}", in_quotes(run.row.text("id")), run.predicted.error));
    GpuProfile profile = only_profile(run, *run.request, resources);
    warn_of_other_causes(run);
    std::string gpu = profile.measured_as.at(0);
    table.rows.push_back({std::move(run), std::move(gpu), std::move(profile)});
  }
  return table;
}

}  // namespace bubblesim::calibrate
