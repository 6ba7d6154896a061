#include "sim/lower/device_lowering.hpp"

#include <numeric>

namespace bubblesim {

DeviceLowering::DeviceLowering(const Plan& plan, const Workload& workload, int device, GraphBuilder& builder)
    : plan_(plan),
      workload_(workload),
      device_(device),
      builder_(builder),
      segments_(device_segments(plan, workload, device)),
      tails_(plan.dp, no_task),
      optimizers_(plan.dp, no_task) {
  for (const Stage& stage : plan.stages) {
    if (stage.device != device) continue;
    for (int layer = stage.first_layer; layer <= stage.last_layer; ++layer) {
      const HeldParameters held = held_parameters(workload, plan, layer);
      parameters_.all += held.all;
      parameters_.trained += held.trained;
    }
  }
  if (plan.dp == 1 || parameters_.all == 0) return;
  std::vector<int> replicas(plan.dp);
  std::iota(replicas.begin(), replicas.end(), worker_of(plan, device, 0));
  const bool sharded = plan.sharding != Sharding::none;
  reduce_pattern_ = builder.pattern_across(sharded ? Collective::reduce_scatter : Collective::all_reduce, replicas);
  if (sharded) gather_pattern_ = builder.pattern_across(Collective::all_gather, replicas);
}

std::vector<int> DeviceLowering::patterns() const {
  std::vector<int> used{reduce_pattern_, gather_pattern_};
  std::erase(used, -1);
  return used;
}

TaskId DeviceLowering::task_after(int replica, int step) const {
  return step + 1 < static_cast<int>(actions_[replica].size()) ? actions_[replica][step + 1].first
                                                               : optimizers_[replica];
}

void DeviceLowering::add_tasks(LayerWork& work, const std::vector<LinkSharing>& sharing) {
  actions_.assign(plan_.dp, std::vector<TaskChain>(plan_.orders[device_].size()));
  std::vector<TaskChain> chains(plan_.dp);
  TaskId gather = gather_for(0);
  for (std::size_t s = 0; s < segments_.size(); ++s) {
    const Segment& segment = segments_[s];
    const TaskId prefetch = gather_for(s + 1);
    for (int replica = 0; replica < plan_.dp; ++replica) {
      const int worker = worker_of(plan_, device_, replica);
      const bool alone = sharing[worker] == LinkSharing::nobody ||
                         (sharing[worker] == LinkSharing::own_replicas && !replicas_talking_);
      const TaskChain chain = chains[replica] = work.add(worker, plan_.orders[device_][segment.step], segment, alone);
      builder_.after(std::exchange(tails_[replica], chain.last), chain.first);
      builder_.after(gather, chain.first);
      builder_.hold(worker, MemoryUse::weights, segment.gathered_bytes, start_of(gather), end_of(chain.last));
      TaskChain& action = actions_[replica][segment.step];
      action = {action.first == no_task ? chain.first : action.first, chain.last};
    }
    if (segment.reduced_bytes > 0) reduce_after(segment, chains);
    gather = prefetch;
  }
  add_optimizer(work);

  const StaticBytes held = static_bytes(workload_, parameters_, plan_.sharding, plan_.dp);
  for (int replica = 0; replica < plan_.dp; ++replica) {
    const int worker = worker_of(plan_, device_, replica);
    builder_.hold_throughout(worker, MemoryUse::weights, held.weights);
    builder_.hold_throughout(worker, MemoryUse::gradients, held.gradients);
    builder_.hold_throughout(worker, MemoryUse::optimizer, held.optimizer);
  }
}

/// Starts as soon as the segments that have tasks so far are done.
TaskId DeviceLowering::gather_for(std::size_t segment) {
  if (segment >= segments_.size() || segments_[segment].gathered_bytes == 0) return no_task;
  return collective_after(tails_, gather_pattern_, label_of(Role::weight_gather, segments_[segment]),
                          segments_[segment].gathered_bytes);
}

void DeviceLowering::reduce_after(const Segment& segment, const std::vector<TaskChain>& chains) {
  const TaskId reduction =
      collective_after(tails_, reduce_pattern_, label_of(Role::gradient_reduction, segment), segment.reduced_bytes);
  if (plan_.sharding >= Sharding::gradients) {
    // Unsharded gradients exist only in two buckets: one fills while the other is reduced.
    for (int replica = 0; replica < plan_.dp; ++replica) {
      builder_.after(reduction_before_, chains[replica].first);
      builder_.hold(worker_of(plan_, device_, replica), MemoryUse::gradients, segment.reduced_bytes,
                    start_of(chains[replica].first), end_of(reduction));
    }
  }
  reduction_before_ = std::exchange(last_reduction_, reduction);
}

void DeviceLowering::add_optimizer(const LayerWork& work) {
  if (parameters_.trained == 0) return;
  const double stepped = parameters_.trained / (plan_.sharding == Sharding::none ? 1 : plan_.dp);
  for (int replica = 0; replica < plan_.dp; ++replica) {
    const int worker = worker_of(plan_, device_, replica);
    optimizers_[replica] = builder_.compute(worker, {Role::optimizer}, work.optimizer_seconds(worker, stepped));
    builder_.after(tails_[replica], optimizers_[replica]);
    builder_.after(last_reduction_, optimizers_[replica]);
  }
  if (gather_pattern_ >= 0 && plan_.sharding != Sharding::weights) {
    collective_after(optimizers_, gather_pattern_, {Role::weight_gather},
                     parameters_.trained * workload_.parameter_bytes.weight);
  }
}

TaskId DeviceLowering::collective_after(const std::vector<TaskId>& tasks, int pattern, const Label& label,
                                        double bytes) {
  const TaskId collective = builder_.collective(pattern, label, bytes);
  for (TaskId task : tasks) builder_.after(task, collective);
  replicas_talking_ = true;
  return collective;
}

Label DeviceLowering::label_of(Role role, const Segment& segment) const {
  const Action& action = plan_.orders[device_][segment.step];
  return {role, action.stage, action.microbatch};
}

}  // namespace bubblesim
