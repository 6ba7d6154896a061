#include <benchmark/benchmark.h>

#include "planners/strategies.hpp"
#include "sim/models/load.hpp"

namespace bubblesim {
namespace {

/// sdxl at pp 8 on v100-2x8, where microbatches of 4 need recomputation to fit. The argument is their count.
void plan_sdxl(benchmark::State& state, const char* name) {
  const Workload workload = *load_workload({.source = "sdxl"});
  Engine engine(load_platform("v100-2x8"));
  const Strategy& strategy = row_named(strategies(), name, "strategy", {});
  const Job job{
      workload, engine, {.pp = 8, .dp = 2, .microbatch_size = 4, .microbatches = static_cast<int>(state.range(0))}};
  while (state.KeepRunning()) benchmark::DoNotOptimize(make_plan(strategy, job));
}

// Some strategies simulate, which happens in a child process.
void sizes(benchmark::internal::Benchmark* timing) {
  timing->Arg(8)->Arg(32)->Unit(benchmark::kMillisecond)->UseRealTime();
}

BENCHMARK_CAPTURE(plan_sdxl, 1f1b, "1f1b")->Apply(sizes);
BENCHMARK_CAPTURE(plan_sdxl, hanayo, "hanayo")->Apply(sizes);
BENCHMARK_CAPTURE(plan_sdxl, zbv, "zbv")->Apply(sizes);
BENCHMARK_CAPTURE(plan_sdxl, pulse, "pulse")->Apply(sizes);
BENCHMARK_CAPTURE(plan_sdxl, adapipe, "adapipe")->Apply(sizes);
BENCHMARK_CAPTURE(plan_sdxl, auto, "auto") -> Apply(sizes);

}  // namespace
}  // namespace bubblesim
