#include "sim/inference/passes.hpp"

#include <algorithm>
#include <utility>

#include "sim/cost/layer_time.hpp"
#include "sim/inference/footprint.hpp"

namespace bubblesim::inference {

PassLowering::PassLowering(const Workload& workload, const Platform& platform, graph::GraphBuilder& builder,
                           WorkerQueues& queues, WeightGathers& gathers)
    : workload_(workload),
      platform_(platform),
      builder_(builder),
      queues_(queues),
      gathers_(gathers),
      exchanges_(workload, platform, builder, queues) {}

/// A segment ends with each layer that exchanges, and with each block of sharded weights.
std::vector<TaskRun> PassLowering::lower(const Operation& pass, const std::vector<int>& workers, bool last_step) {
  std::vector<TaskRun> runs(workers.size());
  const bool divided = workers.size() > 1;
  int next = pass.layers.first;
  for (int layer = next; (divided || gathers_.sharded()) && layer <= pass.layers.last; ++layer) {
    if (divided && exchanges_.exchanges(layer)) {
      add_exchanging_segment(pass, {next, layer}, workers, runs, last_step);
    } else if (gathers_.ends_block(layer)) {
      add_segment(pass, {next, layer}, workers, runs);
    } else {
      continue;
    }
    next = layer + 1;
    for (std::size_t rank = 0; gathers_.ends_block(layer) && rank < workers.size(); ++rank)
      gathers_.leave_block(workers[rank], runs[rank].last);
  }
  // Even without layers, so that the pass ends after its last exchange.
  add_segment(pass, {next, pass.layers.last}, workers, runs);

  const double bytes = working(pass);
  for (std::size_t rank = 0; rank < workers.size(); ++rank)
    builder_.hold(workers[rank], MemoryUse::activations, bytes, start_of(runs[rank].first), end_of(runs[rank].last));
  return runs;
}

void PassLowering::add_segment(const Operation& pass, LayerRange layers, const std::vector<int>& workers,
                               std::vector<TaskRun>& runs) {
  for (std::size_t rank = 0; rank < workers.size(); ++rank) {
    const int worker = workers[rank];
    double time = 0;
    if (layers.first <= layers.last) {
      gathers_.enter_block(worker);
      time = std::max(0.0, seconds(pass, worker, layers) + exchanges_.changed_seconds(pass, layers.last, worker));
      if (const auto gather = refreshing_.extract(worker)) time = exchanges_.slowed(worker, time, gather.mapped());
    }
    runs[rank].last = queues_.compute(worker, {Role::forward, pass.stage, pass.step}, time);
    if (runs[rank].first == no_task) runs[rank].first = runs[rank].last;
  }
}

/// The exchange of the last layer follows it, since a GPU that waits loses the same time wherever in the layer it does
/// so.
void PassLowering::add_exchanging_segment(const Operation& pass, LayerRange layers, const std::vector<int>& workers,
                                          std::vector<TaskRun>& runs, bool last_step) {
  const bool in_background = pass.context == Context::stale;
  if (in_background) await(workers, std::exchange(refreshes_[{workers, layers.last}], {}));
  add_segment(pass, layers, workers, runs);
  if (!in_background) {
    await(workers, exchanges_.lower(pass, layers.last, workers, runs));
  } else if (!last_step) {
    const Arrivals& arrivals = refreshes_[{workers, layers.last}] = exchanges_.lower(pass, layers.last, workers, runs);
    for (std::size_t rank = 0; rank < workers.size(); ++rank) refreshing_[workers[rank]] = arrivals[rank].front();
  }
}

void PassLowering::await(const std::vector<int>& workers, const Arrivals& arrivals) {
  for (std::size_t rank = 0; rank < arrivals.size(); ++rank) {
    for (const TaskId task : arrivals[rank]) queues_.wait_for(workers[rank], task);
  }
}

double PassLowering::seconds(const Operation& pass, int worker, LayerRange layers) {
  const int gpu = builder_.graph().workers[worker].first_gpu;
  const double samples = samples_per_gpu(pass);
  const auto [known, fresh] = seconds_.try_emplace({platform_.gpus[gpu].type, samples, layers});
  for (int layer = layers.first; fresh && layer <= layers.last; ++layer) {
    known->second += layer_time(workload_, layer, platform_.profile(gpu), samples).forward;
  }
  return known->second;
}

double PassLowering::working(const Operation& pass) {
  const auto [known, fresh] = working_.try_emplace(pass.layers);
  if (fresh) known->second = working_bytes(workload_, pass.layers);
  return samples_per_gpu(pass) * known->second + exchanges_.buffer_bytes(pass);
}

}  // namespace bubblesim::inference
