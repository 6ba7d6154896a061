#include "sim/lower/lower.hpp"

#include "sim/lower/device_lowering.hpp"
#include "sim/lower/messages.hpp"

namespace bubblesim {
namespace {

std::vector<Worker> plan_workers(const Plan& plan) {
  std::vector<Worker> workers;
  for (int device = 0; device < plan.pp(); ++device) {
    for (int replica = 0; replica < plan.dp; ++replica) {
      workers.push_back(
          {first_gpu(plan.layout, plan.pp(), plan.dp, plan.tp, replica, device), plan.tp, device, replica});
    }
  }
  return workers;
}

/// Weights that two devices both hold and train.
struct Tie {
  int first_device = 0, second_device = 0;
  double gradient_bytes = 0;
};

std::vector<Tie> plan_ties(const Plan& plan, const Workload& workload) {
  std::vector<Tie> ties;
  for (int l = 0; l < workload.layer_count(); ++l) {
    const Layer& layer = workload.layers[l];
    if (layer.tied_to < 0 || held_parameters(workload, plan, l).trained == layer.parameters - layer.frozen_parameters)
      continue;
    const double held_share = plan.sharding == Sharding::none ? 1 : 1.0 / plan.dp;
    ties.push_back({plan.device_of(layer.tied_to), plan.device_of(l),
                    layer.tied_parameters * workload.parameter_bytes.gradient * held_share});
  }
  return ties;
}

class Lowering {
 public:
  Lowering(const Plan& plan, const Workload& workload, Engine& engine)
      : plan_(plan),
        workload_(workload),
        engine_(engine),
        builder_(engine, plan_workers(plan)),
        index_(plan),
        routing_(route_tensors(workload, plan)),
        ties_(plan_ties(plan, workload)) {}

  TaskGraph run(Shortcuts shortcuts) && {
    double tasks = static_cast<double>(routing_.sends.size()) * plan_.microbatches * plan_.dp;
    for (int device = 0; device < plan_.pp(); ++device) {
      devices_.emplace_back(plan_, workload_, device, builder_);
      tasks += static_cast<double>(devices_.back().segment_count() + 1) * plan_.dp;
      check_task_count(tasks);
    }
    builder_.reserve(static_cast<std::size_t>(1.05 * tasks));

    LayerWork work(plan_, workload_, routing_, engine_.platform(), builder_);
    const std::vector<LinkSharing> sharing = find_link_sharing(work, shortcuts);
    for (DeviceLowering& device : devices_) device.add_tasks(work, sharing);

    const std::vector<Message> messages = plan_messages(plan_, routing_, index_);
    const std::vector<StageActivations> activations = stage_activations(workload_, plan_);
    // Replicas innermost, as in the devices' own tasks: what happens at one time then lies together in memory.
    for (const Message& message : messages) {
      for (int replica = 0; replica < plan_.dp; ++replica) add_message(message, replica);
    }
    for (const Tie& tie : ties_) {
      for (int replica = 0; replica < plan_.dp; ++replica) sum_tied_gradients(tie, replica);
    }
    for (int microbatch = 0; microbatch < plan_.microbatches; ++microbatch) {
      for (int replica = 0; replica < plan_.dp; ++replica) {
        for (int stage = 0; stage < plan_.stage_count(); ++stage)
          hold_activations(activations[stage], stage, microbatch, replica);
        for (const Wait& wait : routing_.waits) hold_waiting(wait, microbatch, replica);
      }
    }
    return std::move(builder_).finish();
  }

 private:
  int worker_for(int stage, int replica) const { return worker_of(plan_, plan_.stages[stage].device, replica); }

  const TaskChain& chain_of(int stage, int step, int replica) const {
    return devices_[plan_.stages[stage].device].action(replica, step);
  }

  int tie_pattern(const Tie& tie, int replica) {
    return builder_.pattern_across(Collective::all_reduce, {worker_of(plan_, tie.first_device, replica),
                                                            worker_of(plan_, tie.second_device, replica)});
  }

