#include "sim/models/families/families.hpp"
#include "sim/models/parts/decoder.hpp"

namespace bubblesim::models {

Outcome<Workload> build_gpt2(Config& config, Tape& tape) {
  // Transformers also takes each of these sizes under the name that other models use, which then wins.
  const auto spelled = [&](const char* own, const char* common) {
    config.has(own);
    return config.has(common) ? common : own;
  };
  const std::string width_key = spelled("n_embd", "hidden_size");
  const std::string heads_key = spelled("n_head", "num_attention_heads");
  const double width = config.size(width_key, 768);
  const double heads = config.size(heads_key, 12);
  require_multiple(config, width_key, width, heads, heads_key);

  config.ignore({"n_ctx", "n_special", "predict_special_tokens", "layer_norm_epsilon", "scale_attn_weights",
                 "scale_attn_by_inverse_layer_idx", "summary_activation", "summary_first_dropout",
                 "summary_proj_to_labels", "summary_type", "summary_use_proj"});
  return build_decoder(
      config, tape,
      {.embedding_path = "transformer.wte",
       .blocks_path = "transformer.h",
       .norm_path = "transformer.ln_f",
       .blocks = config.count(spelled("n_layer", "num_hidden_layers"), 12),
       .width = width,
       .vocabulary = config.size("vocab_size", 50257),
       .positions = config.size(spelled("n_positions", "max_position_embeddings"), 1024),
       .learned_positions = true,
       .tied_head = config.flag("tie_word_embeddings", true),
       .attention = {.heads = heads,
                     .head_width = width / heads,
                     .bias = true,
                     .packed = true,
                     .dropout = read_dropout(config, "attn_pdrop", 0.1),
                     .float_softmax = config.flag("reorder_and_upcast_attn", false)},
       .feed_forward = {.inner_width = config.size("n_inner", 4 * width),
                        .activation = read_decoder_activation(config, "activation_function", "gelu_new")},
       .embedding_dropout = read_dropout(config, "embd_pdrop", 0.1),
       .residual_dropout = read_dropout(config, "resid_pdrop", 0.1),
       .copies_cache = config.flag("use_cache", true)});
}

}  // namespace bubblesim::models
