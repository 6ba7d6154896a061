#include "planners/inference/draft.hpp"
#include "planners/inference/parts.hpp"
#include "planners/inference/recipes.hpp"

namespace bubblesim::inference::planning {
namespace {

/// Sends a patch down one branch's pipeline, and returns the last stage's pass.
int pipeline_passes(InferenceDraft& draft, const BranchGroup& group, const std::vector<ModelPart>& parts, int step,
                    Patch patch, std::optional<int> latent) {
  std::vector<int> passes;
  passes.reserve(parts.size());
  for (int stage = 0; stage < std::ssize(parts); ++stage) {
    passes.push_back(draft.pass({.step = step,
                                 .gpus = {group.gpus[stage]},
                                 .reads = stage == 0 ? reads_of(latent) : passes,
                                 .patch = patch,
                                 .layers = parts[stage].layers,
                                 .stage = stage,
                                 .branches = group.branches,
                                 .context = patch.count > 1 ? Context::stale : Context::local}));
  }
  return passes.back();
}

}  // namespace

Outcome<PlannedInference> plan_pipefusion(const InferenceJob& job) {
  const InferenceSettings& settings = job.settings;
  if (const auto refusal = refuse_convolutional(job.workload)) return *refusal;
  const bool cfg_split = settings.cfg_split.value_or(false);
  const auto groups = branch_groups(settings, cfg_split);
  if (!groups) return groups.why();
  const int stages = static_cast<int>(groups->front().gpus.size());
  const int patches = settings.patches.value_or(stages);
  const int warmup = settings.warmup.value_or(1);
  const auto parts = cut_model(job, {.gpus = stages, .samples = 1.0 * batch_of(groups->front().branches) / patches});
  if (!parts) return parts.why();

  // The last stage of each pipeline keeps the latent, and sends each new patch of it back to its first.
  std::vector<int> last_gpus;
  for (const BranchGroup& group : *groups) last_gpus.push_back(group.gpus.back());
  InferenceDraft draft(job, settings.gpus, settings.gpus * patches);
  std::vector<std::vector<std::optional<int>>> latents(groups->size(), std::vector<std::optional<int>>(patches));
  for (int step = 0; step < settings.steps; ++step) {
    const int count = step < warmup ? 1 : patches;
    for (int index = 0; index < count; ++index) {
      std::vector<int> predictions;
      for (std::size_t g = 0; g < groups->size(); ++g) {
        predictions.push_back(pipeline_passes(draft, (*groups)[g], *parts, step, {index, count}, latents[g][index]));
      }
      draft.broadcast(last_gpus, predictions);
      for (std::size_t g = 0; g < groups->size(); ++g) {
        const int updated = draft.update({last_gpus[g]}, predictions, {index, count});
        latents[g][index] = updated;
        if (count == 1) latents[g].assign(patches, updated);
      }
    }
  }

  PlannedInference planned = std::move(draft).finish(*parts);
  planned.settings.cfg_split = cfg_split;
  planned.settings.warmup = warmup;
  planned.settings.patches = patches;
  if (patches > 1) note_assumed_attention(job.workload, planned);
  return planned;
}

}  // namespace bubblesim::inference::planning
