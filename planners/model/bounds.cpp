#include "planners/model/bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "planners/model/recompute_rule.hpp"
#include "planners/model/schedule_bounds.hpp"

namespace bubblesim::model {
namespace {

/// Shares the layers among devices as if they could be divided at will. Each device counts by its speed, and each layer
/// goes where it is relatively cheapest.
double compute_bound(const Job& job, const JobCosts& costs) {
  const Settings& settings = job.settings;
  const std::vector<Recompute> recompute = fixed_recompute(job.workload, settings.recompute);
  const double optimizer_share = 1.0 / cost::sharding_rules(plan_outline(settings, Sharding::weights)).optimizer_shards;
  const double trained = trained_parameter_count(job.workload);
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
        work[l] = settings.microbatches * (delay + time.weight_grad) + step * cost::trained_parameters(layer);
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

/// The most bytes a second that all devices together get through the all-reduce that `of` gives for each. Those that
/// are limited by the same link take turns on it; the others work side by side.
template <class Algorithms>
double joint_rate(int devices, const Algorithms& of) {
  std::map<int, double> rates;
  for (int device = 0; device < devices; ++device) {
    const std::vector<network::Transfer>& transfers = of(device).transfers();
    const int link = transfers.front().contended_link;
    double& rate = rates[link < 0 ? -1 - device : link];
    for (const network::Transfer& transfer : transfers) {
      const double seconds = link < 0 ? transfer.seconds_per_byte : transfer.load_on(link);
      rate = std::max(rate, seconds > 0 ? 1 / seconds : HUGE_VAL);
    }
  }
  double all_rates = 0;
  for (const auto& entry : rates) all_rates += entry.second;
  return all_rates;
}

double reduction_bound(const Job& job, const JobCosts& costs) {
  const Settings& settings = job.settings;
  const double trained = trained_parameter_count(job.workload);
  const int ranks = mesh_of(settings).data_ranks();
  if (trained == 0 || ranks == 1) return 0;
  const ParameterBytes& bytes = job.workload.parameter_bytes;
  const auto in_groups_of = [&](int size) {
    const double within = joint_rate(
        settings.pp, [&](int device) -> const auto& {
          return costs.within_shard_groups(device, size, Collective::all_reduce);
        });
    const double across = joint_rate(
        settings.pp, [&](int device) -> const auto& { return costs.across_shard_groups(device, size); });
    // Sharding trades half of the gradients' all-reduce for an all-gather of the weights.
    return trained * std::max(std::min(bytes.gradient, (bytes.gradient + cost::gathered_width(bytes)) / 2) / within,
                              bytes.gradient / size / across);
  };
  const double in_one_group = in_groups_of(ranks);
  if (settings.sharding == Sharding::none) return in_one_group;
  const int size = settings.shard_group ? std::min(*settings.shard_group, ranks)
                                        : mesh_of(settings).shard_group_in_node(job.engine.platform());
  return ranks % size == 0 ? std::min(in_one_group, in_groups_of(size)) : in_one_group;
}

double rounding_per_microbatch(const Job& job) {
  // Per layer and microbatch: its passes, messages and buckets, and each collective with the compute that it ends,
  // twice.
  constexpr double tasks_per_layer = 6, tasks_per_collective = 4;
  const double context_collectives = job.settings.cp > 1 ? 2 * (2 + job.settings.ring) : 0;
  double tasks = 0;
  for (const Layer& layer : job.workload.layers)
    tasks +=
        tasks_per_layer + tasks_per_collective * (static_cast<double>(layer.collectives.size()) + context_collectives);
  return 1e-9 * tasks;
}

}  // namespace

double less_rounding(double seconds, const Job& job) {
  return std::max(0.0, seconds * (1 - 1e-9) - rounding_per_microbatch(job) * job.settings.microbatches);
}

SpreadBound::SpreadBound(const Job& job) : rounding_(rounding_per_microbatch(job)) {
  const Platform& platform = job.engine.platform();
  const std::shared_ptr<Memos> memos = memos_of(job);
  const cost::WorkerCosts& costs =
      worker_costs(job.workload, platform, job.settings.microbatch_size, mesh_of(job.settings), *memos);
  std::vector<double> least(job.workload.layers.size(), HUGE_VAL);
  for (int type = 0; type < std::ssize(platform.types); ++type) {
    const cost::LayerCosts& layers = costs.of_types({type});
    for (int l = 0; l < job.workload.layer_count(); ++l)
      least[l] = std::min(least[l], layers[l].forward.seconds + layers[l].input_grad.seconds + layers[l].weight_grad);
  }
  work_ = std::accumulate(least.begin(), least.end(), 0.0);
}

double SpreadBound::seconds(int pp, int microbatches) const {
  return microbatches * std::max(0.0, work_ / pp * (1 - 1e-9) - rounding_);
}

double work_lower_bound(const Job& job) { return less_rounding(compute_bound(job, JobCosts(job).alone()), job); }

double reduction_lower_bound(const Job& job) {
  const JobCosts costs(job);
  const Settings& s = job.settings;
  const std::tuple key(&job.workload, &job.engine, mesh_of(s), s.sharding == Sharding::none, s.shard_group);
  return less_rounding(costs.memos().get(key, [&] { return reduction_bound(job, costs); }), job);
}

double job_lower_bound(const Job& job) { return std::max(work_lower_bound(job), reduction_lower_bound(job)); }

double stages_lower_bound(const Plan& plan, const JobCosts& costs, bool split, int in_flight) {
  const JobCosts one_replica = costs.alone();
  ScheduleProblem alone = schedule_problem(plan, one_replica, split);
  alone.in_flight = in_flight;
  return std::max(
      {mixed_schedule_bound(alone), link_bound(alone), shared_link_bound(schedule_problem(plan, costs, split))});
}

}  // namespace bubblesim::model
