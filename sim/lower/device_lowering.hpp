#pragma once

#include <set>
#include <vector>

#include "sim/graph/graph_builder.hpp"
#include "sim/lower/layer_work.hpp"
#include "sim/lower/link_sharing.hpp"

namespace bubblesim::lower {

/// One device of the pipeline in all its replicas: its actions, the collectives among the replicas, the optimizer step,
/// and the memory of its parameters.
class DeviceLowering {
 public:
  DeviceLowering(const Plan& plan, const cost::PlanCosts& costs, int device, graph::GraphBuilder& builder);

  /// Of the collectives among the replicas.
  std::vector<int> patterns() const;
  /// Those of them whose algorithm any size takes.
  std::set<int> chosen_patterns() const;
  const cost::DeviceProgram& program() const { return program_; }

  /// For these of its workers, whose places in the list are the `replica` of the functions below. `sharing` is per
  /// worker of the graph.
  void add_tasks(std::vector<int> workers, LayerWork& work, const std::vector<LinkSharing>& sharing);

  /// Once the tasks are added:
  const TaskChain& action(int replica, int step) const { return actions_[replica][step]; }
  /// The start of its step.
  TaskId optimizer(int replica) const { return optimizers_[replica]; }
  /// What the replica does after `step`: its next action, its optimizer step, or no task.
  TaskId task_after(int replica, int step) const;
  /// The task at whose end the replica's gradients are final.
  TaskId gradients_done(int replica) const { return last_reduction_ != no_task ? last_reduction_ : tails_[replica]; }

 private:
  /// Makes tasks of the program's first `count` collectives.
  void issue_collectives(int count);
  void add_optimizer(const LayerWork& work);
  TaskId collective_after(const std::vector<TaskId>& tasks, int pattern, const Label& label, double bytes);

  const std::vector<Action>& order_;
  const cost::PlanCosts& costs_;
  const cost::DeviceCosts& device_;
  graph::GraphBuilder& builder_;
  cost::DeviceProgram program_;
  int reduce_pattern_ = -1, gather_pattern_ = -1, across_pattern_ = -1;
  std::vector<TaskId> collectives_;
  TaskId last_reduction_ = no_task;

  // Per replica.
  std::vector<int> workers_;
  std::vector<std::vector<TaskChain>> actions_;
  std::vector<TaskId> tails_, optimizers_;
};

}  // namespace bubblesim::lower
