#include "planners/inference/strategies.hpp"

#include "planners/inference/recipes.hpp"
#include "sim/cost/unmodelled.hpp"
#include "sim/inference/check.hpp"
#include "sim/inference/lower.hpp"

namespace bubblesim::inference::planning {

const std::vector<InferenceStrategy>& inference_strategies() {
  static const std::vector<InferenceStrategy> table{
      {"single", "one GPU; the two passes of guidance are one batch", plan_single},
      {"cfg", "each pass of guidance on a GPU of its own; exact", plan_cfg, /*trades_heads=*/false,
       /*shards_weights=*/true},
      {"hybrid-cfg", "cfg, but for a few steps one pass is cut across the GPUs", plan_hybrid_cfg},
      {"asyncdiff", "a part of the model per GPU, fed from the step before", plan_asyncdiff},
      {"distrifusion", "a patch of the image per GPU, seeing the others a step late", plan_distrifusion,
       /*trades_heads=*/false, /*shards_weights=*/true},
      {"pipefusion", "patches flow through a pipeline of a transformer's blocks", plan_pipefusion,
       /*trades_heads=*/true},
      {"ulysses", "a transformer's tokens divided, and its heads during attention; exact", plan_ulysses,
       /*trades_heads=*/true, /*shards_weights=*/true},
  };
  return table;
}

const InferenceStrategy& inference_strategy(const std::string& name) {
  return row_named(inference_strategies(), name, "strategy", {});
}

Outcome<PlannedInference> plan_inference(const InferenceStrategy& strategy, const InferenceJob& job) {
  if (job.workload.family == Family::language_model) {
    return Infeasible{"a language model has no denoising steps; choose a diffusion model"};
  }
  if (const auto fault = cost::arithmetic_fault(job.workload, job.engine.platform())) return Infeasible{*fault};
  Outcome<PlannedInference> planned = strategy.recipe(job);
  if (!planned) return planned;
  if (strategy.shards_weights)
    planned->settings.shard_weights = planned->plan.shard_weights = job.settings.shard_weights.value_or(false);
  if (const auto fault = check_inference_plan(planned->plan, job.workload, job.engine.platform())) {
    broken_invariant(fault->c_str());
  }
  return planned;
}

Outcome<InferenceRun> simulate_inference(const std::string& strategy, const InferenceJob& job) {
  Outcome<PlannedInference> planned = plan_inference(inference_strategy(strategy), job);
  if (!planned) return planned.why();
  Simulation simulation = simulate(lower_inference_plan(planned->plan, job.workload, job.engine), job.engine);
  return InferenceRun{std::move(*planned), std::move(simulation)};
}

}  // namespace bubblesim::inference::planning
