#include "study/result/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/core/units.hpp"
#include "study/result/assumptions.hpp"
#include "study/result/uncertainty.hpp"

namespace bubblesim::inline result {

Result simulated_result(Request request, Detail detail) {
  const auto& [graph, timeline, metrics] = detail.simulation;
  Result result{.request = std::move(request), .is_inference = !detail.plan, .status = Status::ok};
  result.bottleneck =
      metrics::find_bottleneck(graph, timeline, metrics, *detail.engine, detail.plan ? "iteration" : "latency");
  const Platform& platform = detail.platform();
  result.range = time_range(detail);
  result.outlay = outlay_of(result.request, detail, {metrics.seconds, result.range.low, result.range.high});
  result.tie_margin = tie_margin(*detail.workload);
  const Fit fit = tightest_fit(metrics, platform, detail.reserve);
  result.tight = is_tight(fit);
  if (!fit.fits()) {
    result.status = Status::out_of_memory;
    result.reason = fmt::format("{} needs {}, which is {} more than the {} usable of its {}",
                                platform.gpus[fit.gpu].host, format_memory(fit.peak_bytes), format_memory(fit.excess()),
                                format_memory(fit.usable_bytes), format_memory(platform.profile(fit.gpu).memory_bytes));
  }
  result.assumptions = assumptions_of(result.request, detail);
  result.detail = std::make_shared<Detail>(std::move(detail));
  return result;
}

std::vector<std::string> profiles_in_use(const Detail& detail) {
  std::set<std::string> names;
  for (const GpuUse& use : detail.simulation.metrics.gpus) names.insert(detail.platform().profile(use.gpu).name);
  return {names.begin(), names.end()};
}

std::vector<LinkUse> busiest_links(const Detail& detail, std::size_t most) {
  const std::vector<Link>& links = detail.engine->links();
  std::vector<LinkUse> uses = detail.simulation.metrics.links;
  std::ranges::stable_sort(uses, std::greater(), [&](const LinkUse& use) { return use.bytes / links[use.link].rate; });
  uses.resize(std::min(uses.size(), most));
  return uses;
}

std::string subject_text(const Detail& detail) {
  const Platform& platform = detail.platform();
  std::string text = fmt::format("{} on {} (GPU profile: {})", detail.workload->name, platform.name,
                                 join(profiles_in_use(detail), ", "));
  for (const LinkOverride& change : platform.link_overrides)
    text += fmt::format(", {} at {}", change.glob, format_rate(change.rate));
  return printable(text);
}

}  // namespace bubblesim::inline result
