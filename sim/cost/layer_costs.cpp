#include "sim/cost/layer_costs.hpp"

#include <algorithm>
#include <set>

namespace bubblesim::cost {
namespace {

void add_attention(const SharedAttention& attention, Work& work) {
  const auto trade_heads = [&](double bytes) {
    if (bytes > 0) work.exchanges.push_back({plan::Axis::ulysses, Collective::all_to_all, bytes});
  };
  work.seconds = std::max(0.0, work.seconds - attention.replaced_seconds) + attention.added_seconds;
  trade_heads(attention.first_bytes);
  for (const RingStep& step : attention.steps) {
    if (step.bytes > 0) {
      work.exchanges.push_back({plan::Axis::ring, Collective::send_receive, step.bytes, step.seconds});
    } else {
      work.seconds += step.seconds;
    }
  }
  trade_heads(attention.second_bytes);
}

/// The part of a forward's `attention` that recomputing some of the layer's units needs again.
SharedAttention repeated_part(const SharedAttention& attention, const Layer& layer, const Recompute& recompute) {
  if (recompute.whole || layer.ops.empty()) return attention;
  const auto largest =
      std::ranges::max_element(layer.ops, {}, [](const Op& op) { return op.kind == OpKind::attention ? op.flops : 0; });
  const auto again = [&](const Op& op) { return recompute.has(op.unit); };
  if (largest->kind != OpKind::attention) return attention;
  SharedAttention part = again(*largest) ? attention : SharedAttention{};
  part.first_bytes = std::any_of(layer.ops.begin(), largest, again) ? attention.first_bytes : 0;
  return part;
}

double encoding_seconds(const Workload& workload, const GpuProfile& gpu, int samples) {
  double seconds = 0;
  for (const Encoder& encoder : workload.encoders) seconds += encoder_time(workload, encoder, gpu, samples);
  return seconds;
}

}  // namespace

LayerCosts::LayerCosts(const Workload& workload, std::vector<const GpuProfile*> gpus, int microbatch_size,
                       ContextSplit split)
    : workload_(workload),
      gpus_(std::move(gpus)),
      microbatch_size_(microbatch_size),
      split_(split),
      samples_(static_cast<double>(microbatch_size) / split.gpus()),
      recomputations_(workload.layers.size()) {
  if (split.gpus() > 1) spatial_ = spatial_traffic(workload);
  for (const GpuProfile* gpu : gpus_)
    overlap_slowdown_ = std::max(overlap_slowdown_, cost::overlap_slowdown(workload, *gpu));
  layers_.reserve(workload.layers.size());
  for (int layer = 0; layer < workload.layer_count(); ++layer) {
    LayerTime time;
    for (const GpuProfile* gpu : gpus_) {
      LayerTime own = layer_time(workload, layer, *gpu, samples_);
      if (layer == 0) own.forward += encoding_seconds(workload, *gpu, microbatch_size);
      time = slower_of(time, own);
    }
    Passes& passes = layers_.emplace_back(
        Passes{{time.forward}, {time.input_grad}, time.weight_grad, time.splitting, time.deferring});
    total_seconds_ += time.forward + time.backward();
    add_attention(attention_of(layer, Direction::forward), passes.forward);
    if (time.backward() > 0) add_attention(attention_of(layer, Direction::backward), passes.input_grad);
    add_tensor_collectives(layer, Direction::forward, passes.forward);
    add_tensor_collectives(layer, Direction::backward, passes.input_grad);
  }
}

void LayerCosts::add_tensor_collectives(int layer, Direction direction, Work& work) const {
  if (workload_.tensor_parallel == 1) return;
  for (const auto& [kind, bytes, backward] : workload_.layers[layer].collectives) {
    if (backward == (direction == Direction::backward))
      work.exchanges.push_back({plan::Axis::tensor, kind, bytes * samples_});
  }
}

SharedAttention LayerCosts::attention_of(int layer, Direction direction) const {
  SharedAttention slowest{};
  if (spatial_.empty()) return slowest;
  for (const GpuProfile* gpu : gpus_) {
    SharedAttention own =
        shared_attention(workload_, layer, spatial_[layer], *gpu, split_, microbatch_size_, direction);
    if (own.replaced_seconds + own.added_seconds >= slowest.replaced_seconds + slowest.added_seconds)
      slowest = std::move(own);
  }
  return slowest;
}

const Work& LayerCosts::recomputation(int layer, const Recompute& recompute) const {
  static const Work none;
  if (!recompute.any()) return none;
  for (const auto& [known, work] : recomputations_[layer]) {
    if (known == recompute) return work;
  }
  Work work;
  for (const GpuProfile* gpu : gpus_)
    work.seconds = std::max(work.seconds, recompute_time(workload_, layer, recompute, *gpu, samples_));
  if (work.seconds > 0) {
    if (!spatial_.empty())
      add_attention(repeated_part(attention_of(layer, Direction::forward), workload_.layers[layer], recompute), work);
    if (recompute.whole) add_tensor_collectives(layer, Direction::forward, work);
  }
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
  return known_.try_emplace(gpus, workload_, gpus, microbatch_size_, split_).first->second;
}

}  // namespace bubblesim::cost
