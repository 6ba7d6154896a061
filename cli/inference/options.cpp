#include "cli/inference/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/inputs/platform_options.hpp"
#include "cli/inputs/strategy_options.hpp"
#include "cli/inputs/variants.hpp"
#include "cli/inputs/workload_options.hpp"
#include "planners/inference/strategies.hpp"
#include "sim/core/files.hpp"
#include "sim/core/limits.hpp"
#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

/// A node's worth, since one image rarely gains from more.
constexpr int default_gpus_per_image = 8;

OptionGroup only_options(OptionGroup group, const std::vector<std::string>& names) {
  std::erase_if(group.options,
                [&](const Option& option) { return std::ranges::find(names, option.name) == names.end(); });
  return group;
}

OptionGroup inference_variant_options() {
  OptionGroup group = variant_options(names_in(inference_strategies()));
  std::string& help = group.options.front().help;
  help = "One of these (default: all)";
  for (const InferenceStrategy& strategy : inference_strategies())
    help += fmt::format("\n  {}: {}", strategy.name, strategy.summary);
  return group;
}

OptionGroup image_options() {
  OptionGroup group{
      "Inference",
      {{"gpus", "N", "GPUs in all (default: the platform's, up to 8 per image)"},
       {"images", "N", "Images made side by side, each on an equal share of the GPUs (default 1)"},
       {"steps", "N", "Denoising steps (default 50)"},
       {"guidance", "on|off", "Classifier-free guidance, two passes per step (default on; FLUX runs without)"},
       {"encode-time", "TIME", "Fixed time to encode the text (default 0)"},
       {"decode-time", "TIME", "Fixed time to decode the image (default 0)"},
       {"cfg-split", "on|off", "Half of the GPUs for each pass: distrifusion (default on), pipefusion, ulysses (off)"},
       {"warmup", "N", "Exact steps at the start (default: asyncdiff 3, distrifusion 5, pipefusion 1)"},
       {"stride", "1|2", "Steps per round of asyncdiff; 2 takes one of the GPUs (default 1)"},
       {"patches", "N", "Patches of pipefusion (default: one per stage)"},
       {"split", choices(splits),
        "hybrid-cfg and asyncdiff cut the model into consecutive parts (default), or a UNet as their authors do"},
       {"cuts", "I,J,...", "The first layer of each part after the first (default: chosen by --split)"}}};
  for (Option& shared : only_options(strategy_options(), {"reserve"}).options)
    group.options.push_back(std::move(shared));
  return group;
}

OptionGroup switch_options() {
  const auto defaults = [](auto SwitchRule::*field) {
    return fmt::format(" (default {}; {} for transformers)", default_switch_rule(Family::unet).*field,
                       default_switch_rule(Family::diffusion_transformer).*field);
  };
  return {
      "The switch of hybrid-cfg",
      {{"discrepancy", "FILE", "How far the two predictions differ, one number per step; without it tau1 is the cap"},
       {"window", "N", "Steps over which the curve's fall is taken" + defaults(&SwitchRule::window)},
       {"threshold", "X", "The fall per step below which the curve is flat" + defaults(&SwitchRule::threshold)},
       {"tau-cap", "N", "The latest tau1" + defaults(&SwitchRule::cap)},
       {"split-steps", "K",
        fmt::format("Steps from tau1 to tau2, all split but the first after a curve (default {})",
                    SwitchRule{}.split_steps)}}};
}

