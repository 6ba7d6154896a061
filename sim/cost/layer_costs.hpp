#pragma once

#include <forward_list>
#include <map>
#include <utility>
#include <vector>

#include "sim/cost/layer_time.hpp"
#include "sim/graph/task_graph.hpp"
#include "sim/platform/platform.hpp"

namespace bubblesim::cost {

/// Compute, and then the collectives of the tensor-parallel group that it waits for.
struct Work {
  double seconds = 0;
  std::vector<LayerCollective> collectives;  ///< Their bytes are for the whole microbatch.
};

/// What each layer costs one worker for one microbatch. Its GPUs move in lockstep, at the pace of the slowest.
class LayerCosts {
 public:
  struct Passes {
    Work forward, input_grad;
    double weight_grad = 0;
    double splitting = 0;  ///< As in LayerTime.
  };

  /// The workload and the profiles must outlive it.
  LayerCosts(const Workload& workload, std::vector<const GpuProfile*> gpus, int microbatch_size);

  const Passes& operator[](int layer) const { return layers_[layer]; }
  /// What `recompute` puts before the layer's input gradient. The reference stays valid.
  const Work& recomputation(int layer, const Recompute& recompute) const;
  double optimizer_seconds(double parameters) const;
  /// Of all layers' forwards and backwards, to compare workers by.
  double total_seconds() const { return total_seconds_; }

 private:
  const Workload& workload_;
  std::vector<const GpuProfile*> gpus_;
  int microbatch_size_;
  std::vector<Passes> layers_;
  double total_seconds_ = 0;
  mutable std::vector<std::forward_list<std::pair<Recompute, Work>>> recomputations_;  ///< Per layer, those asked for.
};

/// The LayerCosts of any worker. Those with the same types of GPU get the same object.
class WorkerCosts {
 public:
  WorkerCosts(const Workload& workload, const Platform& platform, int microbatch_size)
      : workload_(workload), platform_(platform), microbatch_size_(microbatch_size) {}

  const LayerCosts& of(const Worker& worker);

 private:
  const Workload& workload_;
  const Platform& platform_;
  int microbatch_size_;
  std::map<std::vector<const GpuProfile*>, LayerCosts> known_;
};

}  // namespace bubblesim::cost
