#include "sim/inference/sharded_weights.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace bubblesim::inference {

std::vector<GatheredBlock> gathered_blocks(const InferencePlan& plan, const Workload& workload) {
  std::vector<GatheredBlock> blocks;
  if (!plan.shard_weights || plan.gpus == 1) return blocks;
  for (int index = 0; index < workload.layer_count(); ++index) {
    const Layer& layer = workload.layers[index];
    const double bytes = weight_bytes(layer, workload.parameter_bytes);
    const bool continues = index > 0 && layer.block >= 0 && layer.block == workload.layers[index - 1].block;
    const bool weightless = bytes == 0 && layer.block < 0;
    if (blocks.empty() || !(continues || weightless)) blocks.push_back({{index, index}});
    blocks.back().layers.last = index;
    blocks.back().bytes += bytes;
  }
  return blocks;
}

WeightGathers::WeightGathers(const InferencePlan& plan, const Workload& workload, graph::GraphBuilder& builder,
                             WorkerQueues& queues)
    : plan_(plan),
      builder_(builder),
      queues_(queues),
      blocks_(gathered_blocks(plan, workload)),
      ends_block_(workload.layers.size()),
      progress_(builder.graph().workers.size()),
      gathers_(plan.images) {
  for (const GatheredBlock& block : blocks_) ends_block_[block.layers.last] = true;
}

void WeightGathers::enter_block(int worker) {
  Progress& progress = progress_[worker];
  if (!sharded() || std::exchange(progress.inside, true)) return;
  const int image = worker / plan_.gpus;
  std::vector<TaskId>& gathers = gathers_[image];
  const std::size_t next = progress.blocks + 1;
  // A group's collectives run in the order in which they are added, so none is added before it is due.
  while (gathers.size() < std::min(next + 1, blocks_.size() * plan_.steps)) {
    const auto step = static_cast<int>(gathers.size() / blocks_.size());
    gathers.push_back(add_gather(image, step, blocks_[gathers.size() % blocks_.size()].bytes));
  }
  queues_.wait_for(worker, gathers[progress.blocks]);
  if (next < gathers.size()) builder_.after(progress.last, gathers[next]);
}

void WeightGathers::leave_block(int worker, TaskId last) {
  const std::size_t block = progress_[worker].blocks;
  builder_.hold(worker, MemoryUse::weights, blocks_[block % blocks_.size()].bytes,
                start_of(gathers_[worker / plan_.gpus][block]), end_of(last));
  progress_[worker] = {.blocks = block + 1, .last = last};
}

void WeightGathers::gather_now(int image, int step, double bytes) {
  if (!sharded() || bytes == 0) return;
  const TaskId gather = add_gather(image, step, bytes);
  for (int gpu = 0; gpu < plan_.gpus; ++gpu) queues_.wait_for(image * plan_.gpus + gpu, gather);
}

TaskId WeightGathers::add_gather(int image, int step, double bytes) {
  std::vector<int> workers(plan_.gpus);
  std::iota(workers.begin(), workers.end(), image * plan_.gpus);
  return builder_.collective(builder_.pattern_across(Collective::all_gather, workers), {Role::weight_gather, -1, step},
                             bytes);
}

}  // namespace bubblesim::inference
