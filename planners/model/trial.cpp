#include "planners/model/trial.hpp"

#include <algorithm>
#include <cmath>

#include "planners/model/job_costs.hpp"
#include "sim/lower/lower.hpp"
#include "sim/plan/check.hpp"
#include "sim/plan/digest.hpp"

namespace bubblesim::model {
namespace {

Trial simulate_trial(const Plan& plan, const Job& job) {
  const TaskGraph graph = distinct_tasks(plan, job);
  const Timeline timeline = job.engine.run(graph);
  const std::vector<MemoryLevel> peaks = memory_peaks(graph, timeline);
  Trial trial{to_seconds(timeline.makespan), std::vector(plan.pp(), -HUGE_VAL)};
  for (std::size_t index = 0; index < peaks.size(); ++index) {
    const Worker& worker = graph.workers[index];
    for (int gpu = worker.first_gpu; gpu < worker.first_gpu + worker.gpus; ++gpu) {
      const double usable = job.settings.reserve.usable(job.engine.platform().profile(gpu).memory_bytes);
      trial.excess[worker.device] = std::max(trial.excess[worker.device], peaks[index].total - usable);
    }
  }
  return trial;
}

}  // namespace

double Trial::worst_excess() const { return std::ranges::max(excess); }

bool Trial::beats(const Trial& other) const {
  const auto rank = [](const Trial& trial) { return std::pair(std::max(0.0, trial.worst_excess()), trial.seconds); };
  return rank(*this) < rank(other);
}

TaskGraph distinct_tasks(const Plan& plan, const Job& job) {
  const Platform& platform = job.engine.platform();
  if (const auto fault = check_plan(plan, job.workload, platform)) broken_invariant(fault->message.c_str());
  const std::shared_ptr<Memos> memos = memos_of(job);
  return lower::lower_distinct(plan, job.workload, job.engine,
                               worker_costs(job.workload, platform, plan.microbatch_size, plan::mesh_of(plan), *memos));
}

Trial try_plan(const Plan& plan, const Job& job) {
  const Reserve& reserve = job.settings.reserve;
  if (!job.memos) return simulate_trial(plan, job);
  return job.memos->get(std::tuple(&job.workload, &job.engine, reserve.fraction, reserve.bytes, plan::digest(plan)),
                        [&] { return simulate_trial(plan, job); });
}

}  // namespace bubblesim::model
