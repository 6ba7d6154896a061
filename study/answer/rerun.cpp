#include "study/answer/rerun.hpp"

#include "planners/inference/strategies.hpp"
#include "planners/pipeline/draft.hpp"
#include "study/answer/training.hpp"
#include "study/request/command_text.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::answer {

Choices chosen_options(const Settings& settings, const Request& request) {
  Choices chosen{{"pp", std::to_string(settings.pp)}, {"dp", std::to_string(settings.dp)}};
  if (settings.tp > 1) chosen.emplace_back("tp", std::to_string(settings.tp));
  if (settings.cp > 1) chosen.emplace_back("cp", std::to_string(settings.cp));
  if (settings.ring > 1) chosen.emplace_back("ring", std::to_string(settings.ring));
  chosen.emplace_back("microbatch-size", std::to_string(settings.microbatch_size));
  if (settings.layout != Settings{}.layout) chosen.emplace_back("layout", name_of(layouts, settings.layout));
  if (settings.recompute) chosen.emplace_back("recompute", name_of(recompute_rules, *settings.recompute));
  const Strategy& strategy = strategy_of(request);
  const bool usual_sharding =
      !strategy.pipelined ||
      (settings.sharding == Sharding::none && !(strategy.chooses_sharding && pipeline::may_shard_unasked(settings)));
  if (settings.sharding && !usual_sharding && !request.has("sharding"))
    chosen.emplace_back("sharding", name_of(shardings, *settings.sharding));
  if (settings.skips && settings.skips != SkipRouting::relay && !request.has("skips"))
    chosen.emplace_back("skips", name_of(skip_routings, *settings.skips));
  if (settings.shard_group && !request.has("shard-group"))
    chosen.emplace_back("shard-group", std::to_string(*settings.shard_group));
  return chosen;
}

std::string rerun_command(const Request& request, const Settings& settings) {
  std::string command = "bubblesim run" + flags_text(request.given, input_groups());
  const auto add = [&](const std::string& name, const std::string& value) {
    command += " --" + name + ' ' + as_shell_word(value);
  };
  add("global-batch", std::to_string(request.degrees.global_batch.value_or(0)));
  add("strategy", request.variant.strategy);
  for (const auto& [name, value] : chosen_options(settings, request)) add(name, value);
  Options rest = request.given;
  for (const char* chosen : {"layout", "recompute"}) rest.erase(chosen);
  if (settings.cuts.empty()) rest.erase("cuts");
  if (!settings.sharding) rest.erase("sharding");
  return command + flags_text(rest, {strategy_options()});
}

std::string command_of(const Result& result) {
  if (result.rerun) return *result.rerun;
  Request alone = result.request;
  Options& given = alone.given;
  const auto drop = [&](std::initializer_list<const char*> options) {
    for (const char* option : options) given.erase(option);
  };
  drop({"strategy", "strategies"});
  const std::string& name = alone.variant.strategy;
  if (result.is_inference) {
    const auto& strategy = inference::planning::inference_strategy(name);
    if (!strategy.trades_heads) drop({"ulysses", "ring"});
    if (!strategy.shards_weights) drop({"shard-weights"});
    given.add("strategy", name);
    return "bubblesim infer" + flags_text(given, inference_groups());
  }
  // A user's own order goes by the name of the option that gave it.
  if (!given.has(name)) {
    drop({"plan", "schedule"});
    if (!strategy_of(alone).pipelined) drop({"cuts", "sharding"});
    // The degrees may have followed from the other strategies of a comparison.
    for (const auto degree : {&Degrees::pp, &Degrees::dp, &Degrees::microbatch_size, &Degrees::microbatches})
      alone.set(degree, alone.degrees.*degree);
    given.add("strategy", name);
  }
  return "bubblesim run" + flags_text(given, training_groups());
}

}  // namespace bubblesim::answer