void read_image_groups(const Options& options, const Platform& platform, InferenceSettings& settings) {
  const int available = platform.gpu_count();
  const std::optional<int> gpus = options.integer("gpus", 1, limits::gpus);
  settings.images = options.integer("images", 1, limits::gpus).value_or(1);
  for (const auto& [name, needed] : {std::pair{"gpus", gpus.value_or(1)}, {"images", settings.images}}) {
    if (needed <= available) continue;
    throw InputError(options.place(name), fmt::format("{} has {}; ask for at most that many, or use a larger platform",
                                                      in_quotes(platform.name), counted(available, "GPU")));
  }
  if (gpus && *gpus % settings.images != 0) {
    throw InputError(options.place("images"),
                     fmt::format("{} images cannot share {} equally; make --gpus a multiple of it", settings.images,
                                 counted(*gpus, "GPU")));
  }
  settings.gpus = gpus ? *gpus / settings.images : std::min(available / settings.images, default_gpus_per_image);
}

void read_switch(const Options& options, InferenceSettings& settings) {
  settings.window = options.integer("window", 1, most_denoising_steps);
  settings.threshold = options.get("threshold", parse_number);
  if (settings.threshold.value_or(0) < 0) {
    throw InputError(options.place("threshold"),
                     "is negative; give the fall per step that counts as flat, such as 0.0004");
  }
  settings.tau_cap = options.integer("tau-cap", 0, most_denoising_steps);
  settings.split_steps = options.integer("split-steps", 0, most_denoising_steps);
  if (const auto path = options.text("discrepancy"))
    settings.discrepancy = parse_discrepancy(read_text(*path), *path, settings.steps);
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json(nullptr);
}

}  // namespace

std::vector<OptionGroup> inference_option_groups() {
  return {only_options(workload_options(),
                       {"workload", "latent", "context", "frames", "set", "precision", "attention", "kernels"}),
          platform_options(), inference_variant_options(), image_options(), switch_options()};
}

InferenceRequest inference_request(const Options& options, const Workload& workload, const Platform& platform) {
  const Settings shared = strategy_settings(options);
  InferenceSettings settings{.guidance = options.get("guidance", parse_boolean).value_or(true),
                             .encode_seconds = options.get("encode-time", parse_seconds).value_or(0),
                             .decode_seconds = options.get("decode-time", parse_seconds).value_or(0),
                             .cfg_split = options.get("cfg-split", parse_boolean),
                             .warmup = options.integer("warmup", 1, most_denoising_steps),
                             .stride = options.integer("stride", 1, 2),
                             .patches = options.integer("patches", 1, most_patches),
                             .split = options.choice("split", splits),
                             .cuts = shared.cuts};
  settings.steps = options.integer("steps", 1, most_denoising_steps).value_or(settings.steps);
  read_image_groups(options, platform, settings);
  read_switch(options, settings);
  if (settings.cfg_split.value_or(false) && !settings.guidance) {
    throw InputError(options.place("cfg-split"),
                     "contradicts --guidance off, which leaves one pass; drop one of the two");
  }
  if (!settings.cuts.empty() && settings.cuts.back() >= workload.layer_count()) {
    throw InputError(options.place("cuts"), fmt::format("the model has no layer {}; cut at layers from 1 to {}",
                                                        settings.cuts.back(), workload.layer_count() - 1));
  }
  return {std::move(settings), shared.reserve};
}

Json inference_settings_json(const InferenceSettings& settings) {
  return {{"gpus", settings.gpus * settings.images},
          {"images", settings.images},
          {"steps", settings.steps},
          {"guidance", settings.guidance},
          {"encode_time", settings.encode_seconds},
          {"decode_time", settings.decode_seconds},
          {"cfg_split", or_null(settings.cfg_split)},
          {"warmup", or_null(settings.warmup)},
          {"stride", or_null(settings.stride)},
          {"patches", or_null(settings.patches)},
          {"split", settings.split ? Json(name_of(splits, *settings.split)) : Json(nullptr)},
          {"cuts", settings.cuts.empty() ? Json(nullptr) : Json(settings.cuts)},
          {"window", or_null(settings.window)},
          {"threshold", or_null(settings.threshold)},
          {"tau_cap", or_null(settings.tau_cap)},
          {"split_steps", or_null(settings.split_steps)}};
}

}  // namespace bubblesim
