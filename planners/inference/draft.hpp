#pragma once

#include <optional>
#include <vector>

#include "planners/inference/strategies.hpp"
#include "sim/cost/context.hpp"

/// What the recipes share.
namespace bubblesim::inference::planning {

/// A plan being written, between the encoding of the text and the decoding of the image. Each call adds an operation
/// and returns its index.
class InferenceDraft {
 public:
  /// For the first `gpus` of each image's group. Throws InputError if that many passes would make too large a plan.
  InferenceDraft(const InferenceJob& job, int gpus, int passes_per_step);

  int pass(Operation pass);
  /// A pass of the whole model from `latent`, which is empty in the first step.
  int whole_pass(int step, std::vector<int> gpus, Branches branches, std::optional<int> latent,
                 Context context = Context::local, int ring = 1);
  /// A pass of part `index` on `gpu`, fed by `before`: the passes of all parts, or else a whole pass on each of the
  /// first GPUs. A GPU without a whole pass reads that of GPU 0. Part 0 reads `latent` instead.
  int part_pass(int step, const std::vector<ModelPart>& parts, int index, int gpu, Branches branches,
                std::optional<int> latent, const std::vector<int>& before);
  /// A pass of every part on its GPU. What other GPUs give to it is a step old, from `before`.
  std::vector<int> parts_at_once(int step, const std::vector<ModelPart>& parts, Branches branches,
                                 std::optional<int> latent, const std::vector<int>& before);
  int update(std::vector<int> gpus, std::vector<int> predictions, Patch patch = {}, bool divided = false);
  void broadcast(std::vector<int> gpus, std::vector<int> sources, Payload payload = Payload::crossing);

  /// With only the settings that concern every strategy. No `parts` means that the model is not cut.
  PlannedInference finish(std::vector<ModelPart> parts = {}) &&;

 private:
  int add(Operation operation);
  void add_encoders(Operation operation);
  bool is_whole_pass(int operation) const;

  const InferenceJob& job_;
  InferencePlan plan_;
  int last_updater_ = 0;
};

/// `count` positions from `first`.
std::vector<int> gpu_range(int first, int count);

/// What a pass from layer 0 reads.
std::vector<int> reads_of(std::optional<int> latent);

/// The batch of a GPU that runs all of a step's passes.
Branches all_branches(const InferenceSettings& settings);

/// GPUs that run the same branches of guidance.
struct BranchGroup {
  Branches branches = Branches::both;
  std::vector<int> gpus;
};

/// All of an image's GPUs, or with the CFG split a half for each branch.
Outcome<std::vector<BranchGroup>> branch_groups(const InferenceSettings& settings, bool cfg_split);

/// Why a method that divides a sequence of tokens, and nothing else, cannot run this model; empty if it can.
std::optional<Infeasible> refuse_convolutional(const Workload& workload);

/// Adds a note if the workload does not say what its attentions exchange.
void note_assumed_attention(const Workload& workload, PlannedInference& planned);

/// Puts the split in the settings, with a note if the workload does not say what can hide a ring's transfers.
void record_split(const Workload& workload, cost::ContextSplit split, PlannedInference& planned);

}  // namespace bubblesim::inference::planning
