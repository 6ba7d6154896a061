#include "study/launch/setup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "sim/core/text.hpp"
#include "sim/cost/sharding.hpp"
#include "study/request/command_text.hpp"

namespace bubblesim::launch {
namespace {

Numbers numbers_of(const Workload& workload, PrecisionMode mode) {
  if (workload.precision_bits > 16) return Numbers::full;
  if (mode == PrecisionMode::autocast || workload.parameter_bytes.cast > 0) return Numbers::autocast;
  return mode == PrecisionMode::pure_16 ? Numbers::pure_16 : Numbers::master_weights;
}

void add_recomputation(const Setup& setup, Launch& launch) {
  const std::optional<int> blocks = setup.result.training.recomputed_blocks;
  if (std::ranges::none_of(setup.plan().recompute, &Recompute::any)) return;
  if (setup.result.request.training.recompute == RecomputeRule::full || blocks >= block_count(setup.workload)) {
    launch.steps.emplace_back("Turn on gradient checkpointing, as with `model.enable_gradient_checkpointing()`.");
  } else if (blocks) {
    launch.steps.push_back(fmt::format("Run the model's first {}, and no others, under `torch.utils.checkpoint`.",
                                       counted(*blocks, "block")));
  } else {
    launch.gaps.emplace_back(
        "The plan recomputes chosen layers or parts of them, and gradient checkpointing takes whole blocks; plan with "
        "--recompute blocks, full or none.");
  }
}

}  // namespace

Setup::Setup(const Result& simulated, std::string files_folder)
    : result(simulated),
      workload(*simulated.detail->workload),
      folder(std::move(files_folder)),
      numbers(numbers_of(workload, simulated.request.workload.precision_mode)),
      fp8(std::ranges::any_of(workload.layers, [](const Layer& of) { return std::ranges::any_of(of.ops, &Op::fp8); })) {
  const Platform& platform = result.detail->platform();
  std::map<int, int> per_node;
  for (const GpuUse& use : result.metrics().gpus) {
    ++gpus;
    ++per_node[platform.gpus[use.gpu].node];
    bfloat16 = bfloat16 && platform.profile(use.gpu).tf32;  // The two came with the same generation.
  }
  nodes = static_cast<int>(per_node.size());
  gpus_by_node = transformed(per_node, [](const auto& node) { return node.second; });
  equal_nodes = std::ranges::all_of(per_node, [&](const auto& node) { return node.second * nodes == gpus; });
}

std::string Setup::path_of(const std::string& name) const {
  return as_shell_word(std::filesystem::path(folder.starts_with('-') ? "./" + folder : folder) / name);
}

std::string Setup::torchrun() const {
  if (nodes == 1) return fmt::format("torchrun --nproc-per-node {}", gpus);
  return fmt::format(
      R"(torchrun --nnodes {} --nproc-per-node {} --node-rank "$NODE_RANK" --master-addr "$MASTER_ADDR")", nodes,
      equal_nodes ? std::to_string(gpus / nodes) : R"("$GPUS_ON_NODE")");
}

void add_model_steps(const Setup& setup, Launch& launch) {
  const Workload& workload = setup.workload;
  const WorkloadRequest& asked = setup.result.request.workload;
  const auto add = [&](bool needed, const std::string& step) {
    if (needed) launch.steps.push_back(step);
  };
  add(workload.tf32, "Set `torch.backends.cuda.matmul.allow_tf32 = True`.");
  add(workload.flash_attention > 0, fmt::format("Run attention on FlashAttention {}.", workload.flash_attention));
  add(asked.attention == AttentionKernel::plain, "Compute attention with plain products and a softmax.");
  add(asked.encoders != EncoderUse::none, "Keep the text encoders and the autoencoder where the plan has them.");
  add(asked.context_gradient, "Train what makes the text embedding, whose gradient the plan sends back.");
  add(asked.lora_rank > 0, fmt::format("Freeze the model and add LoRA adapters of rank {}.", asked.lora_rank));
  add(!asked.freeze.empty(), fmt::format("Freeze the layers {}.", printable(join(asked.freeze, ", "))));
  add(asked.ema, "Keep a moving average of the weights that each GPU steps.");
  if (asked.optimizer.value_or(Optimizer::adam) != Optimizer::adam)
    add(true, fmt::format("Use the optimizer {}.", in_quotes(setup.result.request.given.required("optimizer"))));
}

void add_optimizer_gaps(const Setup& setup, Launch& launch) {
  if (setup.result.request.workload.optimizer == Optimizer::adafactor &&
      cost::sharding_rules(setup.plan()).optimizer_shards > 1)
    launch.gaps.emplace_back(
        "Adafactor needs each weight whole, and the plan shards the optimizer; use Adam, or no sharding.");
  if (setup.numbers == Numbers::pure_16 && !setup.bfloat16)
    launch.gaps.emplace_back(
        "These GPUs have no bfloat16, and float16 without master weights soon gives NaN; use --precision 16.");
}

void add_kernel_steps(const Setup& setup, Launch& launch) {
  if (setup.result.request.workload.kernels == KernelSet::fused)
    launch.steps.emplace_back("Fuse the kernels, as with `torch.compile`.");
  if (setup.fp8) launch.steps.emplace_back("Convert the blocks' linear layers to 8 bits, as with torchao's float8.");
  if (setup.workload.parameter_bytes.quantised > 0) launch.steps.emplace_back("Load the frozen weights quantised.");
}

void add_data_parallel_notes(const Setup& setup, Launch& launch) {
  const Plan& plan = setup.plan();
  add_model_steps(setup, launch);
  add_recomputation(setup, launch);
  add_optimizer_gaps(setup, launch);
  add_kernel_steps(setup, launch);
  const auto lacks = [&](bool asked, const std::string& what) {
    if (asked) launch.gaps.push_back(fmt::format("The config has no setting for {}.", what));
  };
  lacks(plan.tp > 1, fmt::format("tensor parallelism (--tp {}), so every GPU becomes a replica", plan.tp));
  lacks(plan.cp > 1, fmt::format("context parallelism (--cp {}), so every GPU becomes a replica", plan.cp));
  lacks(plan.offload.activations, "offloading activations (--offload activations)");
  lacks(plan.swap_blocks > 0, fmt::format("swapping blocks (--swap-blocks {})", plan.swap_blocks));
  lacks(plan.step_in_backward, "stepping during the backward (--step-in-backward)");
  lacks(setup.narrow_gradients(), "gradients with fewer bits than the weights (--gradient-precision 16)");
}

}  // namespace bubblesim::launch
