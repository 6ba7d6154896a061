#include "sim/cost/layer_costs.hpp"
#include "sim/core/ranges.hpp"

#include <algorithm>
#include <tuple>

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

/// Layer 0, which includes the encoders, is like no other.
std::vector<int> first_alike_layers(const Workload& workload) {
  constexpr std::size_t most_compared = 64;
  const auto nature = [&](int index) {
    const Layer& layer = workload.layers[index];
    return std::tie(layer.saved_bytes, workload.layers[index - 1].output_bytes, layer.output_bytes, layer.saves_input,
                    layer.parameters, layer.spatial, layer.timings, layer.collectives, layer.units, layer.ops);
  };
  std::vector<int> alike{0}, recent;
  for (int layer = 1; layer < workload.layer_count(); ++layer) {
    const auto same = std::ranges::find_if(recent, [&](int other) { return nature(other) == nature(layer); });
    alike.push_back(same == recent.end() ? layer : *same);
    if (alike.back() != layer) continue;
    recent.insert(recent.begin(), layer);
    recent.resize(std::min(recent.size(), most_compared));
  }
  return alike;
}

}  // namespace

LayerCosts::LayerCosts(const Workload& workload, std::vector<const GpuProfile*> gpus, int microbatch_size,
                       ContextSplit split)
    : workload_(workload),
      gpus_(std::move(gpus)),
      microbatch_size_(microbatch_size),
      split_(split),
      samples_(static_cast<double>(microbatch_size) / split.gpus()),
      alike_(first_alike_layers(workload)),
      layers_(workload.layers.size()),
      recomputations_(workload.layers.size()) {
  if (split.gpus() > 1) spatial_ = spatial_traffic(workload);
  for (const GpuProfile* gpu : gpus_) {
    overlap_slowdown_ = std::max(overlap_slowdown_, cost::overlap_slowdown(workload, *gpu));
    if (const auto runtime = runtime_costs(workload, *gpu)) runtimes_.push_back(*runtime);
  }
  std::vector<double> seconds(layers_.size());
  for (int layer = 0; layer < workload.layer_count(); ++layer) {
    total_seconds_ += seconds[alike_[layer]];
    if (alike_[layer] != layer) continue;
    LayerTime time;
    for (const GpuProfile* gpu : gpus_) {
      LayerTime own = layer_time(workload, layer, *gpu, samples_);
      if (layer == 0) own.forward += encoding_seconds(workload, *gpu, microbatch_size);
      time = slower_of(time, own);
    }
    Passes& passes =
        layers_[layer] = {{time.forward}, {time.input_grad}, time.weight_grad, time.splitting, time.deferring};
    total_seconds_ += seconds[layer] = time.forward + time.backward();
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
  layer = alike_[layer];
  const std::lock_guard lock(mutex_);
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

LayerTime LayerCosts::runtime_time(const StageCosts& stage) const {
  LayerTime time;
  for (const RuntimeCosts& runtime : runtimes_)
    time = slower_of(time, cost::runtime_time(runtime, stage.handled_forward, stage.handled_backward));
  return time;
}

const LayerCosts& WorkerCosts::of(const Worker& worker) const {
  std::vector<int> types;
  for (int rank = 0; rank < worker.gpus; ++rank) {
    const int type = platform_.gpus[worker.first_gpu + rank].type;
    if (const auto place = std::ranges::lower_bound(types, type); place == types.end() || *place != type)
      types.insert(place, type);
  }
  return of_types(types);
}

const LayerCosts& WorkerCosts::of_types(const std::vector<int>& types) const {
  return *known_.get(types, [&] {
    return std::make_unique<LayerCosts>(workload_, transformed(types, [&](int type) { return &platform_.types[type]; }),
                                        microbatch_size_, split_);
  });
}

}  // namespace bubblesim::cost
