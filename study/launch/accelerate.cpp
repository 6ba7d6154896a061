// The keys are those of ClusterConfig in Accelerate 1.13 (commands/config/config_args.py).
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sim/core/text.hpp"
#include "sim/cost/sharding.hpp"
#include "study/launch/launchers.hpp"

namespace bubblesim::launch {
namespace {

void add_ddp(const Setup& setup, Json& config, Launch& launch) {
  if (setup.numbers == Numbers::pure_16) {
    config["mixed_precision"] = "no";
    launch.steps.push_back(fmt::format("Cast the model to `torch.{}`.", setup.dtype()));
  }
  if (setup.numbers == Numbers::master_weights) {
    launch.gaps.emplace_back(
        "The plan has 16-bit weights with master weights. Accelerate's mixed precision trains 32-bit weights under "
        "autocast, which takes more memory and reduces twice the bytes; simulate that with --precision autocast.");
  } else if (setup.wide_gradients()) {
    launch.gaps.emplace_back("The gradients have the weights' type, and not 32 bits (--gradient-precision 32).");
  }
  if (setup.gpus == 1) return;
  launch.steps.push_back(
      fmt::format("Add `DistributedDataParallelKwargs(bucket_cap_mb={:g}{})` to the Accelerator's `kwargs_handlers`.",
                  setup.plan().bucket_bytes / (1 << 20),
                  setup.workload.parameter_bytes.bucket > 0 ? "" : ", gradient_as_bucket_view=True"));
}

void add_fsdp(const Setup& setup, const cost::ShardingRules& rules, Json& config, Launch& launch) {
  config["distributed_type"] = "FSDP";
  config["fsdp_config"] = {{"fsdp_version", 2},
                           {"fsdp_reshard_after_forward", rules.gathering == cost::Gathering::every_pass},
                           {"fsdp_auto_wrap_policy", "TRANSFORMER_BASED_WRAP"},
                           {"fsdp_state_dict_type", "SHARDED_STATE_DICT"},
                           {"fsdp_cpu_ram_efficient_loading", false}};
  if (rules.groups > 1) {
    config["parallelism_config"] = {{"parallelism_config_dp_replicate_size", setup.gpus / rules.group},
                                    {"parallelism_config_dp_shard_size", rules.group}};
  }
  std::vector<std::string>& steps = launch.steps;
  steps.emplace_back(
      "If the model has no `_no_split_modules`, name its blocks' classes in `fsdp_transformer_layer_cls_to_wrap`; "
      "otherwise all weights are gathered at once.");
  if (setup.numbers == Numbers::master_weights || setup.numbers == Numbers::pure_16) {
    steps.emplace_back(
        "Add `AutocastKwargs(enabled=False)` to the Accelerator's `kwargs_handlers`, so that the norms keep 16 bits.");
  }
  if (setup.numbers != Numbers::full && setup.workload.parameter_bytes.gradient > 2) {
    steps.push_back(fmt::format(
        "Set the FSDP plugin's `mixed_precision_policy` to `MixedPrecisionPolicy(torch.{}, torch.float32)`, so that "
        "gradients are reduced in 32 bits.",
        setup.dtype()));
  }
  if (setup.numbers == Numbers::pure_16)
    launch.gaps.emplace_back("FSDP's shards keep 32 bits here, and the plan has none (--precision pure-16).");
  if (setup.plan().microbatches == 1) return;
  if (rules.gathering == cost::Gathering::first_forward) {
    steps.emplace_back("Call `model.set_reshard_after_backward(False)` for all but a step's last microbatch.");
  } else if (rules.groups > 1) {
    steps.emplace_back("Call `model.set_requires_all_reduce(False)` for all but a step's last microbatch.");
  }
}

}  // namespace

std::optional<Launch> accelerate_launch(const Setup& setup) {
  const Plan& plan = setup.plan();
  const cost::ShardingRules rules = cost::sharding_rules(plan);
  if (plan.pp() > 1 || rules.gathering == cost::Gathering::after_step) return std::nullopt;
  const bool fsdp = rules.gathering != cost::Gathering::never;
  Launch launch{.software = "accelerate",
                .title = setup.gpus == 1    ? "Accelerate on one GPU"
                         : !fsdp            ? "Accelerate with DDP"
                         : rules.groups > 1 ? "Accelerate with HSDP"
                                            : "Accelerate with FSDP"};
  Json config{{"compute_environment", "LOCAL_MACHINE"},
              {"distributed_type", setup.gpus > 1 ? "MULTI_GPU" : "NO"},
              {"mixed_precision", setup.numbers == Numbers::full ? "no"
                                  : setup.bfloat16               ? "bf16"
                                                                 : "fp16"},
              {"num_machines", setup.nodes},
              {"num_processes", setup.gpus}};
  launch.steps.push_back(fmt::format("Give each GPU batches of {}.", counted(plan.microbatch_size, "sample")));
  if (plan.microbatches > 1) {
    // Without a reduction after each microbatch, FSDP would keep whole gradients.
    launch.steps.push_back(
        rules.reduces_every_backward
            ? fmt::format("Make the Accelerator with `gradient_accumulation_plugin=GradientAccumulationPlugin({}, "
                          "sync_each_batch=True)`.",
                          plan.microbatches)
            : fmt::format("Make the Accelerator with `gradient_accumulation_steps={}`.", plan.microbatches));
  }
  fsdp ? add_fsdp(setup, rules, config, launch) : add_ddp(setup, config, launch);
  add_data_parallel_notes(setup, launch);
  if (plan.offload.optimizer)
    launch.gaps.emplace_back("The config has no setting for offloading the optimizer alone (--offload optimizer).");
  if (!setup.equal_nodes)
    launch.gaps.emplace_back("Accelerate starts as many processes on each node, and the plan's nodes differ.");
  launch.file = accelerate_file;
  launch.content = yaml_text(config);
  launch.command =
      fmt::format(R"(accelerate launch --config_file {}{} "$SCRIPT")", setup.path_of(accelerate_file),
                  setup.nodes > 1 ? R"( --machine_rank "$NODE_RANK" --main_process_ip "$MASTER_ADDR")" : "");
  return launch;
}

}  // namespace bubblesim::launch
