#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <nlohmann/json.hpp>

#include "sim/models/load.hpp"
#include "sim/platform/profile_file.hpp"
#include "study/request/declare.hpp"
#include "study/request/groups.hpp"
#include "study/request/warnings.hpp"

namespace bubblesim::inline request {
namespace {

constexpr Named<int> precision_spellings[] = {{"16", 16}, {"32", 32}, {"bf16", 16}, {"fp16", 16}, {"fp32", 32}};

struct Precision {
  int bits = 16;
  PrecisionMode mode = PrecisionMode::usual;

  bool operator==(const Precision&) const = default;
};
constexpr Named<Precision> precision_names[] = {{"16", {16}},
                                                {"32", {32}},
                                                {"autocast", {16, PrecisionMode::autocast}},
                                                {"pure-16", {16, PrecisionMode::pure_16}},
                                                {"fp8", {16, PrecisionMode::fp8}},
                                                {"tf32", {32, PrecisionMode::tf32}},
                                                {"bf16", {16}},
                                                {"fp16", {16}},
                                                {"fp32", {32}}};
constexpr Named<WeightFormat> weight_format_names[] = {
    {"fp8", WeightFormat::fp8}, {"int8", WeightFormat::int8}, {"nf4", WeightFormat::nf4}};
constexpr Named<Optimizer> optimizer_names[] = {{"adam", Optimizer::adam},
                                                {"adam8", Optimizer::adam_8bit},
                                                {"sgd", Optimizer::sgd},
                                                {"sgd-momentum", Optimizer::sgd_momentum},
                                                {"adafactor", Optimizer::adafactor}};
constexpr Named<AttentionKernel> attention_names[] = {{"fused", AttentionKernel::fused},
                                                      {"plain", AttentionKernel::plain},
                                                      {"flash2", AttentionKernel::flash2},
                                                      {"flash3", AttentionKernel::flash3}};
constexpr Named<KernelSet> kernel_set_names[] = {{"eager", KernelSet::eager}, {"fused", KernelSet::fused}};
constexpr Named<LoraTargets> lora_target_names[] = {{"attention", LoraTargets::attention},
                                                    {"all", LoraTargets::attention_and_feed_forward}};

constexpr Named<EncoderUse> encoder_uses[] = {
    {"none", EncoderUse::none}, {"resident", EncoderUse::resident}, {"step", EncoderUse::step}};

Latent parse_latent(const std::string& text, const Place& place) {
  const std::vector<std::string> sides = split(boost::replace_first_copy(lowercase(text), "×", "x"), "x");
  if (sides.size() > 2 || sides.front().empty() || sides.back().empty()) {
    throw InputError(place, in_quotes(text) + " is not a size; write it like 128 or 96x168");
  }
  return {static_cast<int>(parse_integer(sides.front(), 1, max_latent_side, place)),
          static_cast<int>(parse_integer(sides.back(), 1, max_latent_side, place))};
}

std::vector<std::string> workload_names() {
  static const std::vector<std::string> names = names_in(workload_presets());
  return names;
}

ValueType<int> precision_bits() {
  ValueType<int> type = one_of(precision_spellings);
  type.placeholder = "16|32";
  return type;
}

/// One word sets both the bits and the mode.
Option precision_option() {
  Option option = declare("precision", &WorkloadRequest::precision, precision_bits(),
                          "16 (default) has 32-bit master weights; also 32, autocast (as diffusers' scripts train), "
                          "pure-16, fp8 or tf32");
  option.value = "NAME";
  option.parse = [](Request& request) {
    const Precision precision =
        one_of(precision_names).parse(request.given.required("precision"), request.place("precision"));
    request.workload.precision = precision.bits;
    request.workload.precision_mode = precision.mode;
  };
  option.show = [](const Request& request) {
    const WorkloadRequest& workload = request.workload;
    if (!workload.precision) return Json();
    return Json(name_of(precision_names, Precision{*workload.precision, workload.precision_mode}));
  };
  return option;
}

ValueType<Latent> latent_size() {
  return {"H[xW]", parse_latent,
          [](const Latent& latent) { return Json(fmt::format("{}x{}", latent.height, latent.width)); }};
}

void warn_if_bare(std::string_view text, const std::string& taken_as, const char* likely_unit) {
  if (std::isdigit(static_cast<unsigned char>(trim(text).back())) == 0) return;
  warn_once(fmt::format("{0} has no unit, so it means {1}; otherwise add one, as in {0}{2}", trim(text), taken_as,
                        likely_unit));
}

double parse_dropout(std::string_view text, const Place& place) {
  return platform::within(parse_number(text, place), 0, 1, text, place);
}

double parse_link_rate(std::string_view text, const Place& place) {
  const double rate = parse_rate(text, place);
  if (rate < 1e4) warn_if_bare(text, format_rate(rate), "Gb/s");
  return rate;
}

double parse_link_latency(std::string_view text, const Place& place) {
  const double seconds = parse_seconds(text, place);
  if (seconds >= 0.5) warn_if_bare(text, format_seconds(seconds), "us");
  return seconds;
}

double parse_gpu_memory(std::string_view text, const Place& place) {
  const double bytes = parse_bytes(text, place);
  if (bytes < 1e6) warn_if_bare(text, format_bytes(bytes), "GiB");
  return bytes;
}

LinkOverride parse_link_override(std::string_view text, const Place& place) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos || trim(text.substr(0, equals)).empty()) {
    throw InputError(place, fmt::format("{} is not GLOB=RATE; write it like 'nic*=100Gbps'", in_quotes(text)));
  }
  return {std::string(trim(text.substr(0, equals))), parse_link_rate(text.substr(equals + 1), place), place};
}