  std::vector<LinkSharing> find_link_sharing(const LayerWork& work, Shortcuts shortcuts) {
    std::vector<std::vector<int>> inside(builder_.graph().workers.size());
    if (plan_.tp == 1 || shortcuts == Shortcuts::off) return std::vector(inside.size(), LinkSharing::others);
    for (int replica = 0; replica < plan_.dp; ++replica) {
      for (const Send& send : routing_.sends)
        builder_.message_pattern(worker_for(send.stage, replica), worker_of(plan_, send.to_device, replica));
      for (const Tie& tie : ties_) tie_pattern(tie, replica);
    }
    for (std::size_t worker = 0; worker < inside.size(); ++worker)
      inside[worker] = work.patterns(static_cast<int>(worker));
    std::vector<std::vector<int>> across;
    across.reserve(devices_.size());
    for (const DeviceLowering& device : devices_) across.push_back(device.patterns());
    return link_sharing(builder_.graph(), engine_, inside, across);
  }

  void add_message(const Message& message, int replica) {
    const Send& send = *message.send;
    const DeviceLowering& sender = devices_[message.from_device];
    const DeviceLowering& receiver = devices_[send.to_device];
    const int from = worker_of(plan_, message.from_device, replica);
    const int to = worker_of(plan_, send.to_device, replica);
    Traffic bytes;
    bytes.add(send.bytes, plan_.microbatch_size);
    const TaskId task = builder_.message(
        from, to, {send.backward ? Role::gradients : Role::activations, send.stage, message.microbatch}, bytes);

    builder_.after(sender.action(replica, message.sent_by).last, task);
    builder_.after(task, receiver.action(replica, message.posted_before).first);
    if (plan_.transfers != Transfers::overlap) builder_.after(task, sender.task_after(replica, message.sent_by));
    if (plan_.transfers == Transfers::rendezvous && message.posted_before > 0) {
      builder_.after(receiver.action(replica, message.posted_before - 1).last, task);
    }

    const double whole = bytes.total() * message_parts(workload_);
    builder_.hold(from, MemoryUse::messages, whole, end_of(sender.action(replica, message.sent_by).last), end_of(task));
    builder_.hold(to, MemoryUse::messages, whole, first_byte_of(task),
                  end_of(receiver.action(replica, message.last_used_by).last));
  }

  void sum_tied_gradients(const Tie& tie, int replica) {
    const TaskId sum = builder_.collective(tie_pattern(tie, replica), {Role::gradient_reduction}, tie.gradient_bytes);
    for (int device : {tie.first_device, tie.second_device}) {
      builder_.after(devices_[device].gradients_done(replica), sum);
      builder_.after(sum, devices_[device].optimizer(replica));
    }
  }

  void hold_activations(const StageActivations& bytes, int stage, int microbatch, int replica) {
    const ActionIndex::Steps& steps = index_.steps(stage, microbatch);
    const TaskChain& input_grad = chain_of(stage, steps.input_grad, replica);
    const TaskId done = chain_of(stage, steps.weight_grad, replica).last;
    const auto hold = [&](double per_sample, TaskId first, TaskId last) {
      builder_.hold(worker_for(stage, replica), MemoryUse::activations, per_sample * plan_.microbatch_size,
                    start_of(first), end_of(last));
    };
    hold(bytes.kept, chain_of(stage, steps.forward, replica).first, done);
    if (steps.input_grad == steps.weight_grad) {
      hold(bytes.working, input_grad.first, done);
    } else {
      hold(bytes.restored, input_grad.first, done);
      hold(bytes.split_working, input_grad.first, input_grad.last);
    }
  }

  void hold_waiting(const Wait& wait, int microbatch, int replica) {
    const auto hold = [&](double per_sample, int producer, int user, bool backward) {
      builder_.hold(worker_for(producer, replica), MemoryUse::skips, per_sample * plan_.microbatch_size,
                    end_of(chain_of(producer, index_.step(producer, microbatch, backward), replica).last),
                    end_of(chain_of(user, index_.step(user, microbatch, backward), replica).last));
    };
    hold(wait.forward_bytes, wait.from_stage, wait.to_stage, false);
    hold(wait.gradient_bytes, wait.to_stage, wait.from_stage, true);
  }

  const Plan& plan_;
  const Workload& workload_;
  Engine& engine_;
  GraphBuilder builder_;
  ActionIndex index_;
  Routing routing_;
  std::vector<Tie> ties_;
  std::vector<DeviceLowering> devices_;
};

}  // namespace

TaskGraph lower_plan(const Plan& plan, const Workload& workload, Engine& engine, Shortcuts shortcuts) {
  return Lowering(plan, workload, engine).run(shortcuts);
}

}  // namespace bubblesim
