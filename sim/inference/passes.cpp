#include "sim/inference/passes.hpp"

#include <algorithm>

#include "sim/cost/context.hpp"
#include "sim/cost/layer_time.hpp"
#include "sim/inference/footprint.hpp"
#include "sim/inference/tensors.hpp"

namespace bubblesim::inference {
namespace {

double samples_per_gpu(const Operation& pass) {
  return batch_of(pass.branches) / static_cast<double>(pass.gpus.size() * pass.patch.count);
}

}  // namespace

TaskId WorkerQueues::compute(int worker, const Label& label, double seconds) {
  const TaskId task = builder_.compute(worker, label, seconds);
  for (const TaskId earlier : awaited_[worker]) builder_.after(earlier, task);
  awaited_[worker] = {task};
  return task;
}

PassLowering::PassLowering(const Workload& workload, const Platform& platform, graph::GraphBuilder& builder,
                           WorkerQueues& queues)
    : workload_(workload),
      platform_(platform),
      builder_(builder),
      queues_(queues),
      spatial_(cost::spatial_traffic(workload)) {
  for (int layer = 0; layer < workload.layer_count(); ++layer) {
    const SpatialTraffic& spatial = spatial_[layer];
    if (spatial.attentions > 0 || spatial.convolutions > 0) exchanging_.push_back(layer);
    most_key_value_bytes_ = std::max(most_key_value_bytes_, spatial.key_value_bytes / std::max(spatial.attentions, 1));
  }
}

double PassLowering::least_tasks(const Operation& pass) const {
  const auto gpus = static_cast<double>(pass.gpus.size());
  if (gpus == 1) return 1;
  const double transfers = pass.context == Context::by_heads ? 2 * gpus * (gpus - 1) : 1;
  return gpus + (gpus + transfers) * static_cast<double>(exchanging_.size());
}

std::vector<TaskRun> PassLowering::lower(const Operation& pass, const std::vector<int>& workers, bool last_step) {
  std::vector<TaskRun> runs;
  if (workers.size() > 1) {
    runs = lower_segments(pass, workers, last_step);
  } else {
    const int worker = workers.front();
    const TaskId task =
        queues_.compute(worker, {Role::forward, pass.stage, pass.step}, seconds(pass, worker, pass.layers));
    runs = {{task, task}};
  }
  for (std::size_t rank = 0; rank < workers.size(); ++rank) {
    builder_.hold(workers[rank], MemoryUse::activations, working(pass), start_of(runs[rank].first),
                  end_of(runs[rank].last));
  }
  return runs;
}

/// A segment ends with each layer that exchanges. Its exchange follows it, since a GPU that waits loses the same time
/// wherever in the layer it does so.
std::vector<TaskRun> PassLowering::lower_segments(const Operation& pass, const std::vector<int>& workers,
                                                  bool last_step) {
  std::vector<TaskRun> runs(workers.size());
  const auto add_segment = [&](LayerRange layers) {
    for (std::size_t rank = 0; rank < workers.size(); ++rank) {
      const int worker = workers[rank];
      runs[rank].last = queues_.compute(worker, {Role::forward, pass.stage, pass.step}, seconds(pass, worker, layers));
      if (runs[rank].first == no_task) runs[rank].first = runs[rank].last;
    }
  };
  int next = 0;
  for (const int layer : exchanging_) {
    Arrivals& refresh = refreshes_[{workers, layer}];
    await(workers, std::exchange(refresh, {}));
    add_segment({next, layer});
    next = layer + 1;
    if (pass.context != Context::stale) {
      await(workers, exchange(pass, layer, workers, runs));
    } else if (!last_step) {
      refresh = exchange(pass, layer, workers, runs);
    }
  }
  // Even without layers, so that the pass ends after its last exchange.
  add_segment({next, pass.layers.last});
  return runs;
}

PassLowering::Arrivals PassLowering::exchange(const Operation& pass, int layer, const std::vector<int>& workers,
                                              const std::vector<TaskRun>& runs) {
  const SpatialTraffic& spatial = spatial_[layer];
  const Label label{Role::exchange, pass.stage, pass.step};
  const int batch = batch_of(pass.branches);
  const int size = static_cast<int>(workers.size());
  Arrivals arrivals(size);
  if (spatial.attentions > 0) {
    const auto add = [&](Collective kind, double bytes) {
      const TaskId task = builder_.collective(builder_.pattern_across(kind, workers), label, batch * bytes);
      for (int rank = 0; rank < size; ++rank) {
        builder_.after(runs[rank].last, task);
        arrivals[rank] = {task};
      }
    };
    if (pass.context == Context::by_heads) {
      add(Collective::all_to_all, spatial.query_bytes + spatial.key_value_bytes);
      add(Collective::all_to_all, spatial.query_bytes);
    } else {
      add(Collective::all_gather, spatial.key_value_bytes);
    }
  }
  if (spatial.convolutions == 0) return arrivals;
  for (int rank = 0; rank < size; ++rank) {
    for (const int neighbour : {rank - 1, rank + 1}) {
      if (neighbour < 0 || neighbour == size) continue;
      const TaskId task =
          builder_.message(workers[rank], workers[neighbour], label, {.main = batch * spatial.border_bytes});
      builder_.after(runs[rank].last, task);
      arrivals[neighbour].push_back(task);
    }
  }
  return arrivals;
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
  const double samples = samples_per_gpu(pass);
  const double others = pass.context == Context::gathered ? batch_of(pass.branches) - samples : 0;
  return samples * known->second + others * most_key_value_bytes_;
}

}  // namespace bubblesim::inference
