#include "planners/model/trial.hpp"

#include <algorithm>
#include <cmath>

#include "sim/simulate.hpp"

namespace bubblesim::model {

double Trial::worst_excess() const { return std::ranges::max(excess); }

bool Trial::beats(const Trial& other) const {
  const auto rank = [](const Trial& trial) { return std::pair(std::max(0.0, trial.worst_excess()), trial.seconds); };
  return rank(*this) < rank(other);
}

Trial try_plan(const Plan& plan, const Job& job) {
  const Simulation simulation = simulate(plan, job.workload, job.engine);
  Trial trial{simulation.metrics.seconds, std::vector(plan.pp(), -HUGE_VAL)};
  for (const GpuUse& use : simulation.metrics.gpus) {
    double& excess = trial.excess[simulation.graph.workers[use.worker].device];
    excess = std::max(
        excess, use.peak.total - job.settings.reserve.usable(job.engine.platform().profile(use.gpu).memory_bytes));
  }
  return trial;
}

}  // namespace bubblesim::model
