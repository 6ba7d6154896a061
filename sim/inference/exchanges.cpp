#include "sim/inference/exchanges.hpp"

#include <algorithm>

#include "sim/core/ranges.hpp"
#include "sim/cost/passes.hpp"

namespace bubblesim::inference {
namespace {

cost::ContextSplit split_of(const Operation& pass) { return {.ulysses = pass.shares() / pass.ring, .ring = pass.ring}; }

Label exchange_label(const Operation& pass) { return {Role::exchange, pass.stage, pass.step}; }

}  // namespace

double exchange_tasks(const Operation& pass) {
  if (!trades_heads(pass.context)) return 1;
  const cost::ContextSplit split = split_of(pass);
  return split.gpus() * (2.0 * (split.ulysses - 1) + (split.ring > 1 ? 2 * split.ring - 1 : 0));
}

ExchangeLowering::ExchangeLowering(const Workload& workload, const Platform& platform, graph::GraphBuilder& builder,
                                   WorkerQueues& queues)
    : workload_(workload),
      platform_(platform),
      builder_(builder),
      queues_(queues),
      spatial_(cost::spatial_traffic(workload)),
      slowdowns_(
          transformed(platform.types, [&](const GpuProfile& gpu) { return cost::overlap_slowdown(workload, gpu); })) {}

const cost::SharedAttention& ExchangeLowering::attention(const Operation& pass, int layer, int worker) {
  const int gpu = builder_.graph().workers[worker].first_gpu;
  const int batch = batch_of(pass.branches);
  const auto [known, fresh] =
      attentions_.try_emplace({platform_.gpus[gpu].type, layer, pass.shares(), pass.ring, batch, pass.patch.count});
  if (!fresh) return known->second;
  known->second = cost::shared_attention(workload_, layer, spatial_[layer], platform_.profile(gpu), split_of(pass),
                                         1.0 * batch / pass.patch.count, cost::Direction::forward);
  // A patch attends to all tokens, so the stale keys and values of the other patches go round with its own.
  for (cost::RingStep& step : known->second.steps) step.bytes *= pass.patch.count;
  return known->second;
}

double ExchangeLowering::changed_seconds(const Operation& pass, int layer, int worker) {
  if (pass.gpus.size() == 1 || !exchanges(layer)) return 0;
  if (trades_heads(pass.context) && spatial_[layer].attentions > 0) {
    const cost::SharedAttention& shared = attention(pass, layer, worker);
    return shared.added_seconds - shared.replaced_seconds;
  }
  const int gpu = builder_.graph().workers[worker].first_gpu;
  const auto [known, fresh] =
      joins_.try_emplace({platform_.gpus[gpu].type, layer, pass.shares(), samples_per_gpu(pass)});
  if (fresh) {
    // Each attention joins all GPUs' keys and values, and each convolution its input and the neighbours' rows.
    const SpatialTraffic& spatial = spatial_[layer];
    const int calls = spatial.attentions + spatial.convolutions;
    const double joined =
        spatial.key_value_bytes * pass.shares() + spatial.convolutions * workload_.layers[layer].output_bytes;
    const Op joins{.activation_bytes = 2 * joined, .kernels = 2 * calls};
    known->second = cost::added_time(workload_, layer, {&joins, 1}, {.forward = 1.0 * calls}, platform_.profile(gpu),
                                     samples_per_gpu(pass))
                        .forward;
  }
  return known->second;
}

double ExchangeLowering::slowed(int worker, double compute_seconds, TaskId beside) const {
  if (beside == no_task) return compute_seconds;
  const double slowdown = slowdowns_[platform_.gpus[builder_.graph().workers[worker].first_gpu].type];
  return compute_seconds + cost::overlap_loss(slowdown, compute_seconds, builder_.seconds_alone(beside));
}

double ExchangeLowering::buffer_bytes(const Operation& pass) const {
  // In a ring, a GPU keeps its own share beside the one that it attends to and the one that arrives.
  const int shares = pass.context == Context::gathered ? pass.shares() - 1 : std::min(pass.ring - 1, 2);
  double most = 0;
  for (int layer = pass.layers.first; shares > 0 && layer <= pass.layers.last; ++layer)
    most = std::max(most, spatial_[layer].key_value_bytes / std::max(spatial_[layer].attentions, 1));
  return most * batch_of(pass.branches) * shares / pass.shares();
}

ExchangeLowering::Arrivals ExchangeLowering::lower(const Operation& pass, int layer, const std::vector<int>& workers,
                                                   std::vector<TaskRun>& runs) {
  const SpatialTraffic& spatial = spatial_[layer];
  const int batch = batch_of(pass.branches);
  const int size = static_cast<int>(workers.size());
  TaskId attended = no_task;
  if (spatial.attentions > 0 && trades_heads(pass.context)) {
    attended = trade_heads(pass, layer, workers, runs);
  } else if (spatial.attentions > 0) {
    const int gather = builder_.pattern_across(Collective::all_gather, workers);
    attended = collective_after(runs, gather, pass, batch * spatial.key_value_bytes);
  }
  Arrivals arrivals(size, {attended});
  if (spatial.convolutions == 0) return arrivals;
  for (int rank = 0; rank < size; ++rank) {
    for (const int neighbour : {rank - 1, rank + 1}) {
      if (neighbour < 0 || neighbour == size) continue;
      const TaskId task = builder_.message(workers[rank], workers[neighbour], exchange_label(pass),
                                           {.main = batch * spatial.border_bytes});
      builder_.after(runs[rank].last, task);
      arrivals[neighbour].push_back(task);
    }
  }
  return arrivals;
}

/// Returns the all-to-all that ends the attention, if there is one.
TaskId ExchangeLowering::trade_heads(const Operation& pass, int layer, const std::vector<int>& workers,
                                     std::vector<TaskRun>& runs) {
  const cost::ContextSplit split = split_of(pass);
  std::vector<std::vector<int>> neighbours(split.ring), rings(split.ulysses);
  for (int rank = 0; rank < split.gpus(); ++rank) {
    neighbours[rank / split.ulysses].push_back(workers[rank]);
    rings[rank % split.ulysses].push_back(workers[rank]);
  }
  const auto all_to_all = [&](double bytes) {
    if (split.ulysses == 1) return no_task;
    return collective_after(runs, builder_.pattern_across_each(Collective::all_to_all, neighbours), pass, bytes);
  };
  const cost::SharedAttention& shared = attention(pass, layer, workers.front());
  const int round = split.ring > 1 ? builder_.pattern_across_each(Collective::send_receive, rings) : -1;
  TaskId arrived = all_to_all(shared.first_bytes);
  for (std::size_t step = 0; step < shared.steps.size(); ++step) {
    const double bytes = shared.steps[step].bytes;
    const TaskId sent = bytes > 0 ? collective_after(runs, round, pass, bytes) : no_task;
    builder_.after(arrived, sent);
    for (std::size_t rank = 0; rank < workers.size(); ++rank) {
      queues_.wait_for(workers[rank], arrived);
      runs[rank].last =
          queues_.compute(workers[rank], {Role::forward, pass.stage, pass.step},
                          slowed(workers[rank], attention(pass, layer, workers[rank]).steps[step].seconds, sent));
    }
    arrived = sent;
  }
  return all_to_all(shared.second_bytes);
}

TaskId ExchangeLowering::collective_after(const std::vector<TaskRun>& runs, int pattern, const Operation& pass,
                                          double bytes) {
  const TaskId task = builder_.collective(pattern, exchange_label(pass), bytes);
  for (const TaskRun& run : runs) builder_.after(run.last, task);
  return task;
}

}  // namespace bubblesim::inference
