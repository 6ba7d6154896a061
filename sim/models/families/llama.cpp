#include <fmt/core.h>

#include "sim/models/families/families.hpp"
#include "sim/models/parts/decoder.hpp"

namespace bubblesim::models {
namespace {

/// What differs between the classes that are built like Llama.
struct LlamaDefaults {
  double inner_width = 11008;
  double vocabulary = 32000;
  double positions = 2048;
  double key_value_heads = 0;  ///< 0 for one per head.
  double head_width = 0;       ///< 0 for the width over the heads.
};

Decoder read_llama(Config& config, const Tape& tape, const LlamaDefaults& defaults) {
  const double width = config.size("hidden_size", 4096);
  const double heads = config.size("num_attention_heads", 32);
  const bool own_keys = defaults.key_value_heads == 0 || config.is_null("num_key_value_heads");
  const double key_value_heads = config.size("num_key_value_heads", own_keys ? heads : defaults.key_value_heads);
  require_multiple(config, "num_attention_heads", heads, key_value_heads, "num_key_value_heads");
  if (!config.has("head_dim") && defaults.head_width == 0) {
    require_multiple(config, "hidden_size", width, heads, "num_attention_heads");
  }
  config.ignore({"rms_norm_eps", "rope_theta", "rope_scaling", "rope_parameters", "rope_interleaved", "pretraining_tp",
                 "max_sequence_length", "is_llama_config"});
  return {.embedding_path = "model.embed_tokens",
          .blocks_path = "model.layers",
          .norm_path = "model.norm",
          .blocks = config.count("num_hidden_layers", 32),
          .width = width,
          .vocabulary = config.size("vocab_size", defaults.vocabulary),
          .positions = config.size("max_position_embeddings", defaults.positions),
          .tied_head = config.flag("tie_word_embeddings", false),
          .norm = Norm::rms,
          .attention = {.heads = heads,
                        .head_width =
                            config.size("head_dim", defaults.head_width > 0 ? defaults.head_width : width / heads),
                        .key_value_heads = key_value_heads,
                        .output_bias = false,
                        .rotary_bytes = tape.element_bytes(),
                        .dropout = read_dropout(config, "attention_dropout"),
                        .float_softmax = true},
          .feed_forward = {.inner_width = config.size("intermediate_size", defaults.inner_width),
                           .activation = read_decoder_activation(config, "hidden_act", "silu"),
                           .gated = true,
                           .separate_gate = true,
                           .bias = false}};
}

/// A window that holds the whole sequence changes nothing.
void reject_sliding_window(Config& config, const Tape& tape, const Decoder& decoder) {
  if (config.is_null("sliding_window")) return;
  const double window = config.size("sliding_window", 4096);
  if (sequence_length(tape.request(), decoder.positions) <= window) return;
  config.fail("sliding_window",
              fmt::format("a window shorter than the sequence is not modelled; give --context {} or less, or "
                          "--set sliding_window=null for full attention",
                          window));
}

Outcome<Workload> build_qwen(Config& config, Tape& tape, const Decoder& decoder) {
  if (config.flag("use_sliding_window", false)) reject_sliding_window(config, tape, decoder);
  config.require_off("use_mrope");
  config.ignore({"sliding_window", "max_window_layers", "layer_types"});
  return build_decoder(config, tape, decoder);
}

constexpr LlamaDefaults qwen_defaults = {
    .inner_width = 22016, .vocabulary = 151936, .positions = 32768, .key_value_heads = 32};

}  // namespace

Outcome<Workload> build_llama(Config& config, Tape& tape) {
  Decoder decoder = read_llama(config, tape, {});
  decoder.attention.bias = decoder.attention.output_bias = config.flag("attention_bias", false);
  decoder.feed_forward.bias = config.flag("mlp_bias", false);
  return build_decoder(config, tape, decoder);
}

Outcome<Workload> build_mistral(Config& config, Tape& tape) {
  const Decoder decoder = read_llama(config, tape, {.inner_width = 14336, .positions = 131072, .key_value_heads = 8});
  reject_sliding_window(config, tape, decoder);
  return build_decoder(config, tape, decoder);
}

Outcome<Workload> build_qwen2(Config& config, Tape& tape) {
  Decoder decoder = read_llama(config, tape, qwen_defaults);
  decoder.attention.bias = true;
  return build_qwen(config, tape, decoder);
}

Outcome<Workload> build_qwen3(Config& config, Tape& tape) {
  LlamaDefaults defaults = qwen_defaults;
  defaults.head_width = 128;
  Decoder decoder = read_llama(config, tape, defaults);
  decoder.attention.bias = decoder.attention.output_bias = config.flag("attention_bias", false);
  decoder.attention.head_norm = Norm::rms;
  return build_qwen(config, tape, decoder);
}

}  // namespace bubblesim::models
