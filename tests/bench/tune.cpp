// `tune` for SDXL on 16 GPUs, pruned and exhaustive. SimGrid runs in child processes, which the CPU column leaves out,
// so read `cpu_seconds`.
#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include "study/answer/answer.hpp"

namespace bubblesim {
namespace {

/// Of this process and of its children that have ended.
double cpu_seconds_so_far() {
  double seconds = 0;
  for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
      seconds += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  }
  return seconds;
}

void tune_sdxl(benchmark::State& state, const char* platform, bool exhaustive) {
  Request request;
  request.set(&WorkloadRequest::source, "sdxl");
  request.set(&PlatformRequest::source, platform);
  request.set(&Degrees::global_batch, 256);
  request.set(&Request::exhaustive, exhaustive);
  const double before = cpu_seconds_so_far();
  while (state.KeepRunning()) {
    Resources resources;
    const answer::Tuning tuning = answer::answer_tuning(request, resources);
    state.SetLabel(tuning.results.front().label());
    state.counters["simulated"] = tuning.counts.simulated;
    state.counters["candidates"] = tuning.counts.candidates();
  }
  state.counters["cpu_seconds"] = {cpu_seconds_so_far() - before, benchmark::Counter::kAvgIterations};
}

BENCHMARK_CAPTURE(tune_sdxl, a100_pruned, "a100-2x8-ethernet", false)->Unit(benchmark::kSecond)->UseRealTime();
BENCHMARK_CAPTURE(tune_sdxl, a100_exhaustive, "a100-2x8-ethernet", true)->Unit(benchmark::kSecond)->UseRealTime();
BENCHMARK_CAPTURE(tune_sdxl, v100_pruned, "v100-2x8", false)->Unit(benchmark::kSecond)->UseRealTime();
BENCHMARK_CAPTURE(tune_sdxl, v100_exhaustive, "v100-2x8", true)->Unit(benchmark::kSecond)->UseRealTime();

}  // namespace
}  // namespace bubblesim
