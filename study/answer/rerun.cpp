#include "study/answer/rerun.hpp"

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
  std::string command = "bubblesim run";
  const auto add = [&](const std::string& name, const std::string& value) {
    command += " --" + name + ' ' + as_shell_word(value);
  };
  const auto add_given = [&](const std::vector<OptionGroup>& groups) {
    for (const Option& option : options_in(groups)) {
      const bool unused =
          (option.name == "cuts" && settings.cuts.empty()) || (option.name == "sharding" && !settings.sharding);
      if (unused || option.name == "layout" || option.name == "recompute") continue;
      if (option.value.empty()) {
        command += request.given.enabled(option.name) ? " --" + option.name : "";
      } else {
        for (const std::string& text : request.given.texts(option.name)) add(option.name, text);
      }
    }
  };
  add_given(input_groups());
  add("global-batch", std::to_string(request.degrees.global_batch.value_or(0)));
  add("strategy", request.variant.strategy);
  for (const auto& [name, value] : chosen_options(settings, request)) add(name, value);
  add_given({strategy_options()});
  return command;
}

}  // namespace bubblesim::answer
