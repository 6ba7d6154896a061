// A whole point as a sweep runs it: options, plan, lowering, SimGrid, metrics and result fields. SimGrid runs in a
// child process, which the CPU column leaves out, so read the Time column.
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "sim/graph/dependencies.hpp"
#include "sim/platform/generator.hpp"
#include "sim/workload/trace.hpp"
#include "study/answer/answer.hpp"
#include "study/result/fields.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/files.hpp"

namespace bubblesim {
namespace {

/// 1F1B on A100 nodes with a NIC per GPU, over two unequal layers per stage.
struct Point {
  explicit Point(const benchmark::State& state) {
    const auto pp = static_cast<int>(state.range(0));
    const auto dp = static_cast<int>(state.range(1));
    std::vector<double> seconds(2 * static_cast<std::size_t>(pp));
    for (std::size_t layer = 0; layer < seconds.size(); ++layer)
      seconds[layer] = 5e-3 + 1e-4 * static_cast<double>(layer * 7 % 11);
    Workload workload = testing::chain(seconds, 16e6);
    for (Layer& layer : workload.layers) {
      layer.parameters = 5e7;
      layer.saved_bytes = 2e8;
    }
    request.set(&WorkloadRequest::source, scratch.write("trace.yaml", workload::trace_text(workload)));
    request.set(&PlatformRequest::source,
                scratch.write("platform.xml",
                              platform::generate_platform({.gpu = "a100", .nodes = (pp * dp + 7) / 8, .nics = 8})));
    request.set(&Degrees::pp, pp);
    request.set(&Degrees::microbatches, static_cast<int>(state.range(2)));
  }

  Result answer() { return answer::answer_run(request, resources).front(); }

  testing::Scratch scratch;
  Request request;
  Resources resources;
};

/// The sum of the resident high-water marks of this process and its children. It counts shared pages twice.
double peak_megabytes(const std::string& process = "self") {
  double megabytes = 0;
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmHWM:")) megabytes = std::stod(line.substr(6)) * 1024 / 1e6;
  }
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::ifstream stat(entry.path() / "stat");
    std::string id;
    std::string name;
    std::string mode;
    int parent = 0;
    if (process == "self" && stat >> id >> name >> mode >> parent && parent == getpid())
      megabytes += peak_megabytes(id);
  }
  return megabytes;
}

void whole_point(benchmark::State& state) {
  Point point(state);
  state.counters["tasks"] = point.answer().detail->simulation.graph.task_count();
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(result_json(point.answer()));
  state.counters["peak_MB"] = peak_megabytes();
}

void longest_path_floor(benchmark::State& state) {
  Point point(state);
  const Result result = point.answer();
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(graph::longest_path(result.detail->simulation.graph, graph::NetworkModel::uncontended));
}

/// SimGrid's part alone, with every message a flow even where it has its links to itself.
void engine_without_shortcuts(benchmark::State& state) {
  Point point(state);
  const Result result = point.answer();
  Engine& engine = point.resources.engine(point.request);
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(engine.run(result.detail->simulation.graph, Shortcuts::off));
}

void small_sizes(benchmark::internal::Benchmark* family) {
  family->ArgNames({"pp", "dp", "microbatches"})
      ->Args({8, 1, 64})
      ->Args({16, 1, 256})
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

BENCHMARK(longest_path_floor)->Apply(small_sizes);
BENCHMARK(engine_without_shortcuts)->Apply(small_sizes);
BENCHMARK(whole_point)->Apply(small_sizes)->Args({16, 64, 64})->Args({16, 64, 640});

}  // namespace
}  // namespace bubblesim
