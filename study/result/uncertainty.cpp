#include "study/result/uncertainty.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/core/text.hpp"
#include "study/result/doubtful_links.hpp"
#include "study/result/known_errors.hpp"

namespace bubblesim::inline result {
namespace {

/// Real runs are more often slower than their profiled layers than faster. These hold four of five of the errors in
/// results/slow-link.
constexpr TimeRange around_measured_times{0.95, 1.22};

/// Estimates of the factor by which a link's real rate may be off its default.
constexpr double off_inside_a_node = 4;
constexpr double off_between_nodes = 2;

struct Doubt {
  double error = 0;  ///< As in KnownErrors.
  std::string caveat;
};

std::optional<double> error_of_kind(const std::string& stack, const std::string& kind) {
  const auto kinds = known_errors().stacks.find(stack);
  if (kinds == known_errors().stacks.end() || !kinds->second.contains(kind)) return std::nullopt;
  return kinds->second.at(kind);
}

Doubt doubt_before_calibration(const GpuProfile& gpu, const std::string& kind) {
  const KnownErrors& known = known_errors();
  const Evidence& evidence = gpu.evidence;
  const std::optional<double> similar = error_of_kind(evidence.stack, kind);
  if (similar && std::ranges::count(evidence.fitted_kinds, kind) > 0) return {*similar};

  // Runs of another kind show the GPU's kernels at work, as single kernels do.
  const bool known_gpu = evidence.kernels || !evidence.fitted_kinds.empty();
  return {std::hypot(similar.value_or(known.unseen_source), known_gpu ? known.kernels : known.unseen_source),
          fmt::format("The range is wider because {} not fitted to any {} run on the GPU profile {}; to narrow it, "
                      "time a step and give it to 'bubblesim calibrate'.",
                      evidence.stack.empty() ? "the constants were" : "the stack " + evidence.stack + " was",
                      kind == "lora" ? "LoRA" : kind, in_quotes(gpu.name.substr(0, gpu.name.find('+'))))};
}

Doubt doubt_on(const GpuProfile& gpu, const std::string& kind) {
  Doubt doubt = doubt_before_calibration(gpu, kind);
  if (std::ranges::count(gpu.evidence.timed_kinds, kind) > 0)
    doubt = {std::min(doubt.error, known_errors().calibrated)};
  if (gpu.evidence.misfit > doubt.error / 2)
    doubt.caveat = "The range is wider because the calibration left much unexplained; time more runs, or check those.";
  doubt.error = std::hypot(doubt.error, gpu.evidence.misfit);
  return doubt;
}

Doubt largest_doubt(const Detail& detail) {
  const Platform& platform = detail.platform();
  std::vector<bool> used(platform.types.size());
  for (const GpuUse& use : detail.simulation.metrics.gpus) used[platform.gpus[use.gpu].type] = true;
  const std::string kind = kind_of_job(detail);
  Doubt largest;
  for (std::size_t type = 0; type < used.size(); ++type) {
    if (Doubt doubt = doubt_on(platform.types[type], kind); used[type] && doubt.error > largest.error)
      largest = std::move(doubt);
  }
  return largest;
}

/// The time over the simulated one, if `links` were `factor` times faster or slower. Only their exposed time can
/// shrink, but once they are slow enough all of their time counts.
TimeRange with_other_rates(const Detail& detail, const std::set<int>& links, double factor) {
  const Metrics& metrics = detail.simulation.metrics;
  double busy = 0;
  for (const LinkUse& use : metrics.links) {
    if (links.contains(use.link)) busy = std::max(busy, use.bytes / detail.engine->links()[use.link].rate);
  }
  const double exposed = std::clamp(metrics.exposed_seconds, 0.0, 2 * busy) / metrics.seconds;
  return {1 - exposed * (1 - 1 / factor), std::max(1 + exposed * (factor - 1), factor * busy / metrics.seconds)};
}

}  // namespace

std::string kind_of_job(const Detail& detail) {
  if (!detail.plan) return "inference";
  const Workload& workload = *detail.workload;
  return trained_parameter_count(workload) < 0.25 * parameter_count(workload) ? "lora" : "training";
}

TimeRange time_range(const Detail& detail) {
  const double seconds = detail.simulation.metrics.seconds;
  if (seconds == 0) return {};
  // As logarithms. The doubts are independent, so they add as squares.
  double below = -std::log(around_measured_times.low), above = std::log(around_measured_times.high);
  if (!has_measured_times(*detail.workload)) below = above = largest_doubt(detail).error;
  const auto widen = [&](const std::set<int>& links, double factor) {
    const TimeRange ratio = with_other_rates(detail, links, factor);
    below = std::hypot(below, std::log(ratio.low));
    above = std::hypot(above, std::log(ratio.high));
  };
  if (const DoubtfulLinks doubtful = doubtful_links(detail); doubtful.inside_a_node)
    widen(doubtful.links, off_inside_a_node);
  widen(assumed_nics(detail), off_between_nodes);
  return {seconds * std::exp(-below), seconds * std::exp(above)};
}

std::string range_caveat(const Detail& detail) {
  return has_measured_times(*detail.workload) ? "" : largest_doubt(detail).caveat;
}

double tie_margin(const Workload& workload) {
  return has_measured_times(workload) ? least_tie_margin : std::max(least_tie_margin, known_errors().comparison);
}

bool is_tight(const Fit& fit) { return std::abs(fit.excess()) < known_errors().memory * fit.usable_bytes; }

}  // namespace bubblesim::inline result
