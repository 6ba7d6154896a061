#pragma once

#include <forward_list>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "sim/core/memo.hpp"
#include "sim/cost/context.hpp"
#include "sim/cost/passes.hpp"
#include "sim/cost/stage_costs.hpp"
#include "sim/plan/mesh.hpp"

namespace bubblesim::cost {

inline ContextSplit context_split(const plan::Mesh& mesh) { return {mesh.degree(plan::Axis::ulysses), mesh.ring}; }

/// A collective inside a worker, which its layer waits for.
struct Exchange {
  plan::Axis axis = plan::Axis::tensor;
  Collective kind = Collective::all_reduce;
  double bytes = 0;               ///< For the whole microbatch.
  double overlapped_seconds = 0;  ///< Of compute that starts with it, if nothing slowed that.
};

/// Compute, and then its exchanges in turn.
struct Work {
  double seconds = 0;
  std::vector<Exchange> exchanges;
};

/// What each layer costs one worker for one microbatch. Its GPUs move in lockstep, at the pace of the slowest. The
/// first layer's forward includes the encoders.
class LayerCosts {
 public:
  struct Passes {
    Work forward, input_grad;
    double weight_grad = 0;
    double splitting = 0, deferring = 0;  ///< As in LayerTime.
  };

  /// The workload and the profiles must outlive it.
  LayerCosts(const Workload& workload, std::vector<const GpuProfile*> gpus, int microbatch_size, ContextSplit split);

  const Passes& operator[](int layer) const { return layers_[alike_[layer]]; }
  /// The first layer that differs from this one only in its name and place, and so costs and keeps the same.
  int first_alike(int layer) const { return alike_[layer]; }
  /// What `recompute` puts before the layer's input gradient. The reference stays valid.
  const Work& recomputation(int layer, const Recompute& recompute) const;
  double optimizer_seconds(double parameters) const;
  /// What the runtime adds to the stage's actions.
  LayerTime runtime_time(const StageCosts& stage) const;
  /// Compute of that length, slowed by collectives that start with it.
  double beside_collectives(double compute_seconds, double collective_seconds) const {
    return compute_seconds + overlap_loss(overlap_slowdown_, compute_seconds, collective_seconds);
  }
  double overlap_slowdown() const { return overlap_slowdown_; }
  /// Of all layers' forwards and backwards, to compare workers by.
  double total_seconds() const { return total_seconds_; }

 private:
  void add_tensor_collectives(int layer, Direction direction, Work& work) const;
  SharedAttention attention_of(int layer, Direction direction) const;

  const Workload& workload_;
  std::vector<const GpuProfile*> gpus_;
  int microbatch_size_;
  ContextSplit split_;
  double samples_;                       ///< Per GPU.
  std::vector<SpatialTraffic> spatial_;  ///< Empty without context parallelism.
  std::vector<int> alike_;
  std::vector<Passes> layers_;          ///< Filled for the first of layers that are alike.
  std::vector<RuntimeCosts> runtimes_;  ///< Per type of GPU; empty if none is paid.
  double total_seconds_ = 0;
  double overlap_slowdown_ = 0;
  mutable std::mutex mutex_;
  mutable std::vector<std::forward_list<std::pair<Recompute, Work>>> recomputations_;  ///< Per layer, those asked for.
};

/// The LayerCosts of any worker. Those with the same types of GPU get the same object.
class WorkerCosts {
 public:
  WorkerCosts(const Workload& workload, const Platform& platform, int microbatch_size, ContextSplit split)
      : workload_(workload), platform_(platform), microbatch_size_(microbatch_size), split_(split) {}

  const LayerCosts& of(const Worker& worker) const;
  /// Of a worker whose GPUs have these types, ascending.
  const LayerCosts& of_types(const std::vector<int>& types) const;

 private:
  const Workload& workload_;
  const Platform& platform_;
  int microbatch_size_;
  ContextSplit split_;
  Memo<std::vector<int>, std::unique_ptr<LayerCosts>> known_;
};

}  // namespace bubblesim::cost
