#include "planners/inference/draft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/core/limits.hpp"
#include "sim/core/text.hpp"
#include "sim/cost/context.hpp"
#include "sim/inference/encoders.hpp"

namespace bubblesim::inference::planning {

InferenceDraft::InferenceDraft(const InferenceJob& job, int gpus, int passes_per_step)
    : job_(job),
      plan_{
          .gpus = gpus, .images = job.settings.images, .steps = job.settings.steps, .guidance = job.settings.guidance} {
  // A pass and what follows from it take the memory of some 16 tasks, and it may read or feed a pass on every GPU.
  const std::int64_t most_passes = limits::tasks / (16 + gpus);
  if (const std::int64_t passes = std::int64_t{passes_per_step} * plan_.steps * plan_.images; passes > most_passes) {
    throw InputError(
        fmt::format("the run has {} passes, over the limit of {} on {} per image; use fewer steps, patches or GPUs",
                    passes, most_passes, counted(gpus, "GPU")));
  }
  add_encoders({.kind = Operation::Kind::encode, .gpus = gpu_range(0, gpus), .seconds = job.settings.encode_seconds});
}

void InferenceDraft::add_encoders(Operation operation) {
  if (operation.seconds ? *operation.seconds > 0 : runs_encoders(job_.workload, operation.kind))
    add(std::move(operation));
}

int InferenceDraft::add(Operation operation) {
  plan_.operations.push_back(std::move(operation));
  return static_cast<int>(plan_.operations.size()) - 1;
}

int InferenceDraft::pass(Operation pass) {
  pass.kind = Operation::Kind::pass;
  return add(std::move(pass));
}

int InferenceDraft::whole_pass(int step, std::vector<int> gpus, Branches branches, std::optional<int> latent,
                               Context context, int ring) {
  return pass({.step = step,
               .gpus = std::move(gpus),
               .reads = reads_of(latent),
               .layers = {0, job_.workload.layer_count() - 1},
               .branches = branches,
               .context = context,
               .ring = ring});
}

bool InferenceDraft::is_whole_pass(int operation) const {
  return plan_.operations[operation].layers == LayerRange{0, job_.workload.layer_count() - 1};
}

int InferenceDraft::part_pass(int step, const std::vector<ModelPart>& parts, int index, int gpu, Branches branches,
                              std::optional<int> latent, const std::vector<int>& before) {
  std::vector<int> reads = reads_of(latent);
  if (index > 0 && is_whole_pass(before.front())) {
    reads = {before[gpu < std::ssize(before) ? gpu : 0]};
  } else if (index > 0) {
    reads.assign(before.begin(), before.begin() + index);
  }
  return pass({.step = step,
               .gpus = {gpu},
               .reads = std::move(reads),
               .layers = parts[index].layers,
               .stage = index,
               .branches = branches});
}

std::vector<int> InferenceDraft::parts_at_once(int step, const std::vector<ModelPart>& parts, Branches branches,
                                               std::optional<int> latent, const std::vector<int>& before) {
  std::vector<int> passes;
  for (int index = 0; index < std::ssize(parts); ++index) {
    std::vector<int> sources = before;
    for (int earlier = 0; earlier < index && !is_whole_pass(before.front()); ++earlier) {
      if (parts[earlier].gpu == parts[index].gpu) sources[earlier] = passes[earlier];
    }
    passes.push_back(part_pass(step, parts, index, parts[index].gpu, branches, latent, sources));
  }
  return passes;
}

int InferenceDraft::update(std::vector<int> gpus, std::vector<int> predictions, Patch patch, bool divided) {
  last_updater_ = gpus.front();
  const int step = plan_.operations[predictions.front()].step;
  return add({.kind = Operation::Kind::update,
              .step = step,
              .gpus = std::move(gpus),
              .reads = std::move(predictions),
              .patch = patch,
              .divided = divided});
}

void InferenceDraft::broadcast(std::vector<int> gpus, std::vector<int> sources, Payload payload) {
  if (gpus.size() == 1) return;
  const int step = plan_.operations[sources.front()].step;
  add({.kind = Operation::Kind::broadcast,
       .step = step,
       .gpus = std::move(gpus),
       .reads = std::move(sources),
       .payload = payload});
}

PlannedInference InferenceDraft::finish(std::vector<ModelPart> parts) && {
  const InferenceSettings& asked = job_.settings;
  add_encoders({.kind = Operation::Kind::decode,
                .step = asked.steps - 1,
                .gpus = {last_updater_},
                .seconds = asked.decode_seconds});
  InferenceSettings used{.gpus = plan_.gpus,
                         .images = asked.images,
                         .steps = asked.steps,
                         .guidance = asked.guidance,
                         .encode_seconds = asked.encode_seconds,
                         .decode_seconds = asked.decode_seconds};
  if (parts.empty()) parts = {{.layers = {0, job_.workload.layer_count() - 1}}};
  for (std::size_t part = 1; part < parts.size(); ++part) used.cuts.push_back(parts[part].layers.first);
  return {.plan = std::move(plan_), .settings = std::move(used), .parts = std::move(parts)};
}

std::vector<int> gpu_range(int first, int count) {
  std::vector<int> gpus(count);
  std::iota(gpus.begin(), gpus.end(), first);
  return gpus;
}

std::vector<int> reads_of(std::optional<int> latent) { return latent ? std::vector{*latent} : std::vector<int>{}; }

Branches all_branches(const InferenceSettings& settings) {
  return settings.guidance ? Branches::both : Branches::conditional;
}

Outcome<std::vector<BranchGroup>> branch_groups(const InferenceSettings& settings, bool cfg_split) {
  if (!cfg_split) return std::vector<BranchGroup>{{all_branches(settings), gpu_range(0, settings.gpus)}};
  if (!settings.guidance) return Infeasible{"without guidance there is no second pass to split off"};
  if (settings.gpus % 2 != 0) {
    return Infeasible{fmt::format("the CFG split needs an even number of GPUs per image, not {}", settings.gpus)};
  }
  const int half = settings.gpus / 2;
  return std::vector<BranchGroup>{{Branches::conditional, gpu_range(0, half)},
                                  {Branches::unconditional, gpu_range(half, half)}};
}

std::optional<Infeasible> refuse_convolutional(const Workload& workload) {
  const auto convolves = [](const Layer& layer) { return layer.spatial.convolutions > 0; };
  const bool convolutional = workload.family == Family::unet ||
                             (workload.family == Family::unknown && std::ranges::any_of(workload.layers, convolves));
  if (!convolutional) return std::nullopt;
  return Infeasible{"it is for transformers, and this model is a convolutional UNet; try distrifusion"};
}

void note_assumed_attention(const Workload& workload, PlannedInference& planned) {
  if (cost::describes_spatial_traffic(workload)) return;
  planned.notes.emplace_back(
      "the workload has no 'spatial' figures, so each layer counts as one self-attention the size of its output");
}

void record_split(const Workload& workload, cost::ContextSplit split, PlannedInference& planned) {
  planned.settings.ulysses = split.ulysses;
  planned.settings.ring = split.ring;
  if (split.ring == 1 || std::ranges::any_of(workload.layers, cost::has_fused_attention)) return;
  planned.notes.emplace_back("the workload lists no attention operations, so no compute hides the ring's transfers");
}

}  // namespace bubblesim::inference::planning
