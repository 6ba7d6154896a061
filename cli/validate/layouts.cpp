#include "cli/validate/layouts.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <system_error>

#include "cli/inference/answer.hpp"
#include "cli/training/answer.hpp"
#include "cli/validate/questions.hpp"
#include "cli/validate/row_setup.hpp"
#include "sim/core/descriptor.hpp"
#include "sim/core/units.hpp"
#include "sim/cost/layer_time.hpp"
#include "sim/graph/graph_builder.hpp"
#include "sim/inference/footprint.hpp"

namespace bubblesim {
namespace {

/// Names the row's cluster and stack in `options`, and applies its `options` cell. The platform's file lasts as long as
/// the descriptor, so nothing is left behind by a row that is cut short.
Descriptor complete_question(const RunRow& row, const std::string& stack, const std::vector<OptionGroup>& groups,
                             Options& options) {
  Descriptor file(memfd_create("platform", 0));
  if (!file || !file.write_all(generate_platform(row_cluster(row, stack)))) {
    throw std::system_error(errno, std::generic_category(), "cannot hold the row's platform");
  }
  options.set("platform", fmt::format("/proc/self/fd/{}", file.get()), row.place("gpus"));
  options.set("stack", stack);

  const std::vector<Option> known = options_in(groups);
  for (const std::string& item : split(row.text("options"), " ")) {
    if (item.empty()) continue;
    const std::size_t equals = item.find('=');
    const Option& option = row_named(known, item.substr(0, equals), "option", row.place("options"));
    if (!option.repeats) options.erase(option.name);
    options.add(option.name, equals == std::string::npos ? "on" : item.substr(equals + 1), row.place("options"));
  }
  return file;
}

std::string cluster_text(const ClusterSpec& cluster) {
  std::string text = fmt::format("{} of {} {}", counted(cluster.nodes, "node"), cluster.gpus_per_node, cluster.gpu);
  if (cluster.nodes == 1) return text;
  return text + fmt::format(", each with {} of {}", counted(cluster.nics.value_or(1), "NIC"),
                            format_rate(cluster.nic_rate.value_or(0)));
}

std::string question_text(const RunRow& row, const std::string& stack, const Options& options) {
  std::string text = cluster_text(row_cluster(row, stack)) + ":";
  for (const auto& [name, values] : options.given()) {
    if (name == "platform") continue;
    for (const Options::Value& value : values) text += fmt::format(" --{}={}", name, value.text);
  }
  return text;
}

const Result& simulated(const std::vector<Result>& results, const RunRow& row) {
  const Result& result = results.at(0);
  if (!result.detail) throw InputError(row.place(""), result.fields.at("reason").get<std::string>());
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

template <Options (*question)(const RunRow&)>
Prediction predict_training(const RunRow& row, const std::string& stack) {
  Options options = question(row);
  const Descriptor platform = complete_question(row, stack, training_option_groups(), options);
  Resources resources;
  const std::vector<Result> results = answer_training(options, resources, "");
  const Simulation& simulation = simulated(results, row).detail->simulation;
  return {.seconds = runs_without_barrier(row) ? longest_gpu_span(simulation) : simulation.metrics.seconds,
          .peak_bytes = simulation.metrics.peak_memory_bytes,
          .read_as = question_text(row, stack, options)};
}

Prediction predict_image(const RunRow& row, const std::string& stack) {
  Options options = image_question(row);
  options.set("decode-time", fmt::format("{:.6f}", row_decode_seconds(row, stack)));
  const Descriptor platform = complete_question(row, stack, inference_option_groups(), options);
  Resources resources;
  const std::vector<Result> results = answer_inference(options, resources);
  const Result& result = simulated(results, row);
  const Metrics& metrics = result.detail->simulation.metrics;
  Prediction prediction{.seconds = metrics.seconds,
                        .peak_bytes = metrics.peak_memory_bytes,
                        .read_as = question_text(row, stack, options)};
  if (row.integer("gpus", 1) > 1) prediction.speedup = result.fields.at("speedup").get<double>();
  return prediction;
}

/// `infer` makes one image per GPU, so a batch of images is timed layer by layer, as its passes are.
Prediction predict_step(const RunRow& row, const std::string& stack) {
  Options options = image_question(row);
  const Descriptor platform = complete_question(row, stack, inference_option_groups(), options);
  Resources resources;
  const Workload& workload = *resources.workload(options);
  const GpuProfile& gpu = resources.engine(options).platform().profile(0);
  const double samples = row.integer("images", 1) * (options.enabled("guidance") ? 2.0 : 1.0);
  double seconds = 0;
  for (int layer = 0; layer < workload.layer_count(); ++layer) {
    seconds += layer_time(workload, layer, gpu, samples).forward;
  }
  return {.seconds = seconds,
          .peak_bytes = parameter_count(workload) * workload.parameter_bytes.weight +
                        samples * working_bytes(workload, {0, workload.layer_count() - 1}),
          .read_as = question_text(row, stack, options)};
}

Prediction predict_all_reduce(const RunRow& row, const std::string& stack) {
  std::vector<Worker> group{{.gpus = row.integer("gpus", std::nullopt, 2)}};
  const double bytes = parse_bytes(row.required("bytes"), row.place("bytes"));
  // The GPUs are the first of a whole node, whose wiring they keep.
  RunRow node = row;
  node.cells["gpus"] = std::to_string(std::max(group.front().gpus, row.integer("gpus_per_node", 8)));
  const ClusterSpec cluster = row_cluster(node, stack);
  Engine engine(parse_platform(generate_platform(cluster), row.file));
  GraphBuilder builder(engine, std::move(group));
  builder.collective(builder.pattern_inside(Collective::all_reduce, 0), {Role::gradient_reduction}, bytes);
  return {.seconds = to_seconds(engine.run(std::move(builder).finish()).makespan),
          .peak_bytes = bytes,
          .read_as = cluster_text(cluster)};
}

}  // namespace

const TableLayout& layout_of(const RunTable& table) {
  static const std::vector<TableLayout> known{
      {"transformer_training",
       {"layers", "hidden", "gpu"},
       "iter_s",
       1,
       {"layers", "hidden", "seq", "gpu", "gpus", "global_batch"},
       predict_training<transformer_training_question>},
      {"diffusion_training",
       {"model", "global_batch", "gpu"},
       "iter_s",
       1,
       {"model", "resolution", "gpu", "global_batch"},
       predict_training<diffusion_training_question>},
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
      {"allreduce", {"bytes", "gpus", "gpu"}, "time_us", 1e-6, {"gpu", "bytes"}, predict_all_reduce}};
  const auto has = [&](const std::string& column) { return std::ranges::count(table.columns, column) > 0; };
  for (const TableLayout& layout : known) {
    if (std::ranges::all_of(layout.known_by, has)) return layout;
  }
  throw InputError({table.file},
                   "these are not the headings of a table of runs; it needs gpu, and model, bytes, or "
                   "layers and hidden (docs/validation.md)");
}

}  // namespace bubblesim
