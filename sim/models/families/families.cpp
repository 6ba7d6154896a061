#include "sim/models/families/families.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/text.hpp"
#include "sim/models/config_tags.hpp"
#include "sim/models/parts/sample.hpp"
#include "sim/models/precision.hpp"

namespace bubblesim::models {
namespace {

struct ModelClass {
  std::string_view name;
  Outcome<Workload> (*build)(Config&, Tape&);
  std::string_view model_type;  ///< Of transformers' classes, for a config that lists no architecture.
  bool video = false;
};

/// Older configs of PixArt and DiT name this general class, and diffusers tells them apart by their norms.
Outcome<Workload> build_transformer_2d(Config& config, Tape& tape) {
  if (!config.has("norm_type")) {
    config.fail("norm_type",
                "of Transformer2DModel only PixArt and DiT are modelled; set it to ada_norm_single or "
                "ada_norm_zero if this is one of them");
  }
  const bool dit = config.one_of("norm_type", {"ada_norm_single", "ada_norm_zero"}) == "ada_norm_zero";
  return dit ? build_dit(config, tape) : build_pixart(config, tape);
}

constexpr ModelClass model_classes[] = {
    {"UNet2DConditionModel", build_unet_2d_condition},
    {"UNet2DModel", build_unet_2d},
    {.name = "UNetSpatioTemporalConditionModel", .build = build_unet_video, .video = true},
    {"HunyuanDiT2DModel", build_hunyuan_dit},
    {"SD3Transformer2DModel", build_sd3},
    {"FluxTransformer2DModel", build_flux},
    {"PixArtTransformer2DModel", build_pixart},
    {"DiTTransformer2DModel", build_dit},
    {"Transformer2DModel", build_transformer_2d},
    {"Flux2Transformer2DModel", build_flux2},
    {"QwenImageTransformer2DModel", build_qwen_image},
    {"SanaTransformer2DModel", build_sana},
    {"Lumina2Transformer2DModel", build_lumina2},
    {.name = "WanTransformer3DModel", .build = build_wan, .video = true},
    {.name = "HunyuanVideoTransformer3DModel", .build = build_hunyuan_video, .video = true},
    {.name = "CogVideoXTransformer3DModel", .build = build_cogvideox, .video = true},
    {"UViT", build_uvit},
    {"GPT2LMHeadModel", build_gpt2, "gpt2"},
    {"LlamaForCausalLM", build_llama, "llama"},
    {"MistralForCausalLM", build_mistral, "mistral"},
    {"Qwen2ForCausalLM", build_qwen2, "qwen2"},
    {"Qwen3ForCausalLM", build_qwen3, "qwen3"},
};

/// Whether `given` is `known` but for its case, or for one letter that is missing, doubled or swapped with the next.
/// Another letter or digit makes another architecture, as Mixtral is not Mistral.
bool is_slip_for(const std::string& given, std::string_view known) {
  const std::string typed = lowercase(given);
  const std::string name = lowercase(known);
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] < 'a' || name[i] > 'z') continue;
    std::string swapped = name;
    if (i + 1 < name.size()) std::swap(swapped[i], swapped[i + 1]);
    if (typed == swapped || typed == std::string(name).erase(i, 1) ||
        typed == std::string(name).insert(i, 1, name[i])) {
      return true;
    }
  }
  return typed == name;
}

[[noreturn]] void unknown_class(const Config& config, const std::string& key, const std::string& name) {
  for (const ModelClass& known : model_classes) {
    if (!is_slip_for(name, known.name)) continue;
    config.fail(key, fmt::format("unknown model class {}; did you mean '{}'?", in_quotes(name), known.name));
  }
  config.fail(key,
              fmt::format("the model class {} is not built in; profile the model with "
                          "scripts/profile (docs/profiling.md), and give the trace as the workload. Built in are {}",
                          in_quotes(name), join(names_in(model_classes), ", ")));
}

/// Says what the config and its pipeline hold that the workload does not.
void note_left_out(const Config& config, const std::vector<std::string>& tags, Workload& workload) {
  std::vector<std::string>& assumptions = workload.assumptions;
  for (const std::string& tag : tags) assumptions.push_back(ignored_tag_sentence(tag));
  std::optional<Config> index = pipeline_file(config, "model_index.json");
  const std::string pipeline = index ? index->word("_class_name") : "";
  const bool edits = pipeline.starts_with("QwenImageEdit") || pipeline.starts_with("FluxKontext");
  if (edits && std::ranges::count(assumptions, std::string(reference_images_left_out)) == 0) {
    assumptions.emplace_back(reference_images_left_out);
  }
}

const ModelClass& class_of(Config& config) {
  const auto named = [&](const std::string& key, const std::string& name) -> const ModelClass& {
    for (const ModelClass& known : model_classes) {
      if (known.name == name) return known;
    }
    unknown_class(config, key, name);
  };
  const std::vector<std::string> architectures = config.words("architectures", {});
  const std::string type = config.word("model_type");
  if (config.has("_class_name")) return named("_class_name", config.word("_class_name"));
  // U-ViT's own configs name their network like this.
  if (architectures.empty() && type.empty() && config.word("name").starts_with("uvit")) return named("name", "UViT");
  // The first Llama checkpoints spell it so.
  if (architectures == std::vector<std::string>{"LLaMAForCausalLM"}) return named("architectures", "LlamaForCausalLM");
  if (!architectures.empty()) return named("architectures", architectures.front());
  if (type.empty()) {
    config.fail("_class_name", fmt::format("the config names no class; add the key, with one of {}",
                                           join(names_in(model_classes), ", ")));
  }
  for (const ModelClass& known : model_classes) {
    if (known.model_type == type) return known;
  }
  return named("model_type", type);
}

}  // namespace

Outcome<Workload> build_model(Config& config, const WorkloadRequest& request) {
  const ModelClass& model = class_of(config);
  if (request.frames.value_or(1) != 1 && !model.video) {
    throw InputError(request.place_of("frames"), fmt::format("{} is not a video model; drop the option", model.name));
  }
  // Diffusers' EMAModel saves its own settings into the config of the model that it averages.
  config.ignore({"decay", "inv_gamma", "min_decay", "optimization_step", "power", "update_after_step", "use_ema_warmup",
                 "torch_dtype", "dtype"});

  Tape tape(request, {.file = config.file()});
  Outcome<Workload> workload = model.build(config, tape);
  const std::vector<std::string> tags = config.reject_other_keys(model.name);
  if (!workload) return workload;
  note_left_out(config, tags, *workload);
  require_trained_weights(*workload, request);
  return workload;
}

}  // namespace bubblesim::models
