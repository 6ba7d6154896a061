#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "planners/inference/settings.hpp"
#include "planners/inference/switch.hpp"
#include "sim/inference/plan.hpp"
#include "sim/simulate.hpp"

namespace bubblesim::inference::planning {

/// A question for an inference strategy. The platform has `settings.gpus` × `settings.images` GPUs or more, and the
/// workload is the whole model.
struct InferenceJob {
  const Workload& workload;
  Engine& engine;
  InferenceSettings settings;
};

/// A piece of a cut model.
struct ModelPart {
  LayerRange layers;
  int gpu = 0;  ///< Position among the GPUs that share the model; of several, the first.
};

struct PlannedInference {
  InferencePlan plan;
  /// What the strategy used, with its own choices filled in. What does not concern it is empty, as is the curve.
  InferenceSettings settings;
  std::vector<ModelPart> parts;  ///< In the model's order; one if it is not cut.
  std::optional<SwitchPoints> switch_points;
  std::vector<std::string> notes;  ///< Assumptions that the user should know of.
};

struct InferenceStrategy {
  std::string name;
  std::string summary;  ///< One line, for the help.
  std::function<Outcome<PlannedInference>(const InferenceJob&)> recipe;
  bool trades_heads = false;    ///< It takes `ulysses` and `ring`.
  bool shards_weights = false;  ///< It takes `shard_weights`, since every GPU runs the whole model in every step.
};

/// The one table of named inference strategies. The first is the baseline of speed-ups.
const std::vector<InferenceStrategy>& inference_strategies();

/// Throws InputError if there is none of that name.
const InferenceStrategy& inference_strategy(const std::string& name);

/// The strategy's plan, which passes `check_inference_plan` but may not fit in memory; or why the strategy does not
/// suit the model or the settings. Throws InputError if the plan would be over the limit on tasks.
Outcome<PlannedInference> plan_inference(const InferenceStrategy& strategy, const InferenceJob& job);

struct InferenceRun {
  PlannedInference planned;
  Simulation simulation;  ///< `metrics.seconds` is the latency.
};

/// Plans, lowers and simulates the strategy of that name:
///
///     simulate_inference("asyncdiff", {workload, engine, {.gpus = 4, .warmup = 3, .stride = 2}})
Outcome<InferenceRun> simulate_inference(const std::string& strategy, const InferenceJob& job);

}  // namespace bubblesim::inference::planning
