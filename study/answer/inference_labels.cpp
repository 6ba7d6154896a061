#include "study/answer/inference_labels.hpp"

#include <fmt/core.h>

#include <vector>

namespace bubblesim::answer {

std::string combination_label(const inference::planning::Combination& combination,
                              const inference::planning::InferenceSettings& asked) {
  const inference::planning::InferenceSettings& chosen = combination.settings;
  std::string label = combination.strategy;
  const auto add = [&](bool needed, const char* option, const auto& value) {
    if (needed) label += fmt::format(":{}={}", option, value);
  };
  add(chosen.gpus != asked.gpus, "gpus", chosen.gpus * chosen.images);
  add(chosen.cfg_split.value_or(false) && !asked.cfg_split.has_value(), "cfg-split", "on");
  add(chosen.ulysses.value_or(1) > 1 && !asked.ulysses, "ulysses", chosen.ulysses.value_or(1));
  add(chosen.ring.value_or(1) > 1 && !asked.ring, "ring", chosen.ring.value_or(1));
  add(chosen.patches != asked.patches, "patches", chosen.patches.value_or(1));
  const bool sharded = chosen.shard_weights.value_or(false);
  add(sharded != asked.shard_weights.value_or(false), "shard-weights", sharded ? "on" : "off");
  return label;
}

void refuse_options_not_taken(const Request& request) {
  using Row = inference::planning::InferenceStrategy;
  const Row& strategy = inference::planning::inference_strategy(request.variant.strategy);
  const auto refuse = [&](bool asked, bool Row::*takes, const char* option, const std::string& value) {
    if (!asked || strategy.*takes) return;
    std::vector<std::string> others;
    for (const Row& other : inference::planning::inference_strategies()) {
      if (other.*takes) others.push_back(other.name);
    }
    throw InputError(
        request.place(option),
        fmt::format("is not modelled for {}; drop it, or give it only to a strategy that takes it ({}), as in {}:{}={}",
                    strategy.name, join(others, ", "), others.back(), option, value));
  };
  const inference::planning::InferenceSettings& settings = request.inference;
  refuse(settings.ulysses.value_or(1) > 1, &Row::trades_heads, "ulysses", std::to_string(settings.ulysses.value_or(1)));
  refuse(settings.ring.value_or(1) > 1, &Row::trades_heads, "ring", std::to_string(settings.ring.value_or(1)));
  refuse(settings.shard_weights.value_or(false), &Row::shards_weights, "shard-weights", "on");
}

}  // namespace bubblesim::answer
