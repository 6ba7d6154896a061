#include "sim/lower/device_lowering.hpp"

#include <utility>

namespace bubblesim::lower {

DeviceLowering::DeviceLowering(const Plan& plan, const cost::PlanCosts& costs, int device, graph::GraphBuilder& builder)
    : order_(plan.orders[device]),
      costs_(costs),
      device_(costs.devices[device]),
      builder_(builder),
      program_(cost::device_program(costs, order_, plan.microbatches)),
      workers_(costs.mesh.replica_group(device)),
      tails_(workers_.size(), no_task),
      optimizers_(tails_) {
  if (workers_.size() == 1 || device_.parameters.all == 0) return;
  const cost::ShardingRules& rules = costs.sharding;
  const std::vector<std::vector<int>> groups = costs.mesh.shard_groups(device, rules.group);
  reduce_pattern_ = builder.pattern_across_each(rules.reduction, groups);
  if (rules.gathering != cost::Gathering::never)
    gather_pattern_ = builder.pattern_across_each(Collective::all_gather, groups);
  if (rules.groups > 1)
    across_pattern_ =
        builder.pattern_across_each(Collective::all_reduce, costs.mesh.shard_holders(device, rules.group));
}

std::vector<int> DeviceLowering::patterns() const {
  return builder_.patterns_of(std::array{reduce_pattern_, gather_pattern_, across_pattern_});
}

TaskId DeviceLowering::task_after(int replica, int step) const {
  return step + 1 < std::ssize(order_) ? actions_[replica][step + 1].first : optimizers_[replica];
}

void DeviceLowering::add_tasks(LayerWork& work, const std::vector<LinkSharing>& sharing) {
  actions_.assign(workers_.size(), std::vector<TaskChain>(order_.size()));
  std::vector<TaskId> starts(workers_.size());
  for (const cost::Segment& segment : program_.segments) {
    issue_collectives(segment.issued);
    for (std::size_t replica = 0; replica < workers_.size(); ++replica) {
      const int worker = workers_[replica];
      const bool alone = sharing[worker] == LinkSharing::nobody ||
                         (sharing[worker] == LinkSharing::own_replicas && collectives_.empty());
      const TaskChain chain = work.add(worker, order_[segment.step], segment, alone);
      starts[replica] = chain.first;
      builder_.after(std::exchange(tails_[replica], chain.last), chain.first);
      if (segment.awaited >= 0) builder_.after(collectives_[segment.awaited], chain.first);
      if (segment.gather >= 0) builder_.after(collectives_[segment.gather], chain.first);
      if (segment.gather >= 0 && costs_.sharding.weight_shards > 1) {
        builder_.hold(worker, MemoryUse::weights, program_.collectives[segment.gather].bytes,
                      start_of(collectives_[segment.gather]), end_of(chain.last));
      }
      TaskChain& action = actions_[replica][segment.step];
      action = {action.first == no_task ? chain.first : action.first, chain.last};
    }
    if (segment.reduction < 0) continue;
    issue_collectives(segment.reduction + 1);
    // Sharded gradients are whole only until they are reduced.
    for (std::size_t replica = 0; replica < workers_.size() && costs_.sharding.gradient_shards > 1; ++replica) {
      builder_.hold(workers_[replica], MemoryUse::gradients, program_.collectives[segment.reduction].bytes,
                    start_of(starts[replica]), end_of(collectives_.back()));
    }
  }
  add_optimizer(work);

  for (int worker : workers_) {
    builder_.hold_throughout(worker, MemoryUse::weights, device_.resident.weights);
    builder_.hold_throughout(worker, MemoryUse::gradients, device_.resident.gradients);
    builder_.hold_throughout(worker, MemoryUse::optimizer, device_.resident.optimizer);
  }
}

void DeviceLowering::issue_collectives(int count) {
  while (std::ssize(collectives_) < count) {
    const auto [gathers, bytes, step, across_bytes] = program_.collectives[collectives_.size()];
    const Label label{gathers ? Role::weight_gather : Role::gradient_reduction, order_[step].stage,
                      order_[step].microbatch};
    collectives_.push_back(collective_after(tails_, gathers ? gather_pattern_ : reduce_pattern_, label, bytes));
    if (gathers) continue;
    last_reduction_ = collectives_.back();
    if (across_bytes > 0) last_reduction_ = collective_after({last_reduction_}, across_pattern_, label, across_bytes);
  }
}

void DeviceLowering::add_optimizer(const LayerWork& work) {
  if (device_.stepped_parameters == 0) return;
  for (std::size_t replica = 0; replica < workers_.size(); ++replica) {
    const int worker = workers_[replica];
    optimizers_[replica] =
        builder_.compute(worker, {Role::optimizer}, work.layers(worker).optimizer_seconds(device_.stepped_parameters));
    builder_.after(tails_[replica], optimizers_[replica]);
    builder_.after(last_reduction_, optimizers_[replica]);
  }
  if (device_.gathered_after_step > 0)
    collective_after(optimizers_, gather_pattern_, {Role::weight_gather}, device_.gathered_after_step);
}

TaskId DeviceLowering::collective_after(const std::vector<TaskId>& tasks, int pattern, const Label& label,
                                        double bytes) {
  const TaskId collective = builder_.collective(pattern, label, bytes);
  for (TaskId task : tasks) builder_.after(task, collective);
  return collective;
}

}  // namespace bubblesim::lower
