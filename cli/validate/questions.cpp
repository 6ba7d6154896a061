#include "cli/validate/questions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/validate/row_setup.hpp"
#include "sim/core/limits.hpp"

namespace bubblesim {
namespace {

/// Llama's. It gives the Zero Bubble paper's models, whose vocabulary is not stated, the sizes by which they are named.
constexpr int unstated_vocabulary = 32'000;

void set_language_model(const RunRow& row, Options& options) {
  const bool llama = row.mentions("family", "llama");
  if (!llama && lower(row.text("family", "gpt")).find("gpt") == std::string::npos) {
    throw InputError(row.place("family"), unknown_name("family", row.text("family"), {"gpt", "llama"}));
  }
  const auto set = [&](const char* key, const std::string& column, std::optional<int> fallback = std::nullopt) {
    options.add("set", fmt::format("{}={}", key, row.integer(column, fallback)), row.place(column));
  };
  options.set("workload", llama ? "llama2-70b" : "gpt3-175b");
  set(llama ? "num_hidden_layers" : "n_layer", "layers");
  set(llama ? "hidden_size" : "n_embd", "hidden");
  set(llama ? "num_attention_heads" : "n_head", "heads");
  set(llama ? "max_position_embeddings" : "n_positions", "seq");
  set("vocab_size", "vocab", unstated_vocabulary);
  if (llama) set("num_key_value_heads", "kv_heads", row.integer("heads"));
  if (llama || !row.text("ffn").empty()) set(llama ? "intermediate_size" : "n_inner", "ffn");
  if (!llama && row.integer("kv_heads", row.integer("heads")) != row.integer("heads")) {
    throw InputError(row.place("kv_heads"), "GPT has a key and a value for every head; use the family llama");
  }
  copy_cell(row, "seq", "context", options);
}

void set_batch_and_precision(const RunRow& row, Options& options) {
  copy_cell(row, "micro_batch", "microbatch-size", options);
  options.set("global-batch", row.required("global_batch"), row.place("global_batch"));
  if (row.mentions("dtype", "32") && !row.mentions("dtype", "16")) options.set("precision", "32");
}

/// Megatron gives every stage as many blocks. Where they are two short of that, the embedding and the head each take
/// a block's place. Anything else is left to `--partition blockwise`.
void set_cuts(const RunRow& row, std::int64_t stages, Options& options) {
  options.set("partition", "blockwise");
  const int blocks = row.integer("layers");
  const bool ends_count = row.mentions("framework", "fork") || blocks % stages != 0;
  if (stages == 1 || blocks > limits::layers || !ends_count || (blocks + 2) % stages != 0) return;
  std::vector<std::string> cuts;
  for (int stage = 1; stage < stages; ++stage) {
    // The embedding is layer 0, and a block is two layers.
    const std::int64_t blocks_before = stage * (blocks + 2) / stages - 1;
    cuts.push_back(std::to_string(1 + 2 * blocks_before));
  }
  options.erase("partition");
  options.set("cuts", join(cuts, ","));
}

void set_schedule(const RunRow& row, Options& options) {
  static constexpr Named<std::string_view> schedules[] = {
      {"gpipe", "gpipe"},       {"1f1b", "1f1b"},         {"1f1b-i", "interleaved"}, {"interleaved", "interleaved"},
      {"zb-1p", "zero-bubble"}, {"zb-2p", "zero-bubble"}, {"zb-h1", "zero-bubble"},  {"zb-h2", "zero-bubble"},
      {"zb-v", "zbv"}};
  const std::string schedule = lower(row.text("schedule", "1f1b"));
  std::string strategy(row_named(schedules, schedule, "schedule", row.place("schedule")).value);
  const std::int64_t pp = row.integer("pp", 1);
  int chunks = strategy == "zbv" ? 2 : 1;
  if (strategy == "interleaved" || strategy == "1f1b") {
    chunks = pp == 1 ? 1 : row.integer("chunks", strategy == "1f1b" ? 1 : 2);
    strategy = chunks == 1 ? "1f1b" : "interleaved";
  }
  options.set("strategy", strategy);
  options.set("chunks", std::to_string(chunks), row.place("chunks"));
  if (runs_without_barrier(row)) options.set("in-flight", std::to_string(2 * pp));
  // Megatron waits for its messages, except in the zero-bubble schedules.
  options.set("transfers", row.mentions("schedule", "zb") ? "overlap" : "rendezvous");
  set_cuts(row, pp * chunks, options);
}

void set_tensor_parallelism(const RunRow& row, Options& options) {
  if (row.flag("seq_parallel", false)) return options.set("sequence-parallel", "on");
  // The runs of this early version take as long as whole messages do.
  if (!row.mentions("framework", "8aa4619")) options.set("scatter-gather", "on");
}

std::string data_parallel_strategy(const RunRow& row) {
  // The first that the cell mentions.
  static constexpr Named<std::string_view> words[] = {{"grad_op", "zero2"}, {"no_shard", "ddp"}, {"full", "zero3"},
                                                      {"fsdp", "zero3"},    {"1", "zero1"},      {"2", "zero2"},
                                                      {"3", "zero3"},       {"ddp", "ddp"},      {"none", "ddp"}};
  if (row.text("sharding").empty()) return "ddp";
  for (const auto& [word, strategy] : words) {
    if (row.mentions("sharding", std::string(word)) && !row.mentions("sharding", "hybrid"))
      return std::string(strategy);
  }
  throw InputError(row.place("sharding"),
                   unknown_name("sharding", row.text("sharding"),
                                {"DDP", "ZeRO 1", "ZeRO 2", "ZeRO 3", "SHARD_GRAD_OP", "FULL_SHARD"}));
}

void set_asyncdiff(const RunRow& row, Options& options) {
  options.set("strategy", "asyncdiff");
  copy_cell(row, "async_stride", "stride", options);
  if (row.text("warmup_steps").empty()) return;
  options.set("warmup", std::to_string(std::max(1, row.integer("warmup_steps", 0, 0))), row.place("warmup_steps"));
}

void set_parallel_method(const RunRow& row, Options& options) {
  const auto method = [&](const char* word) { return row.mentions("method", word); };
  if (method("async")) return set_asyncdiff(row, options);
  if (method("hybrid")) return options.set("strategy", "hybrid-cfg");
  const std::vector<std::string> methods{"xdit", "distri", "pipe", "ulysses", "cfg"};
  if (!row.text("method").empty() &&
      std::ranges::none_of(methods, [&](const std::string& word) { return row.mentions("method", word); })) {
    throw InputError(row.place("method"),
                     unknown_name("method", row.text("method"),
                                  {"AsyncDiff", "CFG", "DistriFusion", "Hybridiff", "PipeFusion", "Ulysses", "xDiT"}));
  }
  const int halves = row.integer("cfg", 1);
  const bool patches = row.integer("patch", 1) > 1;
  if (patches && row.integer("ulysses", 1) > 1) {
    throw InputError(row.place("ulysses"), "no strategy combines patches with Ulysses; give only one of them");
  }
  const bool distrifusion = method("distri");
  const bool only_halves = halves == 2 && row.integer("gpus") == 2;
  options.set("strategy", distrifusion                ? "distrifusion"
                          : only_halves               ? "cfg"
                          : patches || method("pipe") ? "pipefusion"
                                                      : "ulysses");
  options.set("cfg-split", halves == 2 ? "on" : "off", row.place("cfg"));
  if (row.text("warmup_steps").empty()) return;
  // DistriFusion does not count the first step among its warm-up.
  const int exact_steps = row.integer("warmup_steps", 0, 0) + (distrifusion ? 1 : 0);
  options.set("warmup", std::to_string(std::max(1, exact_steps)), row.place("warmup_steps"));
}

}  // namespace

bool runs_without_barrier(const RunRow& row) {
  return row.mentions("schedule", "zb-2p") || row.mentions("schedule", "zb-h2");
}

Options transformer_training_question(const RunRow& row) {
  Options options;
  set_language_model(row, options);
  set_batch_and_precision(row, options);
  set_schedule(row, options);
  options.set("pp", "1");
  for (const char* same : {"tp", "pp", "dp", "recompute"}) copy_cell(row, same, same, options);
  if (row.integer("tp", 1) > 1) set_tensor_parallelism(row, options);

  options.set("kernels", "fused");
  // Gradients are reduced after the last backward, all at once.
  options.set("bucket", "1000TB");
  if (row_stack(row) == "transformer-engine") {
    options.set("gradient-precision", "32");
    options.set("sharding", "optimizer");
  } else {
    options.set("attention", "plain");
  }
  return options;
}

Options diffusion_training_question(const RunRow& row) {
  Options options;
  set_diffusion_model(row, options);
  set_batch_and_precision(row, options);
  options.set("strategy", data_parallel_strategy(row));
  options.set("dp", row.required("gpus"), row.place("gpus"));
  if (row.mentions("attention", "plain") || row.mentions("attention", "math")) options.set("attention", "plain");
  return options;
}

Options image_question(const RunRow& row) {
  Options options;
  set_diffusion_model(row, options);
  if (row_stack(row) == "compile") options.set("kernels", "fused");
  if (row.mentions("dtype", "32")) options.set("precision", "32");
  options.set("guidance", row.flag("guidance", true) ? "on" : "off");
  copy_cell(row, "steps", "steps", options);
  options.set("gpus", std::to_string(row.integer("gpus", 1)), row.place("gpus"));
  options.set("strategy", "single");
  if (row.integer("gpus", 1) > 1) set_parallel_method(row, options);
  return options;
}

}  // namespace bubblesim
