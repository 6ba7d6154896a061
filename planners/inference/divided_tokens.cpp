// The strategies in which every GPU runs the whole model, on its share of the tokens.

#include <fmt/core.h>

#include <algorithm>

#include "planners/inference/draft.hpp"
#include "planners/inference/recipes.hpp"
#include "sim/core/text.hpp"

namespace bubblesim::inference::planning {
namespace {

/// Each group runs its branches with context `exact` up to step `exact_steps`, and with stale context from there on.
/// All GPUs then gather the predictions, and each updates its own copy of the latent.
PlannedInference plan_divided(const InferenceJob& job, const std::vector<BranchGroup>& groups, Context exact,
                              int exact_steps, int ring = 1) {
  const std::vector<int> gpus = gpu_range(0, groups.back().gpus.back() + 1);
  const bool divided = groups.front().gpus.size() > 1;
  InferenceDraft draft(job, static_cast<int>(gpus.size()), static_cast<int>(groups.size()));
  std::optional<int> latent;
  for (int step = 0; step < job.settings.steps; ++step) {
    const Context context = step < exact_steps ? exact : Context::stale;
    std::vector<int> passes;
    passes.reserve(groups.size());
    for (const BranchGroup& group : groups) {
      passes.push_back(
          draft.whole_pass(step, group.gpus, group.branches, latent, divided ? context : Context::local, ring));
    }
    draft.broadcast(gpus, passes);
    latent = draft.update(gpus, passes);
  }
  PlannedInference planned = std::move(draft).finish();
  if (divided) note_assumed_attention(job.workload, planned);
  return planned;
}

/// A factor that is not given takes up the rest of the GPUs.
Outcome<cost::ContextSplit> split_among(int gpus, const InferenceSettings& settings) {
  const int ring = settings.ring.value_or(std::max(1, gpus / settings.ulysses.value_or(gpus)));
  const cost::ContextSplit split{.ulysses = settings.ulysses.value_or(gpus / ring), .ring = ring};
  if (split.gpus() == gpus) return split;
  if (settings.ulysses && settings.ring) {
    return Infeasible{fmt::format("--ulysses {} by --ring {} is {}, and each pass has {}; drop one of the two",
                                  split.ulysses, ring, counted(split.gpus(), "GPU"), gpus)};
  }
  return Infeasible{fmt::format("--{} {} does not divide the {} of each pass; choose a factor of it",
                                settings.ring ? "ring" : "ulysses", settings.ring.value_or(split.ulysses),
                                counted(gpus, "GPU"))};
}

}  // namespace

Outcome<PlannedInference> plan_single(const InferenceJob& job) {
  return plan_divided(job, {{all_branches(job.settings), {0}}}, Context::local, job.settings.steps);
}

Outcome<PlannedInference> plan_distrifusion(const InferenceJob& job) {
  const InferenceSettings& settings = job.settings;
  const bool cfg_split = settings.cfg_split.value_or(settings.guidance && settings.gpus % 2 == 0);
  const auto groups = branch_groups(settings, cfg_split);
  if (!groups) return groups.why();
  const int warmup = settings.warmup.value_or(5);
  PlannedInference planned = plan_divided(job, *groups, Context::gathered, warmup);
  planned.settings.cfg_split = cfg_split;
  planned.settings.warmup = warmup;
  planned.settings.patches = static_cast<int>(groups->front().gpus.size());
  if (cfg_split && settings.gpus == 2) {
    planned.notes.emplace_back("on two GPUs it is the CFG split alone; --cfg-split off divides the image instead");
  }
  return planned;
}

Outcome<PlannedInference> plan_ulysses(const InferenceJob& job) {
  if (const auto refusal = refuse_convolutional(job.workload)) return *refusal;
  const bool cfg_split = job.settings.cfg_split.value_or(false);
  const auto groups = branch_groups(job.settings, cfg_split);
  if (!groups) return groups.why();
  const Outcome<cost::ContextSplit> split = split_among(static_cast<int>(groups->front().gpus.size()), job.settings);
  if (!split) return split.why();
  if (const auto fault = cost::attention_split_fault(job.workload, *split)) return Infeasible{*fault};
  PlannedInference planned = plan_divided(job, *groups, Context::by_heads, job.settings.steps, split->ring);
  record_split(job.workload, *split, planned);
  planned.settings.cfg_split = cfg_split;
  return planned;
}

}  // namespace bubblesim::inference::planning
