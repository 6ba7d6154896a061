#include "planners/bounds.hpp"

#include <algorithm>
#include <cmath>

#include "planners/recompute/rules.hpp"
#include "planners/schedule/problem.hpp"

namespace bubblesim {
namespace {

/// The simulation may round each task on a path down by up to a nanosecond.
double less_rounding(double seconds, const Job& job) {
  double tasks = 0;
  for (const Layer& layer : job.workload.layers) tasks += 6 + 4 * static_cast<double>(layer.collectives.size());
  return std::max(0.0, seconds * (1 - 1e-9) - 1e-9 * tasks * job.settings.microbatches);
}

double trained_parameters(const Workload& workload) {
  double trained = 0;
  for (const Layer& layer : workload.layers) trained += layer.parameters - layer.frozen_parameters;
  return trained;
}

/// Shares the layers among devices as if they could be divided at will. Each device counts by its speed, and each layer
/// goes where it is relatively cheapest.
double compute_bound(const Job& job, const JobCosts& costs) {
  const Settings& settings = job.settings;
  const std::vector<Recompute> recompute = fixed_recompute(job.workload, settings.recompute);
  const double optimizer_share = settings.sharding == Sharding::none ? 1 : 1.0 / settings.dp;
  const double trained = trained_parameters(job.workload);
  const std::size_t layers = job.workload.layers.size();
  std::vector<double> least_work(layers, HUGE_VAL), least_share(layers, HUGE_VAL), least_delay(layers, HUGE_VAL);
  std::vector<double> speeds;
  double all_speeds = 0;
  for (int device = 0; device < settings.pp; ++device) {
    if (costs.speed_class(device) == std::ssize(speeds)) {
      std::vector<double> work(layers);
      // No part of the parameters is stepped at a better rate than all of them.
      const double step = trained > 0 ? costs.optimizer_seconds(device, trained * optimizer_share) / trained : 0;
      double total = 1e-30;
      for (int l = 0; l < job.workload.layer_count(); ++l) {
        const Layer& layer = job.workload.layers[l];
        const LayerTime& time = costs.layers(device)[l];
        const double delay =
            time.forward + time.input_grad + (recompute.empty() ? 0 : costs.recompute_seconds(device, l, recompute[l]));
        work[l] =
            settings.microbatches * (delay + time.weight_grad) + step * (layer.parameters - layer.frozen_parameters);
        total += work[l];
        least_delay[l] = std::min(least_delay[l], delay);
        least_work[l] = std::min(least_work[l], work[l]);
      }
      for (std::size_t l = 0; l < layers; ++l) least_share[l] = std::min(least_share[l], work[l] / total);
      speeds.push_back(1 / total);
    }
    all_speeds += speeds[costs.speed_class(device)];
  }
  double spread = 0, one_microbatch = 0, one_layer = 0;
  for (std::size_t l = 0; l < layers; ++l) {
    spread += least_share[l] / all_speeds;
    one_microbatch += least_delay[l];
    one_layer = std::max(one_layer, least_work[l]);
  }
  return std::max({spread, one_microbatch, one_layer});
}

/// Devices whose reductions are limited by the same link take turns on it; the others work side by side.
double reduction_bound(const Job& job, const JobCosts& costs) {
  const double trained = trained_parameters(job.workload);
  if (trained == 0 || job.settings.dp == 1) return 0;
  std::map<int, double> rates;
  for (int device = 0; device < costs.devices(); ++device) {
    const Hop& ring = costs.all_reduce(device);
    double& rate = rates[ring.link < 0 ? -1 - device : ring.link];
    rate = std::max(rate, 1 / ring.seconds_per_byte);
  }
  double all_rates = 0;
  for (const auto& entry : rates) all_rates += entry.second;
  // Sharding trades half of the gradients' all-reduce for an all-gather of the weights.
  const ParameterBytes& bytes = job.workload.parameter_bytes;
  return trained * std::min(bytes.gradient, (bytes.gradient + bytes.weight) / 2) / all_rates;
}

/// When the first stage can have all its gradients. By then every device has run all its forwards, and so all but
/// `in_flight` of its backwards.
double earliest_reduction(const ScheduleProblem& problem) {
  std::vector<double> forwards(problem.devices.size()), backwards(forwards), slowest(forwards);
  for (const StageWork& stage : problem.stages) {
    forwards[stage.device] += problem.microbatches * stage.forward;
    backwards[stage.device] += problem.microbatches * (stage.input_grad + stage.weight_grad);
    slowest[stage.device] = std::max(slowest[stage.device], stage.input_grad + stage.weight_grad);
  }
  double earliest = 0;
  for (std::size_t d = 0; d < forwards.size(); ++d) {
    earliest = std::max(earliest, forwards[d] + std::max(0.0, backwards[d] - problem.in_flight * slowest[d]));
  }
  return earliest;
}

/// The collectives of the replicas of all devices that one link limits.
double shared_reduction_bound(const Plan& plan, const JobCosts& costs, const ScheduleProblem& problem) {
  std::map<int, double> busy;
  double longest = 0;
  for (const StageWork& stage : problem.stages) {
    if (stage.reduction == 0) continue;
    const int link = costs.all_reduce(stage.device).link;
    longest = std::max(longest, busy[link < 0 ? -1 - stage.device : link] += stage.reduction);
  }
  if (longest == 0) return 0;
  if (plan.sharding >= Sharding::gradients) return plan.microbatches * longest;
  const ParameterBytes& bytes = costs.workload().parameter_bytes;
  const double gathering = plan.sharding == Sharding::optimizer ? longest * bytes.weight / bytes.gradient : 0;
  return earliest_reduction(problem) + longest + gathering;
}

}  // namespace

double job_lower_bound(const Job& job) {
  const JobCosts costs(job.workload, job.engine, job.settings);
  const double computing =
      compute_bound(job, JobCosts(job.workload, job.engine, job.settings, costs.slowest_replica()));
  return less_rounding(std::max(computing, reduction_bound(job, costs)), job);
}

double stages_lower_bound(const Job& job, const JobCosts& costs, const Plan& plan, bool split, int in_flight) {
  ScheduleProblem alone =
      schedule_problem(plan, JobCosts(job.workload, job.engine, job.settings, costs.slowest_replica()), split);
  alone.in_flight = in_flight;
  double bound = std::max(mixed_schedule_bound(alone), shared_reduction_bound(plan, costs, alone));
  // What all replicas send over one link.
  const ScheduleProblem together = schedule_problem(plan, costs, split);
  std::vector<double> busy(together.deliveries.size());
  for (const Delivery& sent : together.deliveries) {
    if (sent.link >= 0) bound = std::max(bound, busy[sent.link] += plan.microbatches * sent.seconds);
  }
  return less_rounding(bound, job);
}

}  // namespace bubblesim
