#include <algorithm>

#include "planners/inference/draft.hpp"
#include "planners/inference/parts.hpp"
#include "planners/inference/recipes.hpp"

namespace bubblesim::inference::planning {

Outcome<PlannedInference> plan_asyncdiff(const InferenceJob& job) {
  const InferenceSettings& settings = job.settings;
  const int stride = settings.stride.value_or(1);
  const int warmup = settings.warmup.value_or(3);
  if (stride > 1 && settings.gpus < 3) return Infeasible{"stride 2 needs three GPUs per image: two parts and one more"};
  const Branches branches = all_branches(settings);
  const Split split = settings.split.value_or(Split::balanced);
  const auto parts = cut_model(
      job,
      {.gpus = settings.gpus - (stride - 1), .samples = 1.0 * batch_of(branches), .broadcast = true, .split = split});
  if (!parts) return parts.why();

  InferenceDraft draft(job, settings.gpus, settings.gpus);
  std::vector<std::optional<int>> latents(settings.gpus);
  std::vector<int> before(settings.gpus);  // The passes of the last step.
  int step = 0;
  // In the warm-up every GPU runs the whole model by itself, which leaves it the inputs of its part.
  for (; step < std::min(warmup, settings.steps); ++step) {
    for (int gpu = 0; gpu < settings.gpus; ++gpu) {
      before[gpu] = draft.whole_pass(step, {gpu}, branches, latents[gpu]);
      latents[gpu] = draft.update({gpu}, {before[gpu]});
    }
  }
  const std::vector<int> gpus = gpu_range(0, settings.gpus);
  for (; step < settings.steps; step += stride) {
    std::optional<int>& latent = latents[parts->front().gpu];
    std::vector<int> passes = draft.parts_at_once(step, *parts, branches, latent, before);
    // The spare GPU runs the last part again, for the round's second step.
    std::optional<int> spare;
    if (stride > 1 && step + 1 < settings.steps) {
      const int last = static_cast<int>(parts->size()) - 1;
      spare = draft.part_pass(step + 1, *parts, last, gpus.back(), branches, latent, before);
    }
    draft.broadcast(gpus, passes, payload_of(*parts));
    if (spare) draft.broadcast(gpus, {*spare});
    latent = draft.update(gpus, {passes.back()});
    if (spare) latent = draft.update(gpus, {*spare});
    before = std::move(passes);
  }

  PlannedInference planned = std::move(draft).finish(*parts);
  planned.settings.warmup = warmup;
  planned.settings.stride = stride;
  planned.settings.split = split;
  return planned;
}

}  // namespace bubblesim::inference::planning
