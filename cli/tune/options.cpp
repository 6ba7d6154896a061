#include "cli/tune/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "cli/inputs/platform_options.hpp"
#include "cli/inputs/strategy_options.hpp"
#include "cli/inputs/workload_options.hpp"
#include "cli/training/degrees.hpp"
#include "sim/core/limits.hpp"

namespace bubblesim {
namespace {

constexpr int usual_ranks = 5;

bool names_contenders(const Options& options) { return options.has("strategy") || options.has("strategies"); }

/// `run`'s options of these names, with the help that fits a search.
OptionGroup searched_degree_options() {
  OptionGroup group = degree_options();
  for (Option& option : group.options) {
    option.help = option.help.substr(0, option.help.find(" (default"));
    option.help += option.name == "global-batch" ? " (required)" : " (default: searched)";
  }
  return group;
}

OptionGroup searched_strategy_options() {
  OptionGroup group = strategy_options();
  for (Option& option : group.options) {
    if (option.name == "layout")
      option.help = "Neighbouring GPUs are replicas of a stage, or stages of a replica (default: searched)";
    if (option.name == "recompute") option.help = "Activations to compute again (default: searched)";
  }
  return group;
}

/// Checks what is fixed as `run` would, with the least that the search could choose for the rest.
void check_fixed_degrees(Options options, const Platform& platform) {
  const bool batch_is_settled = options.has("microbatch-size") && options.has("microbatches");
  if (!options.has("dp")) {
    const std::int64_t samples =
        std::int64_t{options.integer("microbatch-size", 1, limits::microbatch_size).value_or(1)} *
        options.integer("microbatches", 1, limits::microbatches).value_or(1);
    const std::int64_t dp =
        batch_is_settled ? std::clamp<std::int64_t>(tuning_batch(options) / samples, 1, limits::gpus) : 1;
    options.set("dp", std::to_string(dp),
                options.place(batch_is_settled    ? "global-batch"
                              : options.has("pp") ? "pp"
                                                  : "tp"));
  }
  training_settings(options, platform, false);
}

}  // namespace

OptionGroup search_options() {
  return {
      "Search",
      {{"top", "N",
        fmt::format("Prove the N best, one per strategy and degrees (default 1; with --strategies {})", usual_ranks)},
       {"auto-tries", "N",
        fmt::format("auto is slow, so unless named it plans only its N likeliest candidates (default {})",
                    SearchRequest{}.ration)},
       {"exhaustive", "", "Simulate the candidates that bounds would prune; the best plan is the same"}}};
}

SearchRequest search_request(const Options& options) {
  SearchRequest request{.exhaustive = options.enabled("exhaustive")};
  request.ration = options.integer("auto-tries", 0, 1'000'000).value_or(request.ration);
  // Proving a rank for every strategy at once takes several times as long as finding the winner.
  request.top = options.integer("top", 1, 100'000).value_or(names_contenders(options) ? usual_ranks : 1);
  request.runners_up = options.has("top") ? 0 : usual_ranks;
  return request;
}

std::vector<OptionGroup> tuning_option_groups() {
  return {workload_options(), platform_options(),        variant_options(names_in(strategies())),
          search_options(),   searched_degree_options(), searched_strategy_options()};
}

std::vector<Variant> tuning_variants(const Options& options) {
  std::vector<Strategy> table = strategies();
  std::stable_partition(table.begin(), table.end(), [](const Strategy& strategy) { return !strategy.pipelined; });
  // Plans are ranked by their time for one batch.
  OptionGroup degrees = degree_options();
  std::erase_if(degrees.options, [](const Option& option) { return option.name == "global-batch"; });
  return parse_variants(options, join(names_in(table), ","), names_in(strategies()),
                        {workload_options(), platform_options(), degrees, strategy_options()});
}

Contender contender_for(const Variant& variant, Resources& resources) {
  const Options& options = variant.options;
  Engine& engine = resources.engine(options);
  check_fixed_degrees(options, engine.platform());
  Contender contender{
      .strategy = &row_named(strategies(), variant.strategy, "strategy", {}),
      .engine = &engine,
      .workload = [&resources, options](int tp) -> const Outcome<Workload>& { return resources.workload(options, tp); },
      .settings = strategy_settings(options),
      .pp = options.integer("pp", 1, limits::gpus),
      .dp = options.integer("dp", 1, limits::gpus),
      .tp = options.integer("tp", 1, limits::gpus),
      .microbatch_size = options.integer("microbatch-size", 1, limits::microbatch_size),
      .microbatches = options.integer("microbatches", 1, limits::microbatches),
      .layout = options.choice("layout", layouts),
      .named = names_contenders(options)};
  contender.own_recompute = variant.strategy == "auto";
  contender.rationed = contender.own_recompute && !contender.named;
  // The bounds are far tighter once they know that a strategy shards nothing unless told to.
  const bool own_sharding = variant.strategy == "auto" || variant.strategy == "adapipe";
  if (!own_sharding && !contender.settings.sharding) contender.settings.sharding = Sharding::none;
  if (const Outcome<Workload>& workload = contender.workload(contender.tp.value_or(1)))
    check_cuts(contender.settings, *workload, options);
  return contender;
}

int tuning_batch(const Options& options) {
  const std::optional<int> batch = options.integer("global-batch", 1, std::numeric_limits<int>::max());
  if (!batch)
    throw InputError(
        "--global-batch is missing; give the samples per iteration, so that every plan does the same work");
  return *batch;
}

}  // namespace bubblesim
