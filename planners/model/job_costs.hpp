#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "planners/strategies.hpp"
#include "sim/core/memo.hpp"
#include "sim/cost/layer_costs.hpp"
#include "sim/cost/sharding.hpp"
#include "sim/network/algorithms.hpp"
#include "sim/plan/mesh.hpp"

namespace bubblesim::model {

inline plan::Mesh mesh_of(const Settings& settings) {
  return {settings.pp, settings.dp, settings.tp, settings.layout, settings.cp, settings.ring};
}

/// What the settings decide of a plan: all but its stages, orders and recomputation. `open` is for a sharding that they
/// leave open.
Plan plan_outline(const Settings& settings, Sharding open);

/// The job's memos, or new ones if it has none.
std::shared_ptr<Memos> memos_of(const Job& job);

/// Per device, the memory of its smallest GPU, less the reserve.
std::vector<double> usable_memory(const Platform& platform, const Settings& settings, const Memos& memos);

const cost::WorkerCosts& worker_costs(const Workload& workload, const Platform& platform, int microbatch_size,
                                      const plan::Mesh& mesh, const Memos& memos);

/// The simulator's LayerCosts and Transfers, seen from one pipeline that stands for all its replicas: a device is as
/// slow as its slowest replica, and all replicas send at once. The workload and the cluster must outlive it.
class JobCosts {
 public:
  /// With `replica`, as if that one were alone in computing and sending: no run is faster than those costs.
  JobCosts(const Workload& workload, RoutedPlatform& cluster, const Settings& settings,
           std::shared_ptr<Memos> memos = std::make_shared<Memos>(), std::optional<int> replica = {});
  explicit JobCosts(const Job& job) : JobCosts(job.workload, job.engine, job.settings, memos_of(job)) {}

  /// With its slowest replica alone.
  JobCosts alone() const { return {workload_, cluster_, settings_, memos_, speeds_->slowest_replica}; }

  const Memos& memos() const { return *memos_; }
  const Workload& workload() const { return workload_; }
  const Settings& settings() const { return settings_; }
  bool gpus_alike() const { return cluster_.platform().types.size() == 1; }
  int devices() const { return settings_.pp; }
  /// As in Plan.
  double samples_per_gpu() const { return static_cast<double>(settings_.microbatch_size) / settings_.cp; }

  /// Devices with the same number have the same times. They count up from 0.
  int speed_class(int device) const { return speeds_->class_of[device]; }
  /// These two count the collectives inside a worker, each alone on its links. Jobs with the same memos and times get
  /// the same vector, so its address can be a key.
  const std::vector<LayerTime>& layers(int device) const { return speed_of(device).times; }
  double recompute_seconds(int device, int layer, const Recompute& recompute) const {
    const cost::LayerCosts& layers = layer_costs(device);
    return recompute.any() ? seconds_of(device, layers, layers.recomputation(layer, recompute)) : 0;
  }
  double optimizer_seconds(int device, double parameters) const {
    return layer_costs(device).optimizer_seconds(parameters);
  }
  LayerTime runtime_time(int device, const cost::StageCosts& stage) const {
    return layer_costs(device).runtime_time(stage);
  }
  bool shares_streams(Transfers transfers) const {
    return cost::shares_streams(transfers, workload_, cluster_.platform());
  }
  /// Per byte that each of the device's GPUs fetches from host memory, all at once.
  double fetching_seconds(int device) const;
  /// As in LayerCosts.
  int first_alike(int layer) const { return layer_costs(0).first_alike(layer); }
  double overlap_slowdown(int device) const { return layer_costs(device).overlap_slowdown(); }

  double usable_bytes(int device) const { return usable_[device]; }

  /// These throw InputError if the platform lacks a route, and their references stay valid. A group of one is free.
  const network::Transfer& message(int from, int to) const;
  const network::CollectiveAlgorithms& within_shard_groups(int device, int size, Collective kind) const;
  /// The all-reduce of each shard.
  const network::CollectiveAlgorithms& across_shard_groups(int device, int size) const;
  const network::CollectiveAlgorithms& within_worker(int device, plan::Axis axis, Collective kind) const;
  /// The all-reduce of tied weights.
  const network::CollectiveAlgorithms& between_devices(int first, int second) const;

  /// PULSE's inter-node latency and rate: the worst between neighbouring devices, for a flow that is alone.
  network::Transfer slowest_neighbour_route() const;

 private:
  struct Speed {
    const cost::LayerCosts* layers = nullptr;
    std::vector<LayerTime> times;
  };

  struct Speeds {
    int slowest_replica = 0;
    std::vector<int> slowest_workers, class_of;  ///< Per device.
    std::vector<const Speed*> classes;
  };

  const Speed& speed_of(int device) const { return *speeds_->classes[speeds_->class_of[device]]; }
  const cost::LayerCosts& layer_costs(int device) const { return *speed_of(device).layers; }
  double seconds_of(int device, const cost::LayerCosts& layers, const cost::Work& work) const;
  Speeds find_speeds();
  const Speed& speed_with(int device, const cost::LayerCosts& layers) const;
  std::vector<int> replicas() const;
  /// Each GPU of device `first` with its counterpart in `second`, in every replica.
  network::Groups pairs(int first, int second) const;
  /// The algorithms of `groups()`, which `key` names within the mesh.
  template <class MakeGroups>
  const network::CollectiveAlgorithms& algorithms(std::array<int, 3> key, Collective kind,
                                                  const MakeGroups& groups) const;

  const Workload& workload_;
  RoutedPlatform& cluster_;
  Settings settings_;
  std::shared_ptr<Memos> memos_;
  plan::Mesh mesh_;
  std::optional<int> replica_;
  const std::vector<Worker>* workers_;
  const Speeds* speeds_ = nullptr;
  std::vector<double> usable_;
  // What has been looked up in the memos, which is slower.
  mutable std::map<std::pair<int, int>, const network::Transfer*> messages_;
  mutable std::map<std::pair<std::array<int, 3>, Collective>, const network::CollectiveAlgorithms*> algorithms_;
};

}  // namespace bubblesim::model
