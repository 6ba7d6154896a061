// The flags are those of xDiT's two parsers in xfuser/config/args.py: its runner's, and that of its example scripts.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/core/text.hpp"
#include "study/launch/launchers.hpp"

namespace bubblesim::launch {
namespace {

/// A plan in xDiT's terms.
struct XditDegrees {
  bool cfg = false;
  int ulysses = 1, ring = 1, patches = 1;
  int warmup = 0;        ///< The steps before the image is divided into patches.
  bool foreign = false;  ///< It shares the work in a way that xDiT does not have.
};

XditDegrees degrees_of(const Detail& detail) {
  const inference::InferencePlan& plan = *detail.inference_plan;
  const inference::LayerRange whole{0, detail.workload->layer_count() - 1};
  XditDegrees degrees{.warmup = plan.steps};
  for (const inference::Operation& pass : plan.operations) {
    if (pass.kind != inference::Operation::Kind::pass) continue;
    degrees.cfg |= plan.guidance && pass.branches != inference::Branches::both;
    degrees.ring = pass.ring;
    degrees.ulysses = pass.shares() / pass.ring;
    degrees.patches = std::max(degrees.patches, pass.patch.count);
    if (pass.patch.count > 1) degrees.warmup = std::min(degrees.warmup, pass.step);
    degrees.foreign |=
        (pass.shares() > 1 && !trades_heads(pass.context)) || (detail.stages.size() > 1 && pass.layers == whole);
  }
  return degrees;
}

/// " 14 14": the blocks that start in each stage.
std::string blocks_per_stage(const Detail& detail, Launch& launch) {
  const std::vector<Layer>& layers = detail.workload->layers;
  std::string counts;
  std::set<int> seen{-1};
  std::vector<std::string> cuts;
  bool moved = false;
  for (const Stage& stage : detail.stages) {
    int cut = stage.first_layer;
    while (cut < std::ssize(layers) - 1 && layers[cut].block >= 0 && seen.contains(layers[cut].block)) ++cut;
    moved = moved || cut > stage.first_layer;
    if (cut > 0) cuts.push_back(std::to_string(cut));
    const std::size_t before = seen.size();
    for (int layer = stage.first_layer; layer <= stage.last_layer; ++layer) seen.insert(layers[layer].block);
    counts += fmt::format(" {}", seen.size() - before);
  }
  if (moved) {
    launch.gaps.push_back(fmt::format(
        "xDiT cuts between whole blocks, and the plan inside some; simulate the exported cuts with --cuts {}.",
        join(cuts, ",")));
  }
  return counts;
}

std::string image_arguments(const Setup& setup) {
  const inference::InferencePlan& plan = *setup.result.detail->inference_plan;
  const SampleSize& sample = setup.workload.sample;
  std::string words = fmt::format("--num_inference_steps {}", plan.steps);
  if (sample.height > 0) words += fmt::format(" --height {} --width {}", sample.height, sample.width);
  if (sample.frames > 1) words += fmt::format(" --num_frames {}", sample.frames);
  if (!plan.guidance && !setup.workload.guidance_distilled) words += " --guidance_scale 1";
  if (setup.result.request.workload.kernels == KernelSet::fused) words += " --use_torch_compile";
  if (setup.fp8) words += " --use_fp8_gemms";
  return words;
}

}  // namespace

std::optional<Launch> diffusers_launch(const Setup& setup) {
  const inference::InferencePlan& plan = *setup.result.detail->inference_plan;
  if (plan.gpus > 1) return std::nullopt;
  Launch launch{
      .software = "diffusers",
      .title = "diffusers",
      .steps = {fmt::format("Load the model's pipeline in `torch.{}` on one GPU for each image, and call it with "
                            "`num_inference_steps={}`, {} classifier-free guidance.",
                            setup.dtype(), plan.steps, plan.guidance ? "with" : "without")}};
  add_model_steps(setup, launch);
  add_kernel_steps(setup, launch);
  return launch;
}

std::optional<Launch> xdit_launch(const Setup& setup) {
  const Detail& detail = *setup.result.detail;
  const inference::InferencePlan& plan = *detail.inference_plan;
  const XditDegrees degrees = degrees_of(detail);
  Launch launch{.software = "xdit", .title = "xDiT"};
  if (degrees.foreign) {
    launch.gaps.emplace_back(
        "xDiT divides guidance, attention's heads or ring, and PipeFusion's stages. This plan shares the work in "
        "another "
        "way, which needs its authors' own code.");
    return launch;
  }
  std::string words = image_arguments(setup);
  const auto add_degree = [&](const char* flag, std::size_t degree) {
    if (degree > 1) words += fmt::format(" --{}_degree {}", flag, degree);
  };
  if (degrees.cfg) words += " --use_cfg_parallel";
  add_degree("data_parallel", plan.images);
  add_degree("ulysses", degrees.ulysses);
  add_degree("ring", degrees.ring);
  add_degree("fully_shard", plan.shard_weights ? plan.gpus : 1);
  add_degree("pipefusion_parallel", detail.stages.size());
  const bool pipelined = detail.stages.size() > 1;
  if (pipelined) {
    words += fmt::format(" --num_pipeline_patch {} --warmup_steps {} --attn_layer_num_for_pp{}", degrees.patches,
                         degrees.warmup, blocks_per_stage(detail, launch));
  } else if (degrees.patches > 1) {
    launch.gaps.push_back(fmt::format("xDiT ignores patches without a pipeline (--patches {}).", degrees.patches));
  }
  launch.file = xdit_file;
  launch.content = words + '\n';
  launch.command = fmt::format(R"({} {} --model "$MODEL" --prompt "$PROMPT" {})", setup.torchrun(),
                               pipelined ? R"("$SCRIPT")" : "-m xfuser.runner", words);
  launch.steps = {
      pipelined ? "SCRIPT is xDiT's example for your model, since its runner does not take PipeFusion's settings."
                : "If xDiT's runner does not know your model, put its example script in place of `-m xfuser.runner`.",
      "Check that xDiT supports these degrees for your model; that differs between models and releases."};
  if (plan.images > 1) launch.steps.push_back(fmt::format("Give {} prompts, one for each image.", plan.images));
  add_model_steps(setup, launch);
  if (setup.workload.parameter_bytes.quantised > 0 && !setup.fp8)
    launch.gaps.emplace_back("xDiT has no flag that only stores the weights quantised (--weights).");
  if (setup.numbers != Numbers::master_weights && setup.numbers != Numbers::pure_16)
    launch.gaps.emplace_back("xDiT loads its models in 16 bits; use --precision 16.");
  return launch;
}

}  // namespace bubblesim::launch
