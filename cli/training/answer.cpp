#include "cli/training/answer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/inputs/platform_options.hpp"
#include "cli/inputs/strategy_options.hpp"
#include "cli/inputs/variants.hpp"
#include "cli/inputs/workload_options.hpp"
#include "cli/training/degrees.hpp"
#include "cli/training/own_order.hpp"
#include "cli/training/training_result.hpp"

namespace bubblesim {
namespace {

const std::vector<OptionGroup>& overridable_groups() {
  static const std::vector<OptionGroup> groups{workload_options(), platform_options(), degree_options(),
                                               strategy_options()};
  return groups;
}

const Strategy& strategy_of(const Variant& variant) {
  return row_named(strategies(), variant.strategy, "strategy", {});
}

Result answer_variant(const Variant& variant, Resources& resources, bool pipelined) {
  Engine& engine = resources.engine(variant.options);
  const Settings settings = training_settings(variant.options, engine.platform(), pipelined);
  const ResultName name{variant.strategy, variant.label, given_inputs(variant.options)};
  const Outcome<Workload>& workload = resources.workload(variant.options, settings.tp);
  if (!workload) return infeasible_result(name, settings, workload.why());
  const Strategy& strategy = strategy_of(variant);
  if (strategy.pipelined) check_cuts(settings, *workload, variant.options);
  Outcome<Planned> planned = make_plan(strategy, {*workload, engine, settings});
  if (!planned) return infeasible_result(name, settings, planned.why());
  // Beside pipelines, a plain --sharding is meant for them.
  const Place sharding = variant.options.place("sharding");
  if (settings.sharding.value_or(planned->plan.sharding) != planned->plan.sharding &&
      (!pipelined || is_override(sharding))) {
    throw InputError(sharding, fmt::format("contradicts {}, which has its own; leave it out", strategy.name));
  }
  return training_result(name, std::move(*planned), *workload, engine);
}

}  // namespace

std::vector<OptionGroup> training_option_groups() {
  std::vector<OptionGroup> groups = overridable_groups();
  groups.insert(groups.begin() + 2, variant_options(names_in(strategies())));
  groups.push_back(own_order_options());
  return groups;
}

std::vector<Result> answer_training(const Options& options, Resources& resources, const std::string& fallback) {
  // Strategies beside a user's own order do the same work on the same GPUs.
  Options shared = options;
  std::vector<Result> results;
  if (std::optional<Result> own = answer_own_order(shared, resources)) results.push_back(*std::move(own));

  const std::vector<Variant> variants = parse_variants(shared, fallback, names_in(strategies()), overridable_groups());
  const bool pipelined =
      std::any_of(variants.begin(), variants.end(), [](const Variant& v) { return strategy_of(v).pipelined; });
  for (const Variant& variant : variants) results.push_back(answer_variant(variant, resources, pipelined));
  return results;
}

}  // namespace bubblesim
