#include <fmt/core.h>

#include <algorithm>

#include "sim/core/limits.hpp"
#include "study/validate/row_setup.hpp"

namespace bubblesim::validate {
namespace {

/// Llama's. It gives the Zero Bubble paper's models, whose vocabulary is not stated, the sizes by which they are named.
constexpr int unstated_vocabulary = 32'000;

/// Gives an option the cell of `column`, unless that is empty.
template <class Member>
void copy_cell(const RunRow& row, const std::string& column, Member member, Request& request) {
  if (!row.text(column).empty()) request.read(member, row.text(column), row.place(column));
}

void set_language_model(const RunRow& row, Request& request) {
  const bool llama = row.mentions("family", "llama");
  if (!llama && lowercase(row.text("family", "gpt")).find("gpt") == std::string::npos) {
    throw InputError(row.place("family"), unknown_name("family", row.text("family"), {"gpt", "llama"}));
  }
  const auto set = [&](const char* key, const std::string& column, std::optional<int> fallback = std::nullopt) {
    request.read(&WorkloadRequest::sets, fmt::format("{}={}", key, row.integer(column, fallback)), row.place(column));
  };
  request.set(&WorkloadRequest::source, llama ? "llama2-70b" : "gpt3-175b");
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
  copy_cell(row, "seq", &WorkloadRequest::context, request);
}

/// A cell that names both 16 and 32 bits is mixed precision.
void set_precision(const RunRow& row, Request& request) {
  const auto set = [&](const char* name) { request.read(&WorkloadRequest::precision, name, row.place("dtype")); };
  if (row.mentions("dtype", "fp8")) return set("fp8");
  if (row.mentions("dtype", "32") && !row.mentions("dtype", "16")) set(row.mentions("dtype", "tf32") ? "tf32" : "32");
}

void set_batch_and_precision(const RunRow& row, Request& request) {
  copy_cell(row, "micro_batch", &Degrees::microbatch_size, request);
  request.read(&Degrees::global_batch, row.required("global_batch"), row.place("global_batch"));
  set_precision(row, request);
}

/// Megatron gives every stage as many blocks. Where they are two short of that, the embedding and the head each take
/// a block's place. Anything else is left to `--partition blockwise`.
void set_cuts(const RunRow& row, std::int64_t stages, Request& request) {
  const int blocks = row.integer("layers");
  const bool ends_count = row.mentions("framework", "fork") || blocks % stages != 0;
  if (stages == 1 || blocks > limits::layers || !ends_count || (blocks + 2) % stages != 0)
    return request.set(&Settings::partition, PartitionRule::blockwise);
  std::vector<int> cuts;
  for (int stage = 1; stage < stages; ++stage) {
    // The embedding is layer 0, and a block is two layers.
    const std::int64_t blocks_before = stage * (blocks + 2) / stages - 1;
    cuts.push_back(static_cast<int>(1 + 2 * blocks_before));
  }
  request.set(&Settings::cuts, cuts);
}

void set_schedule(const RunRow& row, Request& request) {
  static constexpr Named<std::string_view> schedules[] = {
      {"gpipe", "gpipe"},       {"1f1b", "1f1b"},         {"1f1b-i", "interleaved"}, {"interleaved", "interleaved"},
      {"zb-1p", "zero-bubble"}, {"zb-2p", "zero-bubble"}, {"zb-h1", "zero-bubble"},  {"zb-h2", "zero-bubble"},
      {"zb-v", "zbv"}};
  const std::string schedule = lowercase(row.text("schedule", "1f1b"));
  std::string strategy(row_named(schedules, schedule, "schedule", row.place("schedule")).value);
  const std::int64_t pp = row.integer("pp", 1);
  int chunks = strategy == "zbv" ? 2 : 1;
  if (strategy == "interleaved" || strategy == "1f1b") {
    chunks = pp == 1 ? 1 : row.integer("chunks", strategy == "1f1b" ? 1 : 2);
    strategy = chunks == 1 ? "1f1b" : "interleaved";
  }
  request.set(&Request::strategies, strategy);
  request.set(&Settings::chunks, chunks, row.place("chunks"));
  if (runs_without_barrier(row)) request.set(&Settings::in_flight, static_cast<int>(std::min(2 * pp, limits::tasks)));
  // Megatron waits for its messages, except in the zero-bubble schedules.
  request.set(&Settings::transfers, row.mentions("schedule", "zb") ? Transfers::overlap : Transfers::rendezvous);
  set_cuts(row, pp * chunks, request);
}

void set_tensor_parallelism(const RunRow& row, Request& request) {
  const bool sequence_parallel = row.flag("seq_parallel", false);
  if (sequence_parallel) request.set(&WorkloadRequest::sequence_parallel, true);
  // The runs of this early version take as long as whole messages do.
  request.set(&WorkloadRequest::scatter_gather, !sequence_parallel && !row.mentions("framework", "8aa4619"));
}

std::string data_parallel_strategy(const RunRow& row) {
  // The first that the cell mentions.
  static constexpr Named<std::string_view> words[] = {{"hybrid", "hsdp"},  {"hsdp", "hsdp"},  {"grad_op", "zero2"},
                                                      {"no_shard", "ddp"}, {"full", "zero3"}, {"fsdp", "zero3"},
                                                      {"1", "zero1"},      {"2", "zero2"},    {"3", "zero3"},
                                                      {"ddp", "ddp"},      {"none", "ddp"}};
  if (row.text("sharding").empty()) return "ddp";
  for (const auto& [word, strategy] : words) {
    if (row.mentions("sharding", std::string(word))) return std::string(strategy);
  }
  throw InputError(row.place("sharding"),
                   unknown_name("sharding", row.text("sharding"),
                                {"DDP", "ZeRO 1", "ZeRO 2", "ZeRO 3", "SHARD_GRAD_OP", "FULL_SHARD", "HYBRID_SHARD"}));
}

void set_asyncdiff(const RunRow& row, Request& request) {
  request.set(&Request::strategies, "asyncdiff");
  copy_cell(row, "async_stride", &inference::planning::InferenceSettings::stride, request);
  if (row.text("warmup_steps").empty()) return;
  request.set(&inference::planning::InferenceSettings::warmup, std::max(1, row.integer("warmup_steps", 0, 0)),
              row.place("warmup_steps"));
}

void set_parallel_method(const RunRow& row, Request& request) {
  const auto method = [&](const char* word) { return row.mentions("method", word); };
  if (method("async")) return set_asyncdiff(row, request);
  if (method("hybrid")) return request.set(&Request::strategies, "hybrid-cfg");
  if (!row.text("method").empty() &&
      std::ranges::none_of(std::array{"xdit", "distri", "pipe", "ulysses", "cfg"}, method)) {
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
  request.set(&Request::strategies, distrifusion                ? "distrifusion"
                                    : only_halves               ? "cfg"
                                    : patches || method("pipe") ? "pipefusion"
                                                                : "ulysses");
  request.set(&inference::planning::InferenceSettings::cfg_split, halves == 2, row.place("cfg"));
  if (row.text("warmup_steps").empty()) return;
  // DistriFusion does not count the first step among its warm-up.
  const int exact_steps = row.integer("warmup_steps", 0, 0) + (distrifusion ? 1 : 0);
  request.set(&inference::planning::InferenceSettings::warmup, std::max(1, exact_steps), row.place("warmup_steps"));
}

}  // namespace

bool runs_without_barrier(const RunRow& row) {
  return row.mentions("schedule", "zb-2p") || row.mentions("schedule", "zb-h2");
}

Request transformer_training_request(const RunRow& row) {
  Request request;
  set_language_model(row, request);
  set_batch_and_precision(row, request);
  set_schedule(row, request);
  request.set(&Degrees::pp, 1);
  copy_cell(row, "tp", &Degrees::tp, request);
  copy_cell(row, "pp", &Degrees::pp, request);
  copy_cell(row, "dp", &Degrees::dp, request);
  copy_cell(row, "recompute", &Settings::recompute, request);
  if (row.integer("tp", 1) > 1) set_tensor_parallelism(row, request);

  request.set(&WorkloadRequest::kernels, KernelSet::fused);
  // Gradients are reduced after the last backward, all at once.
  request.set(&Settings::bucket_bytes, 1e15, {}, "1000TB");
  if (row_stack(row) == "transformer-engine") {
    request.set(&WorkloadRequest::gradient_precision, 32);
    request.set(&Settings::sharding, Sharding::optimizer);
  } else {
    request.set(&WorkloadRequest::attention, AttentionKernel::plain);
  }
  return request;
}

Request diffusion_training_request(const RunRow& row) {
  Request request;
  set_diffusion_model(row, request);
  set_batch_and_precision(row, request);
  request.set(&Request::strategies, data_parallel_strategy(row));
  if (row.mentions("sharding", "grad_op")) request.set(&Settings::sharding_style, ShardingStyle::fsdp);
  request.read(&Degrees::dp, row.required("gpus"), row.place("gpus"));
  if (row.mentions("attention", "plain") || row.mentions("attention", "math"))
    request.set(&WorkloadRequest::attention, AttentionKernel::plain);
  return request;
}

Request image_request(const RunRow& row) {
  Request request;
  set_diffusion_model(row, request);
  if (row_stack(row) == "compile") request.set(&WorkloadRequest::kernels, KernelSet::fused);
  set_precision(row, request);
  request.set(&inference::planning::InferenceSettings::guidance, row.flag("guidance", true));
  copy_cell(row, "steps", &inference::planning::InferenceSettings::steps, request);
  request.set(&Request::gpus, row.integer("gpus", 1), row.place("gpus"));
  request.set(&Request::strategies, "single");
  if (row.integer("gpus", 1) > 1) set_parallel_method(row, request);
  return request;
}

}  // namespace bubblesim::validate
