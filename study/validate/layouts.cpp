#include "study/validate/layouts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/core/units.hpp"
#include "sim/cost/layer_time.hpp"
#include "sim/graph/graph_builder.hpp"
#include "sim/inference/footprint.hpp"
#include "study/answer/answer.hpp"
#include "study/request/groups.hpp"
#include "study/request/stack_flags.hpp"
#include "study/validate/row_setup.hpp"

namespace bubblesim::validate {
namespace {

/// Adds the row's cluster and stack, and applies its `options` cell.
Request completed(Request request, const RunRow& row, const std::string& stack,
                  const std::vector<OptionGroup>& groups) {
  request.platform.cluster = row_cluster(row, stack);
  request.set(&PlatformRequest::stack, stack);
  const std::vector<Option> known = options_in(groups);
  for (const std::string& item : split(row.text("options"), " ")) {
    if (item.empty()) continue;
    const std::size_t equals = item.find('=');
    const Option& option = row_named(known, item.substr(0, equals), "option", row.place("options"));
    request.read(option, equals == std::string::npos ? "on" : item.substr(equals + 1), row.place("options"));
  }
  imply_stack_flags(request, groups);
  return request;
}

std::string cluster_text(const platform::ClusterSpec& cluster) {
  std::string text = fmt::format("{} of {} {}", counted(cluster.nodes, "node"), cluster.gpus_per_node, cluster.gpu);
  if (cluster.nodes == 1) return text;
  return text + fmt::format(", each with {} of {}", counted(cluster.nics.value_or(1), "NIC"),
                            format_rate(cluster.nic_rate.value_or(0)));
}

std::string request_text(const Request& request) {
  std::string text = cluster_text(request.platform.cluster) + ":";
  for (const Given& given : request.given) {
    if (given.name != "platform") text += fmt::format(" --{}={}", given.name, given.text);
  }
  return text;
}

const Result& simulated(const std::vector<Result>& results, const RunRow& row) {
  const Result& result = results.at(0);
  if (!result.detail) throw InputError(row.place(""), result.reason);
  return result;
}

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

template <Request (*request_of)(const RunRow&)>
Prediction predict_training(const RunRow& row, const std::string& stack) {
  const Request request = completed(request_of(row), row, stack, training_groups());
  Resources resources;
  const std::vector<Result> results = answer::answer_training(request, resources, "");
  const Simulation& simulation = simulated(results, row).detail->simulation;
  return {.seconds = runs_without_barrier(row) ? longest_gpu_span(simulation) : simulation.metrics.seconds,
          .peak_bytes = simulation.metrics.peak_memory_bytes,
          .read_as = request_text(request)};
}

Prediction predict_image(const RunRow& row, const std::string& stack) {
  Request request = image_request(row);
  // To the microsecond, so that the flags that the row is reported as give the same figure.
  const double decode_seconds = std::round(row_decode_seconds(row, stack) * 1e6) / 1e6;
  request.set(&inference::planning::InferenceSettings::decode_seconds, decode_seconds, {},
              fmt::format("{:.6f}", decode_seconds));
  request = completed(std::move(request), row, stack, inference_groups());
  Resources resources;
  const std::vector<Result> results = answer::answer_inference(request, resources);
  const Result& result = simulated(results, row);
  const Metrics& metrics = result.metrics();
  Prediction prediction{
      .seconds = metrics.seconds, .peak_bytes = metrics.peak_memory_bytes, .read_as = request_text(request)};
  if (row.integer("gpus", 1) > 1) prediction.speedup = result.inference.speedup;
  return prediction;
}

/// `infer` makes one image per GPU, so a batch of images is timed layer by layer, as its passes are.
Prediction predict_step(const RunRow& row, const std::string& stack) {
  const Request request = completed(image_request(row), row, stack, inference_groups());
  Resources resources;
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
          .read_as = request_text(request)};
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

Prediction predict_collective(const RunRow& row, const std::string& stack) {
  std::vector<Worker> group{{.gpus = row.integer("gpus", std::nullopt, 2)}};
  const double bytes = parse_bytes(row.required("bytes"), row.place("bytes"));
  // The GPUs are the first of a whole node, whose wiring they keep.
  RunRow node = row;
  node.cells["gpus"] = std::to_string(std::max(group.front().gpus, row.integer("gpus_per_node", 8)));
  const Request request = completed({}, node, stack, {platform_options()});
  Engine engine(requested_platform(request));
  const Collective kind = row_collective(row);
  // For an all-to-all, nccl-tests gives the size of one GPU's buffer.
  const double whole = kind == Collective::all_to_all ? bytes * group.front().gpus : bytes;
  graph::GraphBuilder builder(engine, std::move(group));
  builder.collective(builder.pattern_inside(kind, 0), {Role::gradient_reduction}, whole);
  return {.seconds = to_seconds(engine.run(std::move(builder).finish()).makespan),
          .peak_bytes = bytes,
          .read_as = cluster_text(request.platform.cluster)};
}

}  // namespace

const TableLayout& layout_of(const RunTable& table) {
  static const std::vector<TableLayout> known{
      {"transformer_training",
       {"layers", "hidden", "gpu"},
       "iter_s",
       1,
       {"layers", "hidden", "seq", "gpu", "gpus", "global_batch"},
       predict_training<transformer_training_request>},
      {"diffusion_training",
       {"model", "global_batch", "gpu"},
       "iter_s",
       1,
       {"model", "resolution", "gpu", "global_batch"},
       predict_training<diffusion_training_request>},
      {"inference_multi_gpu",
       {"model", "gpus", "gpu"},
       "latency_s",
       1,
       {"model", "resolution", "steps", "guidance", "gpu", "engine"},
       predict_image},
      {"inference_single_gpu",
       {"model", "gpu"},
       "step_ms",
       1e-3,
       {"model", "resolution", "images", "guidance", "engine"},
       predict_step},
      {"collectives",
       {"bytes", "gpus", "gpu", "collective"},
       "time_us",
       1e-6,
       {"gpu", "bytes", "collective"},
       predict_collective},
      {"allreduce", {"bytes", "gpus", "gpu"}, "time_us", 1e-6, {"gpu", "bytes"}, predict_collective}};
  const auto has = [&](const std::string& column) { return std::ranges::count(table.columns, column) > 0; };
  for (const TableLayout& layout : known) {
    if (std::ranges::all_of(layout.known_by, has)) return layout;
  }
  throw InputError({table.file},
                   "these are not the headings of a table of runs; it needs gpu, and model, bytes, or "
                   "layers and hidden (docs/validation.md)");
}

}  // namespace bubblesim::validate
