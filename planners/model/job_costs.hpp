#pragma once

#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "planners/settings.hpp"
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

/// Per device, the memory of its smallest GPU, less the reserve.
std::vector<double> usable_memory(const Platform& platform, const Settings& settings);

/// The simulator's LayerCosts and Transfers, seen from one pipeline that stands for all its replicas: a device is as
/// slow as its slowest replica, and all replicas send at once. The workload and the cluster must outlive it.
class JobCosts {
 public:
  /// With `replica`, as if that one were alone in computing and sending: no run is faster than those costs.
  JobCosts(const Workload& workload, RoutedPlatform& cluster, const Settings& settings,
           std::optional<int> replica = {});

  /// With its slowest replica alone.
  JobCosts alone() const { return {workload_, cluster_, settings_, slowest_replica_}; }

  const Workload& workload() const { return workload_; }
  const Settings& settings() const { return settings_; }
  int devices() const { return settings_.pp; }
  /// As in Plan.
  double samples_per_gpu() const { return static_cast<double>(settings_.microbatch_size) / settings_.cp; }

  /// Devices with the same number have the same times. They count up from 0.
  int speed_class(int device) const { return speed_of_[device]; }

  /// These two count the collectives inside a worker, each alone on its links.
  const std::vector<LayerTime>& layers(int device) const { return speeds_[speed_of_[device]].times; }
  double recompute_seconds(int device, int layer, const Recompute& recompute) const {
    const cost::LayerCosts& layers = layer_costs(device);
    return recompute.any() ? seconds_of(device, layers, layers.recomputation(layer, recompute)) : 0;
  }
  double optimizer_seconds(int device, double parameters) const {
    return layer_costs(device).optimizer_seconds(parameters);
  }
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

  const cost::LayerCosts& layer_costs(int device) const { return *speeds_[speed_of_[device]].layers; }
  double seconds_of(int device, const cost::LayerCosts& layers, const cost::Work& work) const;
  void add_speed(int device, const cost::LayerCosts& layers);
  /// Each GPU of device `first` with its counterpart in `second`, in every replica.
  network::Groups pairs(int first, int second) const;

  const Workload& workload_;
  RoutedPlatform& cluster_;
  Settings settings_;
  plan::Mesh mesh_;
  std::vector<Worker> workers_;
  std::vector<int> replicas_;
  int slowest_replica_ = 0;
  std::shared_ptr<cost::WorkerCosts> worker_costs_;  ///< Shared with copies, whose speeds point into it.
  std::vector<int> slowest_workers_, speed_of_;      ///< Per device.
  std::vector<Speed> speeds_;
  std::vector<double> usable_;
  mutable std::map<std::pair<int, int>, network::Transfer> messages_;
  mutable std::map<std::tuple<int, plan::Axis, Collective>, const network::CollectiveAlgorithms*> within_workers_;
  mutable std::map<std::tuple<int, int, Collective>, const network::CollectiveAlgorithms*> within_groups_;
  mutable std::map<std::pair<int, int>, const network::CollectiveAlgorithms*> across_groups_;
};

}  // namespace bubblesim::model
