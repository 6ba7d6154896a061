#include "study/answer/remedies.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "planners/model/memory_bounds.hpp"
#include "sim/cost/parameters.hpp"
#include "sim/models/precision.hpp"
#include "study/answer/rerun.hpp"
#include "study/answer/training.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::answer {
namespace {

/// The savers that keep the arithmetic, as the bits of a set.
enum Saver : unsigned { host_activations = 1, host_optimizer = 2, early_step = 4, swapping = 8, all_savers = 15 };

/// No change, and then those that shrink what the workload has most of.
std::vector<Choices> arithmetic_changes(const Workload& workload) {
  if (trained_parameter_count(workload) >= parameter_count(workload) / 2)
    return {{}, {{"optimizer", "adam8"}}, {{"optimizer", "adafactor"}, {"precision", "pure-16"}}};
  std::vector<Choices> changes(1);
  const double now = workload.parameter_bytes.quantised;
  for (const auto& [name, format] : {std::pair{"fp8", WeightFormat::fp8}, {"nf4", WeightFormat::nf4}}) {
    if (now == 0 || models::quantised_bytes({.weights = format}) < now) changes.push_back({{"weights", name}});
  }
  return changes;
}

/// Tries savers on one plan that does not fit, at its degrees, batch and recomputation.
class Attempts {
 public:
  Attempts(const Result& miss, Resources& resources) : miss_(miss), resources_(resources) {}

  std::optional<Remedy> with(const Choices& arithmetic, unsigned savers) const {
    const Settings& own = miss_.request.training;
    const auto adds = [&](Saver saver) { return (savers & saver) != 0; };
    if ((adds(host_activations) && own.offload.activations) || (adds(host_optimizer) && own.offload.optimizer) ||
        (adds(early_step) && own.step_in_backward))
      return std::nullopt;
    Choices options = arithmetic;
    if (adds(host_activations) || adds(host_optimizer)) {
      std::vector<std::string> offloaded;
      if (adds(host_optimizer) || own.offload.optimizer) offloaded.emplace_back("optimizer");
      if (adds(host_activations) || own.offload.activations) offloaded.emplace_back("activations");
      options.emplace_back("offload", join(offloaded, ","));
    }
    if (adds(early_step)) options.emplace_back("step-in-backward", "on");
    if (adds(swapping) && !add_fewest_swapped_blocks(options)) return std::nullopt;
    std::optional<Result> result = if_it_fits(options);
    if (!result) return std::nullopt;
    const auto flag = [](const auto& option) {
      return "--" + option.first + (option.second == "on" ? "" : " " + option.second);
    };
    const double slowdown = result->metrics().seconds / miss_.metrics().seconds - 1;
    return Remedy{join(transformed(options, flag), " "), !arithmetic.empty(), slowdown, std::move(*result)};
  }

 private:
  bool add_fewest_swapped_blocks(Choices& options) const {
    std::string& count = options.emplace_back("swap-blocks", "").second;
    const auto fits = [&](int blocks) {
      count = std::to_string(blocks);
      return if_it_fits(options).has_value();
    };
    int too_few = cost::swap_buffers;
    int enough = block_count(*miss_.detail->workload);
    if (enough <= too_few || !fits(enough)) return false;
    while (too_few + 1 < enough) {
      const int middle = (too_few + enough) / 2;
      (fits(middle) ? enough : too_few) = middle;
    }
    count = std::to_string(enough);
    return true;
  }

  std::optional<Result> if_it_fits(const Choices& options) const {
    Request request = miss_.request;
    for (const auto& [name, value] : options) request.read(*find_option(training_groups(), name), value);
    try {
      const Outcome<Workload>& workload = resources_.workload(request, request.training.tp);
      if (!workload) return std::nullopt;
      const Job job{*workload, *miss_.detail->engine, request.training};
      if (model::job_least_excess(job) > 0) return std::nullopt;
      Outcome<Planned> planned = make_plan(strategy_of(request), job);
      if (!planned || model::plan_least_excess(planned->plan, job) > 0) return std::nullopt;
      Result result = training_result(request, std::move(*planned), job.workload, job.engine);
      result.rerun = rerun_command(request, job.settings);
      return result.ok() ? std::optional(std::move(result)) : std::nullopt;
    } catch (const InputError&) {
      return std::nullopt;  // A trace does not take every option.
    }
  }

  const Result& miss_;
  Resources& resources_;
};

double seconds_with(const Remedy& remedy) { return remedy.result.metrics().seconds; }

/// With as few savers as fit, each set of them on the miss that is then fastest.
std::vector<Remedy> with_fewest_savers(const std::vector<Attempts>& misses, const Choices& arithmetic) {
  std::vector<Remedy> remedies;
  for (int count = arithmetic.empty() ? 1 : 0; remedies.empty() && count < std::popcount(unsigned{all_savers});
       ++count) {
    for (unsigned savers = 0; savers <= all_savers; ++savers) {
      if (std::popcount(savers) != count) continue;
      std::optional<Remedy> best;
      for (const Attempts& attempts : misses) {
        std::optional<Remedy> remedy = attempts.with(arithmetic, savers);
        if (remedy && (!best || seconds_with(*remedy) < seconds_with(*best))) best = std::move(remedy);
      }
      if (best) remedies.push_back(std::move(*best));
    }
  }
  std::ranges::stable_sort(remedies, {}, seconds_with);
  return remedies;
}

}  // namespace

std::vector<Remedy> find_remedies(const std::vector<Result>& misses, Resources& resources) {
  // The closest; the closest without a pipeline; and the closest that shards nothing, and so can swap blocks.
  const auto is_data_parallel = [](const Result& miss) { return !strategy_of(miss.request).pipelined; };
  const auto is_unsharded = [](const Result& miss) { return miss.detail->plan->sharding == Sharding::none; };
  const std::set chosen{misses.begin(), std::ranges::find_if(misses, is_data_parallel),
                        std::ranges::find_if(misses, is_unsharded)};
  std::vector<Attempts> attempts;
  for (const auto miss : chosen) {
    if (miss != misses.end()) attempts.emplace_back(*miss, resources);
  }
  std::vector<Remedy> remedies;
  for (const Choices& arithmetic : arithmetic_changes(*misses.front().detail->workload)) {
    const auto is_given = [&](const auto& option) {
      return misses.front().request.given.text(option.first) == option.second;
    };
    Choices changes = arithmetic;
    std::erase_if(changes, is_given);
    if (changes.empty() != arithmetic.empty()) continue;
    for (Remedy& remedy : with_fewest_savers(attempts, changes)) {
      remedies.push_back(std::move(remedy));
      if (!changes.empty()) break;
    }
  }
  std::ranges::stable_sort(
      remedies, {}, [](const Remedy& remedy) { return std::pair(remedy.changes_arithmetic, seconds_with(remedy)); });
  return remedies;
}

}  // namespace bubblesim::answer
