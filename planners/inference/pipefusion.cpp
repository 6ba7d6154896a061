#include <fmt/core.h>

#include "planners/inference/draft.hpp"
#include "planners/inference/parts.hpp"
#include "planners/inference/recipes.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::inference::planning {
namespace {

/// As in xDiT, the GPUs of a stage are neighbours, and so are the stages of a branch.
struct PatchPipelines {
  std::vector<BranchGroup> groups;
  std::vector<ModelPart> parts;
  cost::ContextSplit split;  ///< Of each stage.

  std::vector<int> gpus(const BranchGroup& group, const ModelPart& part) const {
    return gpu_range(group.gpus[part.gpu], split.gpus());
  }
};

Context patch_context(Patch patch, cost::ContextSplit split) {
  if (split.gpus() == 1) return patch.count > 1 ? Context::stale : Context::local;
  return patch.count > 1 ? Context::stale_by_heads : Context::by_heads;
}

/// Sends a patch down one branch's pipeline, and returns the last stage's pass.
int pipeline_passes(InferenceDraft& draft, const PatchPipelines& pipelines, const BranchGroup& group, int step,
                    Patch patch, std::optional<int> latent) {
  std::vector<int> passes;
  passes.reserve(pipelines.parts.size());
  for (const ModelPart& part : pipelines.parts) {
    passes.push_back(draft.pass({.step = step,
                                 .gpus = pipelines.gpus(group, part),
                                 .reads = passes.empty() ? reads_of(latent) : passes,
                                 .patch = patch,
                                 .layers = part.layers,
                                 .stage = static_cast<int>(passes.size()),
                                 .branches = group.branches,
                                 .context = patch_context(patch, pipelines.split),
                                 .ring = pipelines.split.ring}));
  }
  return passes.back();
}

/// The last stage of each pipeline keeps the latent, and sends each new patch of it back to its first. If that stage
/// has several GPUs, each keeps its own tokens, and they join them only in the end.
PlannedInference plan_pipelines(const InferenceJob& job, const PatchPipelines& pipelines, int patches, int warmup) {
  const std::vector<BranchGroup>& groups = pipelines.groups;
  const bool divided = pipelines.split.gpus() > 1;
  std::vector<int> last_gpus;
  last_gpus.reserve(groups.size());
  for (const BranchGroup& group : groups) last_gpus.push_back(group.gpus.back());
  InferenceDraft draft(job, job.settings.gpus, job.settings.gpus / pipelines.split.gpus() * patches);
  std::vector<std::vector<std::optional<int>>> latents(groups.size(), std::vector<std::optional<int>>(patches));
  std::vector<int> finished;  // The last step's updates in the last pipeline, which decodes.
  for (int step = 0; step < job.settings.steps; ++step) {
    const int count = step < warmup ? 1 : patches;
    finished.assign(count, 0);
    for (int index = 0; index < count; ++index) {
      std::vector<int> predictions;
      for (std::size_t g = 0; g < groups.size(); ++g)
        predictions.push_back(pipeline_passes(draft, pipelines, groups[g], step, {index, count}, latents[g][index]));
      if (!divided) draft.broadcast(last_gpus, predictions);
      for (std::size_t g = 0; g < groups.size(); ++g) {
        const int updated =
            draft.update(pipelines.gpus(groups[g], pipelines.parts.back()), predictions, {index, count}, divided);
        latents[g][index] = finished[index] = updated;
        if (count == 1) latents[g].assign(patches, updated);
      }
    }
  }
  draft.broadcast(pipelines.gpus(groups.back(), pipelines.parts.back()), finished);
  return std::move(draft).finish(pipelines.parts);
}

}  // namespace

Outcome<PlannedInference> plan_pipefusion(const InferenceJob& job) {
  const InferenceSettings& settings = job.settings;
  if (const auto refusal = refuse_convolutional(job.workload)) return *refusal;
  const bool cfg_split = settings.cfg_split.value_or(false);
  const auto groups = branch_groups(settings, cfg_split);
  if (!groups) return groups.why();
  const int gpus = static_cast<int>(groups->front().gpus.size());
  const cost::ContextSplit split{.ulysses = settings.ulysses.value_or(1), .ring = settings.ring.value_or(1)};
  if (gpus % split.gpus() != 0) {
    return Infeasible{
        fmt::format("stages of --ulysses {} by --ring {} do not divide the {} of each pass; choose factors of it",
                    split.ulysses, split.ring, counted(gpus, "GPU"))};
  }
  if (const auto fault = cost::attention_split_fault(job.workload, split)) return Infeasible{*fault};
  const int stages = gpus / split.gpus();
  const int patches = settings.patches.value_or(stages);
  const int warmup = settings.warmup.value_or(1);
  const double samples = 1.0 * batch_of(groups->front().branches) / patches / split.gpus();
  const auto parts = cut_model(job, {.gpus = stages, .samples = samples, .width = split.gpus()});
  if (!parts) return parts.why();

  PlannedInference planned = plan_pipelines(job, {*groups, *parts, split}, patches, warmup);
  planned.settings.cfg_split = cfg_split;
  planned.settings.warmup = warmup;
  planned.settings.patches = patches;
  if (patches > 1 || split.gpus() > 1) note_assumed_attention(job.workload, planned);
  record_split(job.workload, split, planned);
  return planned;
}

}  // namespace bubblesim::inference::planning
