#include "sim/cost/layer_costs.hpp"

#include <algorithm>
#include <set>

namespace bubblesim::cost {

LayerCosts::LayerCosts(const Workload& workload, std::vector<const GpuProfile*> gpus, int microbatch_size)
    : workload_(workload),
      gpus_(std::move(gpus)),
      microbatch_size_(microbatch_size),
      recomputations_(workload.layers.size()) {
  layers_.reserve(workload.layers.size());
  for (int layer = 0; layer < workload.layer_count(); ++layer) {
    LayerTime time;
    for (const GpuProfile* gpu : gpus_) time = slower_of(time, layer_time(workload, layer, *gpu, microbatch_size));
    Passes& passes = layers_.emplace_back(Passes{{time.forward}, {time.input_grad}, time.weight_grad, time.splitting});
    total_seconds_ += time.forward + time.backward();
    if (workload.tensor_parallel == 1) continue;
    for (const auto& [kind, bytes, backward] : workload.layers[layer].collectives)
      (backward ? passes.input_grad : passes.forward).collectives.push_back({kind, bytes * microbatch_size, backward});
  }
}

const Work& LayerCosts::recomputation(int layer, const Recompute& recompute) const {
  static const Work none;
  if (!recompute.any()) return none;
  for (const auto& [known, work] : recomputations_[layer]) {
    if (known == recompute) return work;
  }
  Work work;
  for (const GpuProfile* gpu : gpus_)
    work.seconds = std::max(work.seconds, recompute_time(workload_, layer, recompute, *gpu, microbatch_size_));
  if (work.seconds > 0 && recompute.whole) work.collectives = layers_[layer].forward.collectives;
  return recomputations_[layer].emplace_front(recompute, std::move(work)).second;
}

double LayerCosts::optimizer_seconds(double parameters) const {
  double seconds = 0;
  for (const GpuProfile* gpu : gpus_) seconds = std::max(seconds, optimizer_time(workload_, parameters, *gpu));
  return seconds;
}

const LayerCosts& WorkerCosts::of(const Worker& worker) {
  std::set<const GpuProfile*> types;
  for (int rank = 0; rank < worker.gpus; ++rank) types.insert(&platform_.profile(worker.first_gpu + rank));
  const std::vector gpus(types.begin(), types.end());
  return known_.try_emplace(gpus, workload_, gpus, microbatch_size_).first->second;
}

}  // namespace bubblesim::cost
