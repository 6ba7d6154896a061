// A whole sweep of small points, from the study's text to its three files, by number of jobs; and the same points in a
// plain loop, whose difference from one job is the sweep's overhead. Read the Time column.
#include "study/sweep/sweep.hpp"

#include <benchmark/benchmark.h>

#include "cli/output/sweep_files.hpp"
#include "study/sweep/row.hpp"
#include "tests/support/files.hpp"

namespace bubblesim {
namespace {

/// 1F1B at 8 stages and around 64 microbatches: 512 points.
sweep::Study small_points() {
  std::string text =
      "workload: tiny-unet\nplatform: a100-2x8-ethernet\npp: 8\ndp: 1\ngrid:\n  microbatch-size: [1, 2, 3, 4, 5, 6, 7, "
      "8]\n  microbatches:\n";
  for (int count = 33; count <= 96; ++count) text += "  - " + std::to_string(count) + '\n';
  return sweep::parse_study(text, "study.yaml");
}

void sweep_with_jobs(benchmark::State& state) {
  while (state.KeepRunning()) {
    const testing::Scratch out;
    const sweep::Study study = small_points();
    sweep::check_study(study);
    sweep::run_shard(study, {.out = out.path(), .jobs = static_cast<int>(state.range(0))});
    benchmark::DoNotOptimize(output::merge_sweep(out.path())->summary.size());
  }
}

void points_in_a_loop(benchmark::State& state) {
  const sweep::Study study = small_points();
  Resources resources;
  while (state.KeepRunning()) {
    for (int point = 0; point < study.points; ++point)
      benchmark::DoNotOptimize(sweep::answer_point(study, point, resources));
  }
}

BENCHMARK(sweep_with_jobs)->Arg(1)->Arg(2)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK(points_in_a_loop)->Unit(benchmark::kMillisecond)->UseRealTime();

}  // namespace
}  // namespace bubblesim
