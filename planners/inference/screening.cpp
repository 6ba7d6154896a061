#include "planners/inference/screening.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "sim/core/limits.hpp"
#include "sim/cost/layer_time.hpp"
#include "sim/inference/lower.hpp"

namespace bubblesim::inference::planning {
namespace {

using Verdict = Screening::Verdict;

/// About a second of simulating.
constexpr double most_screened_tasks = 1e6;

/// The latency if transfers and encoders took no time, and a ring's attention no more than its share.
double compute_bound(const InferencePlan& plan, const Workload& workload, const Platform& platform) {
  std::map<std::tuple<int, double, LayerRange>, double> known;  // By GPU type and samples.
  std::vector<double> free_at(plan.gpus), ends;
  ends.reserve(plan.operations.size());
  for (const Operation& operation : plan.operations) {
    double ready = 0;
    for (const int read : operation.reads) ready = std::max(ready, ends[read]);
    ends.push_back(ready);
    if (operation.kind != Operation::Kind::pass) continue;
    const int gpu = operation.gpus.front();
    const double samples = samples_per_gpu(operation);
    const auto [seconds, fresh] = known.try_emplace({platform.gpus[gpu].type, samples, operation.layers});
    for (int layer = operation.layers.first; fresh && layer <= operation.layers.last; ++layer)
      seconds->second += layer_time(workload, layer, platform.profile(gpu), samples).forward;
    ends.back() = free_at[gpu] = std::max(ready, free_at[gpu]) + seconds->second;
  }
  return std::ranges::max(free_at);
}

/// How much later the passes of each step end than those of the step before. The first step counts from its start.
std::vector<double> step_seconds(const TaskGraph& graph, const Timeline& timeline, int steps) {
  std::vector<Nanoseconds> marks(steps + 1);
  marks.front() = timeline.makespan;
  for (TaskId task = 0; task < graph.task_count(); ++task) {
    const Label& label = graph.tasks[task].label;
    if (label.role != Role::forward) continue;
    marks.front() = std::min(marks.front(), timeline.spans[task].start);
    marks[label.microbatch + 1] = std::max(marks[label.microbatch + 1], timeline.spans[task].end);
  }
  std::vector<double> seconds(steps);
  for (int step = 0; step < steps; ++step) seconds[step] = to_seconds(marks[step + 1] - marks[step]);
  return seconds;
}

/// The first approximate step fills a pipeline, and the first of all has nothing before it. So in both cases the second
/// stands for the rest.
Screening extrapolate(const InferenceStrategy& strategy, InferenceJob job, int approximate, const Reserve& reserve) {
  const int exact = job.settings.steps - approximate;
  const int first_exact = std::min(exact, 2);
  const int first_approximate = std::min(approximate, 2);
  job.settings.steps = first_exact + first_approximate;
  job.settings.warmup = first_exact;
  const InferencePlan plan = plan_inference(strategy, job)->plan;
  if (least_tasks(plan, job.workload) > most_screened_tasks) return {Verdict::too_large};

  const auto [graph, timeline, metrics] = simulate(lower_inference_plan(plan, job.workload, job.engine), job.engine);
  const std::vector<double> seconds = step_seconds(graph, timeline, plan.steps);
  return {
      .verdict = tightest_fit(metrics, job.engine.platform(), reserve).fits() ? Verdict::fits : Verdict::out_of_memory,
      .seconds = metrics.seconds + (exact - first_exact) * seconds[first_exact - 1] +
                 (approximate - first_approximate) * seconds.back(),
      .exact = approximate == 0,
      .peak_memory_bytes = metrics.peak_memory_bytes};
}

/// Empty if the plan has too many passes to write down.
std::optional<Outcome<PlannedInference>> plan_within_limits(const InferenceStrategy& strategy,
                                                            const InferenceJob& job) {
  try {
    return plan_inference(strategy, job);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Screening screen(const InferenceStrategy& strategy, const InferenceJob& job, const Reserve& reserve,
                 TimesToBeat to_beat) {
  const std::optional<Outcome<PlannedInference>> whole = plan_within_limits(strategy, job);
  if (!whole) return {Verdict::too_large};
  if (!*whole) return {Verdict::unsuited};
  const InferencePlan& plan = (*whole)->plan;
  const int approximate = approximate_steps(plan);
  if (compute_bound(plan, job.workload, job.engine.platform()) >=
      (approximate > 0 ? to_beat.approximate : to_beat.exact))
    return {Verdict::too_slow};
  if (least_tasks(plan, job.workload) > limits::tasks) return {Verdict::too_large};
  return extrapolate(strategy, job, approximate, reserve);
}

}  // namespace bubblesim::inference::planning
