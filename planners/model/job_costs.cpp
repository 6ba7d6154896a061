#include "planners/model/job_costs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/core/ranges.hpp"
#include "sim/graph/graph_builder.hpp"

namespace bubblesim::model {
namespace {

const network::CollectiveAlgorithms* algorithms_of(RoutedPlatform& cluster, Collective kind,
                                                   const network::Groups& groups) {
  static const network::CollectiveAlgorithms of_one_gpu;
  return groups.front().size() == 1 ? &of_one_gpu : &cluster.algorithms(kind, groups);
}

template <class Key, class Value, class Make>
const Value& remembered(std::map<Key, Value>& known, const Key& key, const Make& make) {
  const auto found = known.find(key);
  return found != known.end() ? found->second : known.emplace(key, make()).first->second;
}

}  // namespace

Plan plan_outline(const Settings& settings, Sharding open) {
  return {.dp = settings.dp,
          .tp = settings.tp,
          .microbatch_size = settings.microbatch_size,
          .microbatches = settings.microbatches,
          .layout = settings.layout,
          .skips = settings.skips.value_or(SkipRouting::relay),
          .transfers = settings.transfers,
          .sharding = settings.sharding.value_or(open),
          .bucket_bytes = settings.bucket_bytes,
          .shard_group = settings.shard_group.value_or(0),
          .sharding_style = settings.sharding_style,
          .cp = settings.cp,
          .ring = settings.ring,
          .offload = settings.offload,
          .swap_blocks = settings.swap_blocks,
          .step_in_backward = settings.step_in_backward};
}

std::vector<double> usable_memory(const Platform& platform, const Settings& settings) {
  std::vector<double> usable(settings.pp, HUGE_VAL);
  for (const Worker& worker : mesh_of(settings).workers()) {
    for (int gpu = worker.first_gpu; gpu < worker.first_gpu + worker.gpus; ++gpu)
      usable[worker.device] =
          std::min(usable[worker.device], settings.reserve.usable(platform.profile(gpu).memory_bytes));
  }
  return usable;
}

JobCosts::JobCosts(const Workload& workload, RoutedPlatform& cluster, const Settings& settings,
                   std::optional<int> replica)
    : workload_(workload),
      cluster_(cluster),
      settings_(settings),
      mesh_(mesh_of(settings)),
      workers_(mesh_.workers()),
      replicas_(replica ? 1 : mesh_.dp),
      worker_costs_(std::make_shared<cost::WorkerCosts>(workload, cluster.platform(), settings.microbatch_size,
                                                        cost::context_split(mesh_))),
      usable_(usable_memory(cluster.platform(), settings)) {
  std::iota(replicas_.begin(), replicas_.end(), replica.value_or(0));
  std::vector<double> replica_totals(mesh_.dp);
  for (int device = 0; device < mesh_.pp; ++device) {
    double slowest = -1;
    int& slowest_worker = slowest_workers_.emplace_back();
    for (int r : replicas_) {
      const double total = worker_costs_->of(workers_[mesh_.worker(device, r)]).total_seconds();
      replica_totals[r] += total;
      if (total <= slowest) continue;
      slowest = total;
      slowest_worker = mesh_.worker(device, r);
    }
    add_speed(device, worker_costs_->of(workers_[slowest_worker]));
  }
  slowest_replica_ = static_cast<int>(std::ranges::max_element(replica_totals) - replica_totals.begin());
}

double JobCosts::seconds_of(int device, const cost::LayerCosts& layers, const cost::Work& work) const {
  double waiting = 0;
  for (const auto& [axis, kind, bytes, overlapped] : work.exchanges) {
    const double seconds = within_worker(device, axis, kind).seconds(bytes);
    waiting += std::max(layers.beside_collectives(overlapped, seconds), seconds);
  }
  return work.seconds + waiting;
}

void JobCosts::add_speed(int device, const cost::LayerCosts& layers) {
  if (workers_.front().gpus == 1 && device > 0 && &layer_costs(device - 1) == &layers)
    return speed_of_.push_back(speed_of_.back());
  Speed speed{&layers};
  speed.times.reserve(workload_.layers.size());
  for (int l = 0; l < workload_.layer_count(); ++l) {
    speed.times.push_back({seconds_of(device, layers, layers[l].forward),
                           seconds_of(device, layers, layers[l].input_grad), layers[l].weight_grad, layers[l].splitting,
                           layers[l].deferring});
  }
  const auto same = std::ranges::find_if(
      speeds_, [&](const Speed& other) { return other.layers == &layers && other.times == speed.times; });
  speed_of_.push_back(static_cast<int>(same - speeds_.begin()));
  if (same == speeds_.end()) speeds_.push_back(std::move(speed));
}

network::Groups JobCosts::pairs(int first, int second) const {
  const auto ends = [&](int replica) {
    return std::vector{mesh_.worker(first, replica), mesh_.worker(second, replica)};
  };
  return graph::gpus_across_each(workers_, transformed(replicas_, ends));
}

const network::Transfer& JobCosts::message(int from, int to) const {
  return remembered(messages_, {from, to}, [&] { return network::message_transfer(cluster_, pairs(from, to)); });
}

const network::CollectiveAlgorithms& JobCosts::within_shard_groups(int device, int size, Collective kind) const {
  return *remembered(within_groups_, {device, size, kind},
                     [&] { return algorithms_of(cluster_, kind, mesh_.shard_groups(device, size)); });
}

const network::CollectiveAlgorithms& JobCosts::across_shard_groups(int device, int size) const {
  return *remembered(across_groups_, {device, size}, [&] {
    return algorithms_of(cluster_, Collective::all_reduce, mesh_.shard_holders(device, size));
  });
}

const network::CollectiveAlgorithms& JobCosts::within_worker(int device, plan::Axis axis, Collective kind) const {
  return *remembered(within_workers_, {device, axis, kind}, [&] {
    return algorithms_of(cluster_, kind, mesh_.groups_along(axis, workers_[slowest_workers_[device]]));
  });
}

const network::CollectiveAlgorithms& JobCosts::between_devices(int first, int second) const {
  return cluster_.algorithms(Collective::all_reduce, pairs(first, second));
}

network::Transfer JobCosts::slowest_neighbour_route() const {
  network::Transfer slowest;
  for (int device = 0; device + 1 < mesh_.pp; ++device) {
    const Route& route =
        cluster_.route(workers_[mesh_.worker(device, 0)].first_gpu, workers_[mesh_.worker(device + 1, 0)].first_gpu);
    slowest.latency = std::max(slowest.latency, route.latency);
    slowest.seconds_per_byte = std::max(slowest.seconds_per_byte, 1 / route.rate);
  }
  return slowest;
}

}  // namespace bubblesim::model
