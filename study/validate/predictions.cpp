#include "study/validate/predictions.hpp"

#include <algorithm>

#include "sim/core/units.hpp"
#include "sim/cost/kernel_time.hpp"
#include "sim/cost/layer_time.hpp"
#include "sim/graph/graph_builder.hpp"
#include "sim/inference/footprint.hpp"
#include "study/answer/answer.hpp"
#include "study/result/uncertainty.hpp"
#include "study/validate/row_requests.hpp"

namespace bubblesim::validate {
namespace {

/// Without a barrier, iterations follow each other as fast as the busiest GPU gets through its own part.
double longest_gpu_span(const Simulation& simulation) {
  const TaskGraph& graph = simulation.graph;
  std::vector<Timeline::Span> spans(graph.workers.size(), {.start = simulation.timeline.makespan});
  for (TaskId id = 0; id < graph.task_count(); ++id) {
    if (graph.tasks[id].kind != TaskKind::compute) continue;
    Timeline::Span& span = spans[graph.tasks[id].owner];
    span.start = std::min(span.start, simulation.timeline.spans[id].start);
    span.end = std::max(span.end, simulation.timeline.spans[id].end);
  }
  Nanoseconds longest = 0;
  for (const Timeline::Span& span : spans) longest = std::max(longest, span.end - span.start);
  return to_seconds(longest);
}

/// However its words are joined: all_reduce, all-reduce, AllReduce.
Collective row_collective(const RunRow& row) {
  const auto letters = [](std::string name) {
    std::erase_if(name, [](char c) { return c == '_' || c == '-' || c == ' '; });
    return lowercase(name);
  };
  const std::string cell = row.text("collective", "all_reduce");
  for (const auto& [name, kind] : collective_names) {
    if (letters(std::string(name)) == letters(cell)) return kind;
  }
  throw InputError(row.place("collective"), unknown_name("collective", cell, names_in(collective_names)));
}

/// Throws InputError if the GPU lacks the operation's arithmetic, or that version of FlashAttention.
Prediction predict_kernel(const RunRow& row, const Op& op, int flash_attention, const GpuProfile& gpu) {
  if (const auto fault = arithmetic_fault({.layers = {{.ops = {op}}}, .flash_attention = flash_attention}, gpu))
    throw InputError(row.place(""), *fault);
  const double working = cost::working_seconds(op, cost::Part::forward, 1, {.flash2 = flash_attention == 2}, gpu);
  return {.seconds = working + cost::starting_seconds(op, gpu), .peak_bytes = op.activation_bytes + op.weight_bytes};
}

}  // namespace

Prediction predict_run(const RunRow& row, const Request& request, Resources& resources) {
  const Result result =
      (request.workload.inference ? answer::answer_inference : answer::answer_run)(request, resources).at(0);
  if (!result.detail) throw InputError(row.place(""), result.reason);
  const Metrics& metrics = result.metrics();
  const double seconds = runs_without_barrier(row) ? longest_gpu_span(result.detail->simulation) : metrics.seconds;
  const double share = seconds / metrics.seconds;
  const bool shared_image = result.is_inference && result.request.inference.gpus > 1;
  return {.seconds = seconds,
          .peak_bytes = metrics.peak_memory_bytes,
          .speedup = shared_image ? std::optional(result.inference.speedup) : std::nullopt,
          .range = TimeRange{share * result.range.low, share * result.range.high},
          .out_of_memory = !result.ok(),
          .exposed_share = metrics.exposed_seconds / metrics.seconds,
          .kind = kind_of_job(*result.detail)};
}

/// `infer` makes one image per GPU, so a batch of images is timed layer by layer, as its passes are.
Prediction predict_step(const RunRow& row, const Request& request, Resources& resources) {
  const Workload& workload = *resources.workload(request);
  const GpuProfile& gpu = resources.engine(request).platform().profile(0);
  const double samples = row.integer("images", 1) * (request.inference.guidance ? 2.0 : 1.0);
  double seconds = 0;
  for (int layer = 0; layer < workload.layer_count(); ++layer) {
    seconds += layer_time(workload, layer, gpu, samples).forward;
  }
  return {.seconds = seconds,
          .peak_bytes = parameter_count(workload) * workload.parameter_bytes.weight +
                        samples * inference::working_bytes(workload, {0, workload.layer_count() - 1}),
          .kind = "inference"};
}

Prediction predict_collective(const RunRow& row, const Request& request, Resources& resources) {
  const int gpus = row.integer("gpus", std::nullopt, 2);
  const double bytes = parse_bytes(row.required("bytes"), row.place("bytes"));
  const Collective kind = row_collective(row);
  Engine& engine = resources.engine(request);
  if (gpus > engine.platform().gpu_count())
    throw InputError(row.place("options"), "these leave fewer GPUs than the row has");
  graph::GraphBuilder builder(engine, {{.gpus = gpus}});
  // For an all-to-all, nccl-tests gives the size of one GPU's buffer.
  builder.collective(builder.pattern_inside(kind, 0), {Role::gradient_reduction},
                     kind == Collective::all_to_all ? bytes * gpus : bytes);
  return {.seconds = to_seconds(engine.run(std::move(builder).finish()).makespan), .peak_bytes = bytes};
}

Prediction predict_product(const RunRow& row, const Request& request, Resources& resources) {
  static constexpr Named<bool> types[] = {{"bf16", false}, {"fp16", false}, {"fp8", true}};
  const bool fp8 = row_named(types, row.words("dtype", "bf16"), "type", row.place("dtype")).value;
  const double m = row.integer("m"), n = row.integer("n"), k = row.integer("k");
  const double operand_bytes = fp8 ? 1 : 2;
  const GpuProfile& gpu = resources.engine(request).platform().profile(0);
  Prediction prediction = predict_kernel(row,
                                         {.kind = OpKind::matmul,
                                          .flops = 2 * m * n * k,
                                          .activation_bytes = operand_bytes * m * k + 2 * m * n,
                                          .weight_bytes = operand_bytes * k * n,
                                          .rows = m,
                                          .depth = k,
                                          .columns = n,
                                          .fp8 = fp8},
                                         0, gpu);
  if (fp8) prediction.seconds = prediction.seconds.value_or(0) + cost::scaling_seconds(m, k, gpu);
  return prediction;
}

Prediction predict_attention(const RunRow& row, const Request& request, Resources& resources) {
  // The version of FlashAttention; 0 for the GPU's fastest kernel.
  static constexpr Named<int> kernels[] = {{"fa2", 2},    {"fa3", 3},        {"fa4", 3},  {"flash2", 2},
                                           {"flash3", 3}, {"flashinfer", 0}, {"cudnn", 0}};
  const int version =
      row.text("kernel").empty() ? 0 : row_named(kernels, row.words("kernel"), "kernel", row.place("kernel")).value;
  const double tokens = row.integer("tokens"), width = row.integer("head_dim");
  const double queries = tokens * row.integer("batch", 1) * row.integer("heads");
  return predict_kernel(row,
                        {.kind = OpKind::attention,
                         .flops = 4 * queries * tokens * width,
                         .activation_bytes = 4 * 2 * queries * width,
                         .rows = queries,
                         .depth = tokens,
                         .columns = width,
                         .causal = row.flag("causal", false)},
                        version, resources.engine(request).platform().profile(0));
}

}  // namespace bubblesim::validate
