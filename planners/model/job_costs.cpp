#include "planners/model/job_costs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/core/ranges.hpp"
#include "sim/graph/graph_builder.hpp"

namespace bubblesim::model {
namespace {

/// The first number of a key of groups.
enum GroupsKind : int { shard_groups, shard_holders, device_pairs, along_first_axis };

const std::vector<Worker>& workers_of(const plan::Mesh& mesh, const Memos& memos) {
  return memos.get(mesh, [&] { return mesh.workers(); });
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

std::shared_ptr<Memos> memos_of(const Job& job) { return job.memos ? job.memos : std::make_shared<Memos>(); }

std::vector<double> usable_memory(const Platform& platform, const Settings& settings, const Memos& memos) {
  const auto usable = [&](int gpu) { return settings.reserve.usable(platform.profile(gpu).memory_bytes); };
  if (platform.types.size() == 1) return std::vector(settings.pp, usable(0));
  const plan::Mesh mesh = mesh_of(settings);
  const std::vector<int>& smallest = memos.get(std::pair(&platform, mesh), [&] {
    std::vector<int> gpus(mesh.pp, -1);
    for (const Worker& worker : mesh.workers()) {
      for (int gpu = worker.first_gpu; gpu < worker.first_gpu + worker.gpus; ++gpu) {
        int& least = gpus[worker.device];
        if (least < 0 || platform.profile(gpu).memory_bytes < platform.profile(least).memory_bytes) least = gpu;
      }
    }
    return gpus;
  });
  return transformed(smallest, usable);
}

const cost::WorkerCosts& worker_costs(const Workload& workload, const Platform& platform, int microbatch_size,
                                      const plan::Mesh& mesh, const Memos& memos) {
  return *memos.get(std::tuple(&workload, &platform, microbatch_size, mesh.cp, mesh.ring), [&] {
    return std::make_unique<cost::WorkerCosts>(workload, platform, microbatch_size, cost::context_split(mesh));
  });
}

JobCosts::JobCosts(const Workload& workload, RoutedPlatform& cluster, const Settings& settings,
                   std::shared_ptr<Memos> memos, std::optional<int> replica)
    : workload_(workload),
      cluster_(cluster),
      settings_(settings),
      memos_(std::move(memos)),
      mesh_(mesh_of(settings)),
      replica_(replica),
      workers_(&workers_of(mesh_, *memos_)),
      usable_(usable_memory(cluster.platform(), settings, *memos_)) {
  // Where all GPUs are alike, the first replica counts as the slowest.
  const bool as_of_all = replica == 0 && cluster.platform().types.size() == 1;
  const std::tuple key(&workload, &cluster, mesh_, settings.microbatch_size, as_of_all ? -1 : replica.value_or(-1));
  speeds_ = &memos_->get(key, [&] { return find_speeds(); });
}

std::vector<int> JobCosts::replicas() const {
  std::vector<int> replicas(replica_ ? 1 : mesh_.dp);
  std::iota(replicas.begin(), replicas.end(), replica_.value_or(0));
  return replicas;
}

JobCosts::Speeds JobCosts::find_speeds() {
  const cost::WorkerCosts& costs =
      worker_costs(workload_, cluster_.platform(), settings_.microbatch_size, mesh_, *memos_);
  const std::vector<int> distinct =
      cluster_.platform().types.size() == 1 ? std::vector{replica_.value_or(0)} : replicas();
  Speeds speeds;
  speeds_ = &speeds;  // For the collectives inside the slowest workers.
  std::vector<double> replica_totals(mesh_.dp);
  for (int device = 0; device < mesh_.pp; ++device) {
    double slowest = -1;
    int& slowest_worker = speeds.slowest_workers.emplace_back();
    for (int replica : distinct) {
      const double total = costs.of((*workers_)[mesh_.worker(device, replica)]).total_seconds();
      replica_totals[replica] += total;
      if (total <= slowest) continue;
      slowest = total;
      slowest_worker = mesh_.worker(device, replica);
    }
    const Speed* speed = &speed_with(device, costs.of((*workers_)[slowest_worker]));
    speeds.class_of.push_back(static_cast<int>(std::ranges::find(speeds.classes, speed) - speeds.classes.begin()));
    if (speeds.class_of.back() == std::ssize(speeds.classes)) speeds.classes.push_back(speed);
  }
  speeds.slowest_replica = static_cast<int>(std::ranges::max_element(replica_totals) - replica_totals.begin());
  speeds_ = nullptr;
  return speeds;
}

double JobCosts::seconds_of(int device, const cost::LayerCosts& layers, const cost::Work& work) const {
  double waiting = 0;
  for (const auto& [axis, kind, bytes, overlapped] : work.exchanges) {
    const double seconds = within_worker(device, axis, kind).seconds(bytes);
    waiting += std::max(layers.beside_collectives(overlapped, seconds), seconds);
  }
  return work.seconds + waiting;
}

const JobCosts::Speed& JobCosts::speed_with(int device, const cost::LayerCosts& layers) const {
  const auto time_of = [&](int layer) {
    const cost::LayerCosts::Passes& passes = layers[layer];
    return LayerTime{seconds_of(device, layers, passes.forward), seconds_of(device, layers, passes.input_grad),
                     passes.weight_grad, passes.splitting, passes.deferring};
  };
  std::vector<double> with_collectives;
  for (int layer = 0; layer < workload_.layer_count() && mesh_.cp * mesh_.tp > 1; ++layer) {
    if (layers.first_alike(layer) != layer) continue;
    const LayerTime time = time_of(layer);
    with_collectives.insert(with_collectives.end(), {time.forward, time.input_grad});
  }
  return memos_->get(std::pair(&layers, with_collectives), [&] {
    Speed speed{&layers};
    for (int layer = 0; layer < workload_.layer_count(); ++layer) {
      const int alike = layers.first_alike(layer);
      speed.times.push_back(alike == layer ? time_of(layer) : speed.times[alike]);
    }
    return speed;
  });
}

network::Groups JobCosts::pairs(int first, int second) const {
  const auto ends = [&](int replica) {
    return std::vector{mesh_.worker(first, replica), mesh_.worker(second, replica)};
  };
  return graph::gpus_across_each(*workers_, transformed(replicas(), ends));
}

const network::Transfer& JobCosts::message(int from, int to) const {
  return *remembered(messages_, {from, to}, [&] {
    // Messages go from worker to worker, however their GPUs divide the work.
    const plan::Mesh workers{mesh_.pp, mesh_.dp, mesh_.cp * mesh_.tp, mesh_.layout};
    return &memos_->get(std::tuple(&cluster_, workers, replica_, from, to),
                        [&] { return network::message_transfer(cluster_, pairs(from, to)); });
  });
}

double JobCosts::fetching_seconds(int device) const {
  return memos_->get(std::tuple(&cluster_, mesh_, device, HostCopy::to_gpu), [&] {
    std::vector<int> gpus;
    for (int replica = 0; replica < mesh_.dp; ++replica) {
      const Worker& worker = (*workers_)[mesh_.worker(device, replica)];
      for (int gpu = 0; gpu < worker.gpus; ++gpu) gpus.push_back(worker.first_gpu + gpu);
    }
    return network::host_transfer(cluster_, gpus, HostCopy::to_gpu).seconds_per_byte;
  });
}

template <class MakeGroups>
const network::CollectiveAlgorithms& JobCosts::algorithms(std::array<int, 3> key, Collective kind,
                                                          const MakeGroups& groups) const {
  static const network::CollectiveAlgorithms of_one_gpu;
  return *remembered(algorithms_, {key, kind}, [&] {
    return memos_->get(std::tuple(&cluster_, mesh_, key[0] == device_pairs ? replica_ : std::nullopt, key, kind), [&] {
      const network::Groups members = groups();
      return members.front().size() == 1 ? &of_one_gpu : &cluster_.algorithms(kind, members);
    });
  });
}

const network::CollectiveAlgorithms& JobCosts::within_shard_groups(int device, int size, Collective kind) const {
  return algorithms({shard_groups, device, size}, kind, [&] { return mesh_.shard_groups(device, size); });
}

const network::CollectiveAlgorithms& JobCosts::across_shard_groups(int device, int size) const {
  return algorithms({shard_holders, device, size}, Collective::all_reduce,
                    [&] { return mesh_.shard_holders(device, size); });
}

const network::CollectiveAlgorithms& JobCosts::within_worker(int device, plan::Axis axis, Collective kind) const {
  const int worker = speeds_->slowest_workers[device];
  return algorithms({along_first_axis + static_cast<int>(axis), worker}, kind,
                    [&] { return mesh_.groups_along(axis, (*workers_)[worker]); });
}

const network::CollectiveAlgorithms& JobCosts::between_devices(int first, int second) const {
  return algorithms({device_pairs, first, second}, Collective::all_reduce, [&] { return pairs(first, second); });
}

network::Transfer JobCosts::slowest_neighbour_route() const {
  network::Transfer slowest;
  for (int device = 0; device + 1 < mesh_.pp; ++device) {
    const Route& route = cluster_.route((*workers_)[mesh_.worker(device, 0)].first_gpu,
                                        (*workers_)[mesh_.worker(device + 1, 0)].first_gpu);
    slowest.latency = std::max(slowest.latency, route.latency);
    slowest.seconds_per_byte = std::max(slowest.seconds_per_byte, 1 / route.rate);
  }
  return slowest;
}

}  // namespace bubblesim::model
