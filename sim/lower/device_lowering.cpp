#include "sim/lower/device_lowering.hpp"

#include <utility>

namespace bubblesim::lower {

DeviceLowering::DeviceLowering(const Plan& plan, const cost::PlanCosts& costs, int device, graph::GraphBuilder& builder)
    : order_(plan.orders[device]),
      costs_(costs),
      device_(costs.devices[device]),
      builder_(builder),
      program_(cost::device_program(costs, order_, plan.microbatches)) {
  if (costs.mesh.data_ranks() == 1 || device_.parameters.all == 0) return;
  const cost::ShardingRules& rules = costs.sharding;
  const network::Groups groups = costs.mesh.shard_groups(device, rules.group);
  const int first = costs.mesh.worker(device, 0);
  reduce_pattern_ = builder.collective_pattern(rules.reduction, first, groups);
  if (rules.gathering != cost::Gathering::never)
    gather_pattern_ = builder.collective_pattern(Collective::all_gather, first, groups);
  if (rules.groups > 1)
    across_pattern_ =
        builder.collective_pattern(Collective::all_reduce, first, costs.mesh.shard_holders(device, rules.group));
}

std::vector<int> DeviceLowering::patterns() const {
  return builder_.patterns_of(std::array{reduce_pattern_, gather_pattern_, across_pattern_});
}

std::set<int> DeviceLowering::chosen_patterns() const {
  std::set<std::pair<int, double>> collectives{{gather_pattern_, device_.gathered_after_step}};
  for (const cost::ReplicaCollective& collective : program_.collectives) {
    collectives.emplace(collective.gathers ? gather_pattern_ : reduce_pattern_, collective.bytes);
    collectives.emplace(across_pattern_, collective.across_bytes);
  }
  std::set<int> chosen;
  for (const auto& [collective, bytes] : collectives) {
    if (collective >= 0 && bytes > 0) chosen.insert(builder_.choose(collective, bytes).first);
  }
  return chosen;
}

TaskId DeviceLowering::task_after(int replica, int step) const {
  return step + 1 < std::ssize(order_) ? actions_[replica][step + 1].first : optimizers_[replica];
}

void DeviceLowering::add_tasks(std::vector<int> workers, LayerWork& work, const std::vector<LinkSharing>& sharing) {
  workers_ = std::move(workers);
  optimizers_ = tails_ = std::vector(workers_.size(), no_task);
  actions_.assign(workers_.size(), std::vector<TaskChain>(order_.size()));
  std::vector<TaskId> starts(workers_.size());
  for (const cost::Segment& segment : program_.segments) {
    issue_collectives(segment.issued);
    double beside_seconds = 0;
    for (int index = segment.beside; index < segment.issued; ++index)
      beside_seconds += builder_.seconds_alone(collectives_[index]);
    for (std::size_t replica = 0; replica < workers_.size(); ++replica) {
      const int worker = workers_[replica];
      const bool alone = sharing[worker] == LinkSharing::nobody ||
                         (sharing[worker] == LinkSharing::own_replicas && collectives_.empty());
      const TaskChain chain = work.add(worker, order_[segment.step], segment, beside_seconds, alone);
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

  for (std::size_t replica = 0; replica < workers_.size(); ++replica) {
    const int worker = workers_[replica];
    if (device_.host_bytes > 0) builder_.hold_on_host(worker, device_.host_bytes, start_of(no_task), end_of(no_task));
    builder_.hold(worker, MemoryUse::weights, device_.resident.casts, start_of(no_task), end_of(tails_[replica]));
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
  std::vector<TaskId> ends;
  for (std::size_t replica = 0; replica < workers_.size(); ++replica) {
    const int worker = workers_[replica];
    const double seconds = work.layers(worker).optimizer_seconds(device_.stepped_parameters);
    TaskChain step;
    if (device_.streamed_bytes > 0) {
      step = add_streamed_step(builder_, worker, seconds, device_.streamed_bytes);
    } else {
      step.first = step.last = builder_.compute(worker, {Role::optimizer}, seconds);
    }
    optimizers_[replica] = step.first;
    ends.push_back(step.last);
    builder_.after(tails_[replica], step.first);
    builder_.after(last_reduction_, step.first);
    builder_.hold(worker, MemoryUse::optimizer, device_.stepping_bytes, start_of(step.first), end_of(step.last));
  }
  if (device_.gathered_after_step > 0)
    collective_after(ends, gather_pattern_, {Role::weight_gather}, device_.gathered_after_step);
}

TaskId DeviceLowering::collective_after(const std::vector<TaskId>& tasks, int pattern, const Label& label,
                                        double bytes) {
  const TaskId collective = builder_.collective(pattern, label, bytes);
  for (TaskId task : tasks) builder_.after(task, collective);
  return collective;
}

}  // namespace bubblesim::lower
