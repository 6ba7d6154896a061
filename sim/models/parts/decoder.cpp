#include "sim/models/parts/decoder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace bubblesim::models {
namespace {

void read_common_keys(Config& config) {
  config.ignore({"bos_token_id", "eos_token_id", "pad_token_id", "sep_token_id", "unk_token_id",
                 "decoder_start_token_id", "forced_bos_token_id", "forced_eos_token_id", "tokenizer_class", "prefix"});
  config.ignore({"transformers_version",
                 "initializer_range",
                 "use_cache",
                 "gradient_checkpointing",
                 "id2label",
                 "label2id",
                 "num_labels",
                 "problem_type",
                 "finetuning_task",
                 "task_specific_params",
                 "return_dict",
                 "output_attentions",
                 "output_hidden_states",
                 "output_past",
                 "output_scores",
                 "torchscript",
                 "use_bfloat16",
                 "tf_legacy_loss",
                 "is_decoder",
                 "chunk_size_feed_forward",
                 "attn_implementation"});
  // Settings for generation, which older versions wrote into the model's config.
  config.ignore({"bad_words_ids",
                 "begin_suppress_tokens",
                 "diversity_penalty",
                 "do_sample",
                 "early_stopping",
                 "encoder_no_repeat_ngram_size",
                 "exponential_decay_length_penalty",
                 "length_penalty",
                 "max_length",
                 "min_length",
                 "no_repeat_ngram_size",
                 "num_beam_groups",
                 "num_beams",
                 "num_return_sequences",
                 "remove_invalid_values",
                 "repetition_penalty",
                 "return_dict_in_generate",
                 "suppress_tokens",
                 "temperature",
                 "top_k",
                 "top_p",
                 "typical_p"});
  for (const char* key : {"add_cross_attention", "is_encoder_decoder", "tie_encoder_decoder"}) config.require_off(key);
  if (config.is_filled("pruned_heads")) config.fail("pruned_heads", "pruned heads are not modelled; set it to null");
}

/// Megatron pads the vocabulary so that each GPU's share is a multiple of 128.
double padded_vocabulary(const Tape& tape, double vocabulary) {
  if (tape.tp() == 1 && !tape.fused()) return vocabulary;
  const double step = 128.0 * tape.tp();
  return std::ceil(vocabulary / step) * step;
}

Tensor embed_tokens(Tape& tape, const Decoder& decoder, double vocabulary) {
  const double tokens = sequence_length(tape.request(), decoder.positions);
  const Tensor ids = tape.start(Family::language_model, decoder.embedding_path, tokens, 1, index_bytes);
  tape.unit("embeddings");
  Tensor x = embedding(tape, ids, share_of(tape, vocabulary), decoder.width);
  if (decoder.learned_positions) {
    const Tensor positions = tape.input(tokens, 1, index_bytes);
    x = add(tape, x, embedding(tape, positions, std::max(decoder.positions, tokens), decoder.width));
  }
  return dropout(tape, reduce_from_tensor_parallel(tape, x), decoder.embedding_dropout);
}

Tensor add_branch(Tape& tape, const Decoder& decoder, const Tensor& x, const Tensor& branch) {
  if (!decoder.residual_dropout) return add(tape, x, branch);
  tape.unit("dropout");
  if (!tape.fused()) return add(tape, x, dropout(tape, branch, true));
  const Tensor y = pointwise(tape, {x, branch}, x, {.extra_bytes = x.elements(), .kernels = 1, .backward = 1.5});
  if (branch.gradient) tape.save_extra(x.elements());
  return y;
}

Tensor causal_attention(Tape& tape, const Decoder& decoder, const Tensor& x) {
  Attention attention = decoder.attention;
  attention.causal = true;
  Projections heads = rotate(tape, attention, project(tape, attention, x), true);
  if (decoder.copies_cache && !tape.fused()) {
    tape.unit("cached key and value");
    heads.key = copy(tape, heads.key);
    heads.value = copy(tape, heads.value);
  }
  return project_output(tape, attention, attend(tape, attention, heads, true), x.width);
}

/// Cross-entropy on 32-bit logits, whose probabilities the backward needs.
void add_loss(Tape& tape, const Tensor& logits) {
  const Tensor wide = cast(tape, logits, float_bytes);
  // Megatron takes the maximum, subtracts it, exponentiates, sums and divides, all in place. PyTorch's backward holds
  // two more tensors of that size.
  const Tensor probabilities =
      tape.fused() ? pointwise(tape, {wide}, wide, {.extra_bytes = 6 * wide.bytes(), .kernels = 5, .backward = 0.25})
                   : pointwise(tape, {wide}, wide, {.extra_bytes = wide.bytes(), .kernels = 2, .backward = 1.5});
  tape.save(probabilities);
  tape.layer().loss_bytes = probabilities.bytes();
  tape.layer().workspace_bytes = tape.fused() ? logits.bytes() : 2 * wide.bytes();
  if (tape.tp() == 1) return;
  // Each token's largest logit, its target's logit and its sum of exponentials.
  for (int i = 0; i < 3; ++i) tape.layer().collectives.push_back({Collective::all_reduce, logits.rows * float_bytes});
}

}  // namespace

double sequence_length(const WorkloadRequest& request, double positions) {
  return read_context(request, std::min(positions, 4096.0));
}

Activation read_decoder_activation(Config& config, const std::string& key, const std::string& fallback) {
  static constexpr Named<Activation> activations[] = {
      {"gelu", Activation::smooth},           {"gelu_pytorch_tanh", Activation::smooth},
      {"silu", Activation::smooth},           {"swish", Activation::smooth},
      {"mish", Activation::smooth},           {"relu", Activation::relu},
      {"gelu_new", Activation::gelu_formula}, {"quick_gelu", Activation::gelu_sigmoid},
  };
  return config.choice(key, activations, fallback);
}

Outcome<Workload> build_decoder(Config& config, Tape& tape, const Decoder& decoder) {
  read_common_keys(config);
  if (tape.request().latent || tape.request().resolution) {
    throw InputError(tape.request().place_of(tape.request().latent ? "latent" : "resolution"),
                     "a language model has neither pixels nor a latent; give its length with --context");
  }
  const double vocabulary = padded_vocabulary(tape, decoder.vocabulary);
  Tensor x = embed_tokens(tape, decoder, vocabulary);
  for (int i = 0; i < decoder.blocks; ++i) {
    const std::string path = fmt::format("{}.{}", decoder.blocks_path, i);
    tape.cut({x}, Boundary::block, path, "attn");
    x = add_branch(tape, decoder, x, causal_attention(tape, decoder, norm_unit(tape, x, decoder.norm)));
    tape.cut({x}, Boundary::continuation, path, "ff");
    x = add_branch(tape, decoder, x, feed_forward(tape, decoder.feed_forward, norm_unit(tape, x, decoder.norm)));
  }

  tape.cut({x}, Boundary::outside_blocks, decoder.norm_path);
  x = norm_unit(tape, x, decoder.norm);
  // The logits are not kept, so the loss is recomputed together with them.
  tape.unit("loss");
  const Tensor logits =
      linear(tape, x, vocabulary, {.bias = false, .split = Split::columns, .tied_to = decoder.tied_head ? 0 : -1});
  add_loss(tape, logits);
  const double workspace = tape.layer().workspace_bytes;
  Outcome<Workload> workload = tape.finish(logits);
  // No residual passes by the head.
  if (workload) workload->layers.back().workspace_bytes = workspace;
  return workload;
}

}  // namespace bubblesim::models
