#include "sim/models/families/families.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/text.hpp"

namespace bubblesim::models {
namespace {

struct ModelClass {
  std::string_view name;
  Outcome<Workload> (*build)(Config&, Tape&);
  std::string_view model_type;  ///< Of transformers' classes, for a config that lists no architecture.
};

constexpr ModelClass model_classes[] = {
    {"UNet2DConditionModel", build_unet_2d_condition},
    {"UNet2DModel", build_unet_2d},
    {"UNetSpatioTemporalConditionModel", build_unet_video},
    {"HunyuanDiT2DModel", build_hunyuan_dit},
    {"SD3Transformer2DModel", build_sd3},
    {"FluxTransformer2DModel", build_flux},
    {"PixArtTransformer2DModel", build_pixart},
    {"Transformer2DModel", build_pixart},
    {"UViT", build_uvit},
    {"GPT2LMHeadModel", build_gpt2, "gpt2"},
    {"LlamaForCausalLM", build_llama, "llama"},
    {"MistralForCausalLM", build_mistral, "mistral"},
    {"Qwen2ForCausalLM", build_qwen2, "qwen2"},
    {"Qwen3ForCausalLM", build_qwen3, "qwen3"},
};

const ModelClass& class_of(Config& config) {
  const auto named = [&](const std::string& key, const std::string& name) -> const ModelClass& {
    return row_named(model_classes, name, "model class", config.place(key));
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
  if (request.frames.value_or(1) != 1 && model.build != build_unet_video) {
    throw InputError(request.place_of("frames"), fmt::format("{} is not a video model; drop the option", model.name));
  }
  // Diffusers' EMAModel saves its own settings into the config of the model that it averages.
  config.ignore({"decay", "inv_gamma", "min_decay", "optimization_step", "power", "update_after_step", "use_ema_warmup",
                 "torch_dtype", "dtype"});

  Tape tape(request, {.file = config.file()});
  Outcome<Workload> workload = model.build(config, tape);
  config.reject_other_keys(model.name);
  const auto trained = [](const Layer& layer) { return layer.parameters > layer.frozen_parameters; };
  if (!workload || request.inference) return workload;
  if (!workload->layers.back().output_gradient || std::ranges::none_of(workload->layers, trained)) {
    throw InputError(request.place_of(request.freeze.empty() ? "lora" : "freeze"),
                     "no weight is left to train; freeze less, or give no LoRA rank to a model without attention");
  }
  return workload;
}

}  // namespace bubblesim::models
