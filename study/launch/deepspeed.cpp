// The keys are those of DeepSpeed's runtime/constants.py, runtime/precision_config.py and runtime/zero/config.py.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/cost/sharding.hpp"
#include "study/launch/launchers.hpp"

namespace bubblesim::launch {
namespace {

Json zero_config(const Setup& setup, const cost::ShardingRules& rules) {
  const Plan& plan = setup.plan();
  const Json bucket =
      json_number(std::max(1.0, std::ceil(plan.bucket_bytes / std::max(1.0, setup.workload.parameter_bytes.gradient))));
  Json zero{{"stage", static_cast<int>(plan.sharding)},
            {"overlap_comm", rules.overlaps_reduction},
            {"reduce_scatter", true},
            {"reduce_bucket_size", bucket}};
  if (plan.sharding == Sharding::weights) {
    // By default it keeps a billion parameters gathered between their forward and their backward.
    zero.update({{"stage3_prefetch_bucket_size", bucket}, {"stage3_max_reuse_distance", 0}});
  } else {
    zero["use_multi_rank_bucket_allreduce"] = rules.reduction == Collective::all_reduce;
  }
  if (plan.offload.optimizer) zero["offload_optimizer"] = {{"device", "cpu"}, {"pin_memory", true}};
  return zero;
}

void add_precision(const Setup& setup, Json& config, Launch& launch) {
  if (setup.numbers == Numbers::autocast) {
    config["torch_autocast"] = {
        {"enabled", true}, {"dtype", setup.dtype()}, {"lower_precision_safe_modules", Json::array()}};
  } else if (setup.numbers != Numbers::full) {
    config[setup.bfloat16 ? "bf16" : "fp16"] = {{"enabled", true}};
  }
  if (setup.wide_gradients()) {
    config["communication_data_type"] = "fp32";
    config["data_types"] = {{"grad_accum_dtype", "fp32"}};
  }
  if (setup.numbers == Numbers::pure_16)
    launch.gaps.emplace_back("ZeRO keeps 32-bit master weights, and the plan has none (--precision pure-16).");
}

}  // namespace

std::optional<Launch> deepspeed_launch(const Setup& setup) {
  const Plan& plan = setup.plan();
  const cost::ShardingRules rules = cost::sharding_rules(plan);
  // Its stage 3 can shard in groups only through MiCS, whose collectives are not those of the plan.
  const bool whole_stage_3 = rules.gathering == cost::Gathering::every_pass && rules.groups == 1;
  if (plan.pp() > 1 || (rules.gathering != cost::Gathering::after_step && !whole_stage_3)) return std::nullopt;
  Launch launch{
      .software = "deepspeed",
      .title = fmt::format("DeepSpeed with ZeRO stage {}", static_cast<int>(plan.sharding)),
      .command = fmt::format(R"({} "$SCRIPT" --deepspeed_config {})", setup.torchrun(), setup.path_of(deepspeed_file)),
      .steps = {"Pass that path to `deepspeed.initialize` as `config`, with your model and optimizer."}};
  Json config{{"train_micro_batch_size_per_gpu", plan.microbatch_size},
              {"gradient_accumulation_steps", plan.microbatches},
              {"zero_optimization", zero_config(setup, rules)}};
  if (setup.result.request.workload.optimizer.value_or(Optimizer::adam) != Optimizer::adam)
    config["zero_allow_untested_optimizer"] = true;
  add_precision(setup, config, launch);
  add_data_parallel_notes(setup, launch);
  if (rules.groups > 1)
    launch.gaps.push_back(
        fmt::format("ZeRO shards among all GPUs, and not in groups (--shard-group {}).", rules.group));
  if (plan.offload.optimizer) {
    launch.steps.emplace_back("Use `DeepSpeedCPUAdam`, which the offloaded optimizer needs.");
    launch.gaps.emplace_back("The offloaded optimizer steps on the CPU, where the plan streams it through the GPU.");
  }
  launch.file = deepspeed_file;
  launch.content = json_text(config) + '\n';
  return launch;
}

}  // namespace bubblesim::launch
