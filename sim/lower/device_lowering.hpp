#pragma once

#include <vector>

#include "sim/graph/graph_builder.hpp"
#include "sim/lower/layer_work.hpp"
#include "sim/lower/link_sharing.hpp"
#include "sim/plan/footprint.hpp"

namespace bubblesim {

constexpr int worker_of(const Plan& plan, int device, int replica) { return device * plan.dp + replica; }

/// One device of the pipeline in all its replicas: its actions, the collectives among the replicas, the optimizer step,
/// and the memory of its parameters.
class DeviceLowering {
 public:
  DeviceLowering(const Plan& plan, const Workload& workload, int device, GraphBuilder& builder);

  /// Of the collectives among the replicas.
  std::vector<int> patterns() const;
  std::size_t segment_count() const { return segments_.size(); }

  /// `sharing` is per worker.
  void add_tasks(LayerWork& work, const std::vector<LinkSharing>& sharing);

  /// Once the tasks are added:
  const TaskChain& action(int replica, int step) const { return actions_[replica][step]; }
  TaskId optimizer(int replica) const { return optimizers_[replica]; }
  /// What the replica does after `step`: its next action, its optimizer step, or no task.
  TaskId task_after(int replica, int step) const;
  /// The task at whose end the replica's gradients are final.
  TaskId gradients_done(int replica) const { return last_reduction_ != no_task ? last_reduction_ : tails_[replica]; }

 private:
  TaskId gather_for(std::size_t segment);
  void reduce_after(const Segment& segment, const std::vector<TaskChain>& chains);
  void add_optimizer(const LayerWork& work);
  TaskId collective_after(const std::vector<TaskId>& tasks, int pattern, const Label& label, double bytes);
  Label label_of(Role role, const Segment& segment) const;

  const Plan& plan_;
  const Workload& workload_;
  int device_;
  GraphBuilder& builder_;
  std::vector<Segment> segments_;
  HeldParameters parameters_;
  int reduce_pattern_ = -1, gather_pattern_ = -1;

  // Per replica.
  std::vector<std::vector<TaskChain>> actions_;
  std::vector<TaskId> tails_, optimizers_;

  TaskId last_reduction_ = no_task, reduction_before_ = no_task;
  bool replicas_talking_ = false;
};

}  // namespace bubblesim