ValueType<std::vector<std::string>> glob_list() {
  return {"GLOB,...", [](const std::string& text, const Place&) { return list_items(text); },
          [](const std::vector<std::string>& globs) { return globs.empty() ? Json() : Json(join(globs, ",")); }};
}

ValueType<LinkOverride> link_override() {
  return {"GLOB=RATE", parse_link_override,
          [](const LinkOverride& link) { return Json(fmt::format("{}={}", link.glob, link.rate)); }};
}

OptionGroup with_cluster_options(OptionGroup group) {
  for (const Option& option : cluster_options())
    group.options.emplace_back(option).heading = "A cluster in flags, in place of --platform";
  return group;
}

}  // namespace

ValueType<double> link_rate() { return {"RATE", parse_link_rate}; }
ValueType<double> link_latency() { return {"TIME", parse_link_latency}; }
ValueType<double> gpu_memory() { return {"BYTES", parse_gpu_memory}; }

const OptionGroup& workload_options() {
  using W = WorkloadRequest;
  static const OptionGroup group{
      "Workload",
      {declare("workload", &W::source, input_file("X", workload_names),
               "A preset, a Hugging Face config.json or its folder, or a trace"),
       declare("latent", &W::latent, latent_size(), "Latent height and width (default: the model's own)"),
       declare("resolution", &W::resolution, latent_size(), "Height and width in pixels, in place of --latent"),
       declare("context", &W::context, whole_number(0, max_model_dimension),
               "Text tokens, or a language model's sequence length"),
       declare("context-gradient", &W::context_gradient, a_switch(),
               "The text embedding needs a gradient, which is sent back through the stages"),
       declare("frames", &W::frames, whole_number(1, max_frames), "Frames of a video model"),
       declare("set", &W::sets, any_text("KEY=VALUE"), "A change to the model's config"),
       declare("sequence-parallel", &W::sequence_parallel, a_switch(),
               "With --tp, also split the norms and residuals by tokens"),
       declare("scatter-gather", &W::scatter_gather, a_switch(),
               "With --tp, each GPU of a group sends a part of a message, as in Megatron"),
       precision_option(),
       declare("weights", &W::weights, one_of(weight_format_names),
               "Quantise the linear layers that are frozen, or all of them in inference (default: as the config says)"),
       declare("gradient-precision", &W::gradient_precision, precision_bits(),
               "Bits of held and reduced gradients (default: those of the weights)"),
       declare("optimizer", &W::optimizer, one_of(optimizer_names), "Sets the optimizer's memory (default adam)"),
       declare("ema", &W::ema, a_switch(), "Keep a 32-bit moving average of the trained weights"),
       declare("attention", &W::attention, one_of(attention_names),
               "The fused kernel that the stack picks (default), one that stores its scores, or a FlashAttention"),
       declare("kernels", &W::kernels, one_of(kernel_set_names),
               "As Hugging Face runs the model (default), or fused as in Megatron"),
       declare("lora", &W::lora_rank, whole_number(0, max_model_dimension, "RANK"),
               "Freeze the model and train LoRA adapters of this rank"),
       declare("lora-targets", &W::lora_targets, one_of(lora_target_names),
               "Adapt the attentions (default), or the feed-forwards too"),
       declare("lora-dropout", &W::lora_dropout, ValueType<double>{"P", parse_dropout},
               "The adapters' dropout (default 0). Any above 0 costs the same memory and time."),
       declare("freeze", &W::freeze, any_text("GLOB"), "Do not train the layers whose names match"),
       declare("encoders", &W::encoders, one_of(encoder_uses),
               "Text encoders and autoencoder: left out (default), only in memory, or run for every batch or image")}};
  return group;
}

const OptionGroup& platform_options() {
  static const OptionGroup group = with_cluster_options(
      {"Platform",
       {declare("platform", &PlatformRequest::source, input_file("NAME|FILE", platform_names),
                "A preset ('bubblesim platform' lists them) or a SimGrid platform XML file"),
        declare("link", &PlatformRequest::links, link_override(),
                "What if these links had this rate? Presets call their network links nic..."),
        declare("leave-out", &PlatformRequest::leave_out, glob_list(),
                "Do without these GPUs or nodes, by name or glob"),
        declare("stack", &PlatformRequest::stack, input_file("NAME|FILE", platform::stack_names),
                "The software that runs on the GPUs (default pytorch): " + join(platform::stack_names(), ", ")),
        declare("collectives", &PlatformRequest::collectives, one_of(collective_models),
                "As NCCL runs them (default), or on an ideal ring"),
        price_option()}});
  return group;
}

const std::vector<OptionGroup>& input_groups() {
  static const std::vector<OptionGroup> groups{workload_options(), platform_options(), run_length_options()};
  return groups;
}

}  // namespace bubblesim::inline request
