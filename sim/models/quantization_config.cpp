// Reads the `quantization_config` that diffusers and transformers save with a quantised checkpoint.
#include <fmt/core.h>

#include <filesystem>

#include "sim/core/files.hpp"
#include "sim/core/text.hpp"
#include "sim/core/units.hpp"
#include "sim/models/precision.hpp"

namespace bubblesim::models {
namespace {

constexpr const char* quantization_key = "quantization_config";
constexpr const char* name_a_format = "give the nearest format as --weights fp8, int8 or nf4";

struct StoredWeights {
  WeightFormat format = WeightFormat::int8;
  double bytes = 0;  ///< 0 for the format's usual.
};

[[noreturn]] void refuse_quantization(const Yaml& value) {
  value.fail(fmt::format("{} is not modelled; {}", in_quotes(value.text()), name_a_format));
}

bool switched_on(const Yaml& section, const std::string& key) {
  const std::optional<Yaml> value = section.find(key);
  return value && value->as(parse_boolean);
}

/// Four bits a weight, and 32 for each group's scale and zero point.
StoredWeights grouped_int4(const Yaml& section) {
  const std::optional<Yaml> size = section.find("group_size");
  const int group = size ? size->integer(-1, max_model_dimension) : 128;
  return {WeightFormat::nf4, 0.5 + (group > 0 ? float_bytes / group : 0)};
}

/// The type that a name such as "int8wo", "qfloat8" or "Int8DynamicActivationInt4WeightConfig" gives the weights.
StoredWeights named_type(const Yaml& name, const Yaml& options) {
  const std::string text = lowercase(name.text());
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  if (has("nf4")) return {WeightFormat::nf4};
  if (has("int4")) return grouped_int4(options);
  if (has("fp4") || has("intx")) refuse_quantization(name);
  if (has("float8") || has("fp8")) return {WeightFormat::fp8};
  if (has("int8")) return {WeightFormat::int8};
  refuse_quantization(name);
}

StoredWeights bitsandbytes_weights(const Yaml& section) {
  if (switched_on(section, "load_in_8bit") || switched_on(section, "_load_in_8bit")) return {WeightFormat::int8};
  if (!switched_on(section, "load_in_4bit") && !switched_on(section, "_load_in_4bit")) {
    section.fail(fmt::format("neither load_in_8bit nor load_in_4bit is true; set one, or {}", name_a_format));
  }
  // Double quantisation leaves a byte of each block's scale, and gives 256 of those a scale of their own.
  const bool twice = switched_on(section, "bnb_4bit_use_double_quant");
  return {WeightFormat::nf4, twice ? 0.5 + (1 + float_bytes / 256) / 64 : 0};
}

/// Its type is a name, or since version 0.10 of torchao the dump of a class.
StoredWeights torchao_weights(const Yaml& section) {
  const Yaml type = section.at("quant_type");
  if (!type.is_map()) return named_type(type, section.find("quant_type_kwargs").value_or(section));
  const Yaml dump = type.at("default");
  return named_type(dump.at("_type"), dump.find("_data").value_or(dump));
}

StoredWeights stored_weights(const Yaml& section) {
  // The first checkpoints of bitsandbytes name no method.
  if (!section.find("quant_method") && (section.find("load_in_8bit") || section.find("load_in_4bit"))) {
    return bitsandbytes_weights(section);
  }
  const Yaml method = section.at("quant_method");
  const std::string name = lowercase(method.text());
  if (name.starts_with("bitsandbytes")) return bitsandbytes_weights(section);
  if (name == "torchao") return torchao_weights(section);
  if (name == "fp8" || name == "fbgemm_fp8") return {WeightFormat::fp8};
  if (name == "modelopt")
    return named_type(section.find("quant_algo") ? section.at("quant_algo") : section.at("quant_type"), section);
  if (name == "quanto") {
    const std::optional<Yaml> type = section.find(section.find("weights") ? "weights" : "weights_dtype");
    return type ? named_type(*type, section) : StoredWeights{};
  }
  if (name == "gptq" || name == "awq" || name == "auto-round") {
    const Yaml bits = section.at("bits");
    if (bits.text() == "4") return grouped_int4(section);
    if (bits.text() == "8") return {WeightFormat::int8};
    refuse_quantization(bits);
  }
  if (name == "gguf") {
    method.fail(fmt::format("a GGUF file has its types in its tensors, and not in the config; {}", name_a_format));
  }
  refuse_quantization(method);
}

/// A Config gives no nested map, so this reads its file again.
Yaml quantization_section(const Config& config) {
  std::error_code ignored;
  if (config.place(quantization_key).key != quantization_key ||
      !std::filesystem::is_regular_file(config.file(), ignored)) {
    config.fail(quantization_key, fmt::format("this is read only from a config's file; {}", name_a_format));
  }
  return parse_config(read_text(config.file()), config.file()).at(quantization_key);
}

}  // namespace

WorkloadRequest with_config_quantisation(Config& config, WorkloadRequest request) {
  if (!config.is_filled(quantization_key) || request.weights) return request;
  const Yaml section = quantization_section(config);
  const StoredWeights stored = stored_weights(section);
  request.weights = stored.format;
  request.quantised_bytes = stored.bytes;
  request.places["weights"] = config.place(quantization_key);
  for (const char* key : {"llm_int8_skip_modules", "modules_to_not_convert", "ignored_layers", "ignore"}) {
    const std::optional<Yaml> modules = section.find(key);
    if (!modules) continue;
    for (const Yaml& module : modules->one_or_list()) {
      // A language model's head is never quantised.
      if (module.text() != "lm_head") request.unquantised_modules.push_back(module.text());
    }
  }
  return request;
}

}  // namespace bubblesim::models
