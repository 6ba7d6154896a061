#include <fmt/core.h>

#include <algorithm>

#include "planners/inference/strategies.hpp"
#include "sim/core/limits.hpp"
#include "study/request/declare.hpp"
#include "study/request/groups.hpp"

namespace bubblesim::inline request {
namespace {

OptionGroup inference_workload_options() {
  const std::vector<std::string> kept{"workload",  "latent",  "resolution", "context", "frames",  "set",
                                      "precision", "weights", "attention",  "kernels", "encoders"};
  OptionGroup group = workload_options();
  std::erase_if(group.options, [&](const Option& option) { return std::ranges::count(kept, option.name) == 0; });
  return group;
}

OptionGroup inference_variant_options() {
  std::string help = "One of these (default: all, and the best combinations)";
  for (const inference::planning::InferenceStrategy& strategy : inference::planning::inference_strategies())
    help += fmt::format("\n  {}: {}", strategy.name, strategy.summary);
  return variant_options(help);
}

ValueType<int> gpu_count() {
  ValueType<int> type = whole_number(1, limits::gpus);
  type.parse = [count = type.parse](const std::string& text, const Place& place) {
    if (std::ranges::count(platform::profile_names(), lowercase(text)) > 0)
      throw InputError(place, fmt::format("takes a count; for the type of GPU, write --gpu {}", text));
    return count(text, place);
  };
  return type;
}

OptionGroup image_options() {
  using S = inference::planning::InferenceSettings;
  const ValueType<double> seconds{"TIME", parse_seconds};
  return {
      "Inference",
      {declare("gpus", &Request::gpus, gpu_count(),
               "How many of the cluster's GPUs to use (default: all, up to 8 per image)"),
       declare("images", &S::images, whole_number(1, limits::gpus),
               "Images made side by side, each on an equal share of the GPUs (default 1)"),
       declare("steps", &S::steps, whole_number(1, inference::planning::most_denoising_steps),
               "Denoising steps (default 50)"),
       declare("guidance", &S::guidance, on_or_off(),
               "Classifier-free guidance, two passes per step (default on; FLUX runs without)"),
       declare("encode-time", &S::encode_seconds, seconds,
               "Fixed time to encode the text (default: what --encoders step takes, or 0)"),
       declare("decode-time", &S::decode_seconds, seconds, "Fixed time to decode the image (default: likewise)"),
       declare("cfg-split", &S::cfg_split, on_or_off(),
               "Half of the GPUs for each pass: distrifusion (default on), pipefusion, ulysses (off)"),
       declare("ulysses", &S::ulysses, whole_number(1, limits::gpus, "U"),
               "GPUs that trade heads in each stage of pipefusion (default 1), or in ulysses (what --ring leaves)"),
       declare("ring", &S::ring, whole_number(1, limits::gpus, "R"),
               "Ring attention across R such groups; only their size must divide the heads (default 1)"),
       declare("shard-weights", &S::shard_weights, a_switch(),
               "Divide the weights among an image's GPUs and gather each block in turn: cfg, distrifusion, ulysses"),
       declare("warmup", &S::warmup, whole_number(1, inference::planning::most_denoising_steps),
               "Exact steps at the start (default: asyncdiff 3, distrifusion 5, pipefusion 1)"),
       declare("stride", &S::stride, whole_number(1, 2, "1|2"),
               "Steps per round of asyncdiff; 2 takes one of the GPUs (default 1)"),
       declare("patches", &S::patches, whole_number(1, inference::planning::most_patches),
               "Patches of pipefusion (default: one per stage)"),
       declare(
           "split", &S::split, one_of(inference::planning::splits),
           "hybrid-cfg and asyncdiff cut the model into consecutive parts (default), or a UNet as their authors do"),
       declare("cuts", &S::cuts, layer_cuts(),
               "The first layer of each part after the first (default: chosen by --split)"),
       *find_option(training_groups(), "reserve")}};
}

double parse_threshold(std::string_view text, const Place& place) {
  const double fall = parse_number(text, place);
  if (fall < 0) throw InputError(place, "is negative; give the fall per step that counts as flat, such as 0.0004");
  return fall;
}

OptionGroup switch_options() {
  using S = inference::planning::InferenceSettings;
  const auto defaults = [](auto inference::planning::SwitchRule::*field) {
    return fmt::format(" (default {}; {} for transformers)",
                       inference::planning::default_switch_rule(Family::unet).*field,
                       inference::planning::default_switch_rule(Family::diffusion_transformer).*field);
  };
  return {"The switch of hybrid-cfg",
          {declare("discrepancy", &Request::discrepancy, input_file("FILE"),
                   "How far the two predictions differ, one number per step; without it tau1 is the cap"),
           declare("window", &S::window, whole_number(1, inference::planning::most_denoising_steps),
                   "Steps over which the curve's fall is taken" + defaults(&inference::planning::SwitchRule::window)),
           declare("threshold", &S::threshold, ValueType<double>{"X", parse_threshold},
                   "The fall per step below which the curve is flat" +
                       defaults(&inference::planning::SwitchRule::threshold)),
           declare("tau-cap", &S::tau_cap, whole_number(0, inference::planning::most_denoising_steps),
                   "The latest tau1" + defaults(&inference::planning::SwitchRule::cap)),
           declare("split-steps", &S::split_steps, whole_number(0, inference::planning::most_denoising_steps, "K"),
                   fmt::format("Steps from tau1 to tau2, all split but the first after a curve (default {})",
                               inference::planning::SwitchRule{}.split_steps))}};
}

}  // namespace

const std::vector<OptionGroup>& inference_groups() {
  static const std::vector<OptionGroup> groups{inference_workload_options(), platform_options(), run_length_options(),
                                               inference_variant_options(),  image_options(),    switch_options()};
  return groups;
}

}  // namespace bubblesim::inline request
