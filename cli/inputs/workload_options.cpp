#include "cli/inputs/workload_options.hpp"

#include "sim/core/units.hpp"

namespace bubblesim {
namespace {

constexpr Named<int> precision_names[] = {{"16", 16}, {"32", 32}};
constexpr Named<int> precision_spellings[] = {{"16", 16}, {"32", 32}, {"bf16", 16}, {"fp16", 16}, {"fp32", 32}};
constexpr Named<Optimizer> optimizer_names[] = {{"adam", Optimizer::adam},
                                                {"adam8", Optimizer::adam_8bit},
                                                {"sgd", Optimizer::sgd},
                                                {"sgd-momentum", Optimizer::sgd_momentum}};
constexpr Named<AttentionKernel> attention_names[] = {{"fused", AttentionKernel::fused},
                                                      {"plain", AttentionKernel::plain}};
constexpr Named<KernelSet> kernel_set_names[] = {{"eager", KernelSet::eager}, {"fused", KernelSet::fused}};
constexpr Named<LoraTargets> lora_target_names[] = {{"attention", LoraTargets::attention},
                                                    {"all", LoraTargets::attention_and_feed_forward}};

Latent parse_latent(const std::string& text, const Place& place) {
  std::string spelled = lower(text);
  constexpr std::string_view times = "×";
  if (const std::size_t at = spelled.find(times); at != std::string::npos) spelled.replace(at, times.size(), "x");
  const std::vector<std::string> sides = split(spelled, "x");
  if (sides.empty() || sides.size() > 2 || sides.front().empty() || sides.back().empty()) {
    throw InputError(place, in_quotes(text) + " is not a size; write it like 128 or 96x168");
  }
  return {static_cast<int>(parse_integer(sides.front(), 1, max_latent_side, place)),
          static_cast<int>(parse_integer(sides.back(), 1, max_latent_side, place))};
}

std::vector<std::string> repeated_texts(const Options& options, const std::string& name) {
  std::vector<std::string> texts;
  for (const Options::Value& value : options.all(name)) texts.push_back(value.text);
  return texts;
}

}  // namespace

OptionGroup workload_options() {
  return {
      "Workload",
      {
          {"workload", "X", "A preset, a Hugging Face config.json or its folder, or a trace"},
          {"latent", "H[xW]", "Latent height and width (default: the model's own)"},
          {"context", "N", "Text tokens, or a language model's sequence length"},
          {"context-gradient", "", "The text embedding needs a gradient, which is sent back through the stages"},
          {"frames", "N", "Frames of a video model"},
          {"set", "KEY=VALUE", "A change to the model's config", true},
          {"sequence-parallel", "", "With --tp, also split the norms and residuals by tokens"},
          {"scatter-gather", "", "With --tp, each GPU of a group sends a part of a message, as in Megatron"},
          {"precision", choices(precision_names), "Bits of weights and activations (default 16)"},
          {"gradient-precision", choices(precision_names), "Bits of held and reduced gradients (default: the same)"},
          {"optimizer", choices(optimizer_names), "Sets the optimizer's memory (default adam)"},
          {"ema", "", "Keep a 32-bit moving average of the trained weights"},
          {"attention", choices(attention_names), "Plain attention stores its scores (default fused)"},
          {"kernels", choices(kernel_set_names), "As Hugging Face runs the model (default), or fused as in Megatron"},
          {"lora", "RANK", "Freeze the model and train LoRA adapters of this rank"},
          {"lora-targets", choices(lora_target_names), "Adapt the attentions (default), or the feed-forwards too"},
          {"freeze", "GLOB", "Do not train the layers whose names match", true},
      }};
}

WorkloadRequest workload_request(const Options& options, int tensor_parallel) {
  WorkloadRequest request{
      .source = options.required("workload"),
      .place = options.place("workload"),
      .latent = options.get("latent", parse_latent),
      .context = options.integer("context", 0, max_model_dimension),
      .frames = options.integer("frames", 1, max_frames),
      .sets = repeated_texts(options, "set"),
      .tensor_parallel = tensor_parallel,
      .sequence_parallel = options.enabled("sequence-parallel"),
      .scatter_gather = options.enabled("scatter-gather"),
      .precision = options.choice("precision", precision_spellings),
      .gradient_precision = options.choice("gradient-precision", precision_spellings),
      .optimizer = options.choice("optimizer", optimizer_names),
      .ema = options.enabled("ema"),
      .attention = options.choice("attention", attention_names).value_or(AttentionKernel::fused),
      .kernels = options.choice("kernels", kernel_set_names).value_or(KernelSet::eager),
      .lora_rank = options.integer("lora", 0, max_model_dimension).value_or(0),
      .lora_targets = options.choice("lora-targets", lora_target_names).value_or(LoraTargets::attention),
      .freeze = repeated_texts(options, "freeze"),
      .context_gradient = options.enabled("context-gradient"),
  };
  if (options.has("lora-targets") && !options.has("lora")) {
    throw InputError(options.place("lora-targets"), "there are no adapters; add --lora RANK");
  }
  for (const Option& option : workload_options().options) {
    if (options.has(option.name)) request.places[option.name] = options.place(option.name);
  }
  return request;
}

}  // namespace bubblesim
