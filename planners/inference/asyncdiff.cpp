#include <algorithm>

#include "planners/inference/draft.hpp"
#include "planners/inference/parts.hpp"
#include "planners/inference/recipes.hpp"

namespace bubblesim {

Outcome<PlannedInference> plan_asyncdiff(const InferenceJob& job) {
  const InferenceSettings& settings = job.settings;
  const int stride = settings.stride.value_or(1);
  const int warmup = settings.warmup.value_or(3);
  if (stride > 1 && settings.gpus < 3) return Infeasible{"stride 2 needs three GPUs per image: two parts and one more"};
  const Branches branches = all_branches(settings);
  const int part_count = settings.gpus - (stride - 1);
  const auto parts = cut_model(job, {.parts = part_count, .samples = 1.0 * batch_of(branches), .broadcast = true});
  if (!parts) return parts.why();

  InferenceDraft draft(job, settings.gpus, settings.gpus);
  std::vector<std::optional<int>> latents(settings.gpus);
  std::vector<int> before(settings.gpus);  // Each GPU's last pass.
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
    // The GPU after the last part runs that part again, for the round's second step.
    const int busy = part_count + std::min(stride, settings.steps - step) - 1;
    std::vector<int> passes;
    for (int gpu = 0; gpu < busy; ++gpu) {
      const int part = std::min(gpu, part_count - 1);
      std::vector<int> reads =
          step == warmup ? std::vector{before[gpu]} : std::vector(before.begin(), before.begin() + part);
      passes.push_back(draft.pass({.step = step + gpu - part,
                                   .gpus = {gpu},
                                   .reads = part == 0 ? reads_of(latents.front()) : std::move(reads),
                                   .layers = (*parts)[part],
                                   .stage = part,
                                   .branches = branches}));
    }
    draft.broadcast(gpus, passes);
    for (int gpu = part_count - 1; gpu < busy; ++gpu) latents.front() = draft.update(gpus, {passes[gpu]});
    before = std::move(passes);
  }

  PlannedInference planned = std::move(draft).finish(*parts);
  planned.settings.warmup = warmup;
  planned.settings.stride = stride;
  return planned;
}

}  // namespace bubblesim
