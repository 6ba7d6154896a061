#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "planners/settings.hpp"
#include "sim/cost/layer_time.hpp"
#include "sim/engine/engine.hpp"
#include "sim/workload/workload.hpp"

namespace bubblesim {

/// What a transfer costs while nothing else competes with it.
struct Hop {
  double latency = 0;
  double seconds_per_byte = 0;
  int link = -1;  ///< The one that limits it; -1 if that one is not shared.

  double seconds(double bytes) const { return latency + bytes * seconds_per_byte; }
};

/// What work and transfers cost on the GPUs of a job's pipeline, for one microbatch. A device is as slow as its slowest
/// replica, and all replicas send at once. The workload and the engine must outlive it.
class JobCosts {
 public:
  /// With `replica`, as if that one were alone in computing and sending: no run is faster than those costs.
  JobCosts(const Workload& workload, Engine& engine, const Settings& settings, std::optional<int> replica = {});

  const Workload& workload() const { return workload_; }
  const Settings& settings() const { return settings_; }
  int devices() const { return static_cast<int>(speed_of_.size()); }
  /// Devices with the same number have the same times. They count up from 0.
  int speed_class(int device) const { return speed_of_[device]; }
  int speed_classes() const { return static_cast<int>(speeds_.size()); }
  /// The replica whose devices are the slowest on average.
  int slowest_replica() const { return slowest_replica_; }

  /// With the layers' tensor-parallel collectives.
  const std::vector<LayerTime>& layers(int device) const { return speeds_[speed_of_[device]].layers; }
  double recompute_seconds(int device, int layer, const Recompute& recompute) const;
  double optimizer_seconds(int device, double parameters) const;
  /// Of the smallest GPU, less the reserve.
  double usable_bytes(int device) const { return usable_[device]; }

  /// These two throw InputError if the platform lacks a route.
  const Hop& hop(int from, int to) const;
  /// An all-reduce among the device's replicas; free at dp 1.
  const Hop& all_reduce(int device) const;

  Worker worker(int device, int replica) const;

 private:
  struct Speed {
    std::vector<int> types;
    std::vector<double> collectives;  ///< Per layer, the seconds of its forward's and then its backward's.
    std::vector<LayerTime> layers;
    mutable std::vector<std::vector<std::pair<Recompute, double>>> recomputed;
  };

  std::vector<int> types_of(const Worker& worker) const;
  std::vector<LayerTime> compute_times(const std::vector<int>& types) const;
  std::vector<double> collective_times(const Worker& worker) const;
  void add_device(const Worker& worker, std::vector<LayerTime> times);

  const Workload& workload_;
  Engine& engine_;
  Settings settings_;
  int first_replica_, end_replica_;
  int slowest_replica_ = 0;
  std::vector<Speed> speeds_;
  std::vector<int> speed_of_;
  std::vector<double> usable_;
  mutable std::map<std::pair<int, int>, Hop> hops_;
  mutable std::vector<std::optional<Hop>> all_reduces_;
};

}  // namespace bubblesim
