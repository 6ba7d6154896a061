#include "study/validate/row_requests.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/core/limits.hpp"
#include "sim/core/presets.hpp"
#include "sim/core/units.hpp"
#include "study/request/command_text.hpp"
#include "study/request/groups.hpp"
#include "study/request/stack_flags.hpp"
#include "study/validate/row_cluster.hpp"
#include "study/validate/vocabulary.hpp"

namespace bubblesim::validate {
namespace {

using inference::planning::InferenceSettings;

constexpr int unstated_vocabulary = 32'000;
constexpr int pixels_per_latent = 8;

/// Gives an option the cell of `column`, unless that is empty.
template <class Member>
void copy_cell(const RunRow& row, const std::string& column, Member member, Request& request) {
  if (!row.text(column).empty()) request.read(member, row.text(column), row.place(column));
}

void set_language_model(const RunRow& row, Request& request) {
  static constexpr Named<bool> families[] = {{"gpt", false},  {"gpt2", false},  {"gpt3", false},
                                             {"llama", true}, {"llama2", true}, {"llama3", true}};
  const bool llama =
      row_named(families, join(split(row.words("family", "gpt"), " "), ""), "family", row.place("family")).value;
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

void set_diffusion_model(const RunRow& row, Request& request) {
  const std::string model = row.required("model");
  const bool exact = model.find('/') != std::string::npos || preset_text("workloads", model, ".json");
  // Any other name is left to --workload, which refuses what it does not know.
  if (const auto flags = exact ? std::nullopt : flags_for_cell(row, "model", "model")) {
    give_flags(*flags, row.place("model"), input_groups(), request);
  } else {
    request.set(&WorkloadRequest::source, model, row.place("model"));
  }
  if (row.text("resolution").empty()) return;
  const auto latent_side = [&](const std::string& side) {
    return std::to_string(
        parse_integer(side, pixels_per_latent, pixels_per_latent * max_latent_side, row.place("resolution")) /
        pixels_per_latent);
  };
  request.read(&WorkloadRequest::latent, join(transformed(split(row.text("resolution"), "xX"), latent_side), "x"),
               row.place("resolution"));
}

/// Adds the row's cluster and its `options` cell, and then what its stack implies.
Request completed(Request request, const RunRow& row, int gpus) {
  const std::vector<OptionGroup>& groups = groups_for(request);
  copy_cell(row, "stack", &PlatformRequest::stack, request);
  set_cluster(row, gpus, request);
  std::vector<std::string> words = shell_words(row.text("options"), row.place("options"));
  for (std::string& word : words) word.insert(0, "--");
  for (const Given& flag : flags_in(words, groups, row.place("options")))
    request.read(*find_option(groups, flag.name), flag.text, row.place("options"));
  imply_stack_flags(request, groups);
  return request;
}

void set_batch_and_precision(const RunRow& row, Request& request) {
  copy_cell(row, "micro_batch", &Degrees::microbatch_size, request);
  request.read(&Degrees::global_batch, row.required("global_batch"), row.place("global_batch"));
  read_description(row, "dtype", input_groups(), request);
}

/// Megatron gives every stage as many blocks. Where they are two short of that, the embedding and the head each take
/// a block's place. Anything else is left to `--partition blockwise`.
void set_cuts(const RunRow& row, std::int64_t stages, Request& request) {
  const int blocks = row.integer("layers");
  if (stages == 1 || blocks > limits::layers || blocks % stages == 0 || (blocks + 2) % stages != 0)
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
  request.set(&Settings::transfers, schedule.starts_with("zb") ? Transfers::overlap : Transfers::rendezvous);
  set_cuts(row, pp * chunks, request);
}

void set_asyncdiff(const RunRow& row, Request& request) {
  request.set(&Request::strategies, "asyncdiff");
  copy_cell(row, "async_stride", &InferenceSettings::stride, request);
  if (row.text("warmup_steps").empty()) return;
  request.set(&InferenceSettings::warmup, std::max(1, row.integer("warmup_steps", 0, 0)), row.place("warmup_steps"));
}

enum class ParallelMethod : std::uint8_t { by_degrees, asyncdiff, distrifusion, hybridiff, pipefusion };

void set_parallel_method(const RunRow& row, Request& request) {
  using enum ParallelMethod;
  static constexpr Named<ParallelMethod> methods[] = {
      {"asyncdiff", asyncdiff}, {"cfg", by_degrees},        {"distrifusion", distrifusion},
      {"hybridiff", hybridiff}, {"pipefusion", pipefusion}, {"ulysses", by_degrees},
      {"xdit", by_degrees}};
  const ParallelMethod method = row_named(methods, row.words("method", "ulysses"), "method", row.place("method")).value;
  if (method == asyncdiff) return set_asyncdiff(row, request);
  if (method == hybridiff) return request.set(&Request::strategies, "hybrid-cfg");
  if (row.words("method") == "xdit" && !request.platform.stack) request.set(&PlatformRequest::stack, "xdit");
  const int halves = row.integer("cfg", row.words("method") == "cfg" ? 2 : 1, 1);
  const bool patches = method == pipefusion || row.integer("patch", 1) > 1;
  const bool only_halves = halves == 2 && row.integer("gpus") == 2;
  request.set(&Request::strategies, method == distrifusion ? "distrifusion"
                                    : only_halves          ? "cfg"
                                    : patches              ? "pipefusion"
                                                           : "ulysses");
  request.set(&InferenceSettings::cfg_split, halves == 2, row.place("cfg"));
  if (patches && row.integer("ulysses", 1) > 1) copy_cell(row, "ulysses", &InferenceSettings::ulysses, request);
  if (row.text("warmup_steps").empty()) return;
  // DistriFusion does not count the first step among its warm-up.
  const int exact_steps = row.integer("warmup_steps", 0, 0) + (method == distrifusion ? 1 : 0);
  request.set(&InferenceSettings::warmup, std::max(1, exact_steps), row.place("warmup_steps"));
}

Request denoising_request(const RunRow& row, bool whole_image) {
  Request request;
  request.workload.inference = true;
  set_diffusion_model(row, request);
  if (whole_image && preset_text("workloads", request.workload.source, ".json"))
    request.set(&WorkloadRequest::encoders, EncoderUse::step, row.place("model"));
  read_description(row, "engine", inference_groups(), request);
  read_description(row, "dtype", inference_groups(), request);
  request.set(&InferenceSettings::guidance, row.flag("guidance", true));
  copy_cell(row, "steps", &InferenceSettings::steps, request);
  request.set(&Request::gpus, row.integer("gpus", 1), row.place("gpus"));
  request.set(&Request::strategies, "single");
  if (row.integer("gpus", 1) > 1) set_parallel_method(row, request);
  return completed(std::move(request), row, row.integer("gpus", 1));
}

}  // namespace

const std::vector<OptionGroup>& groups_for(const Request& request) {
  return request.workload.inference ? inference_groups() : training_groups();
}

bool runs_without_barrier(const RunRow& row) {
  return row.words("schedule") == "zb 2p" || row.words("schedule") == "zb h2";
}

Request command_request(const RunRow& row) {
  const Place place = row.place("arguments");
  std::vector<std::string> words = shell_words(row.required("arguments"), place);
  std::erase(words, "--json");
  if (!words.empty() && (words.front().ends_with("bubblesim") || words.front().ends_with("scripts/run")))
    words.erase(words.begin());
  if (words.empty() || (words.front() != "run" && words.front() != "infer"))
    throw InputError(place, "start this with run or infer, and go on with that command's flags");
  const bool inference = words.front() == "infer";
  const std::vector<OptionGroup>& groups = inference ? inference_groups() : training_groups();
  Request request = read_request(flags_in(std::span(words).subspan(1), groups, place), groups);
  request.workload.inference = inference;
  const bool own_order = request.plan || request.schedule;
  if (request.strategies ? own_order || request.strategies->find(',') != std::string::npos : inference)
    throw InputError(place, "a row is one run; name exactly one --strategy");
  return request;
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
  if (row.integer("tp", 1) > 1) {
    const bool sequence_parallel = row.flag("seq_parallel", false);
    if (sequence_parallel) request.set(&WorkloadRequest::sequence_parallel, true);
    request.set(&WorkloadRequest::scatter_gather, !sequence_parallel);
  }
  // Gradients are reduced after the last backward, all at once.
  request.set(&Settings::bucket_bytes, 1e15, {}, "1000TB");
  request.set(&PlatformRequest::stack, "megatron");
  read_description(row, "framework", training_groups(), request);
  double degrees = 1;
  for (const char* column : {"tp", "pp", "dp"}) degrees *= row.integer(column, 1);
  return completed(std::move(request), row,
                   row.integer("gpus", static_cast<int>(std::min<double>(degrees, limits::gpus))));
}

Request diffusion_training_request(const RunRow& row) {
  Request request;
  set_diffusion_model(row, request);
  set_batch_and_precision(row, request);
  request.set(&Request::strategies, "ddp");
  request.read(&Degrees::dp, row.required("gpus"), row.place("gpus"));
  for (const char* column : {"sharding", "attention", "engine"})
    read_description(row, column, training_groups(), request);
  return completed(std::move(request), row, row.integer("gpus"));
}

Request image_request(const RunRow& row) { return denoising_request(row, true); }
Request step_request(const RunRow& row) { return denoising_request(row, false); }

Request collective_request(const RunRow& row) {
  // The GPUs are the first of a whole node, whose wiring they keep.
  return completed({}, row, std::max(row.integer("gpus", std::nullopt, 2), row.integer("gpus_per_node", 8)));
}

Request kernel_request(const RunRow& row) { return completed({}, row, 1); }

}  // namespace bubblesim::validate
