#include "sim/lower/lower.hpp"

#include "sim/core/ranges.hpp"
#include "sim/lower/device_lowering.hpp"
#include "sim/lower/messages.hpp"

namespace bubblesim::lower {
namespace {

class Lowering {
 public:
  Lowering(const Plan& plan, const Workload& workload, RoutedPlatform& cluster)
      : plan_(plan),
        workload_(workload),
        cluster_(cluster),
        mesh_(plan::mesh_of(plan)),
        builder_(cluster, mesh_.workers()),
        index_(plan),
        costs_(cost::plan_costs(plan, workload, mesh_)) {}

  TaskGraph run(Shortcuts shortcuts) && {
    double tasks = static_cast<double>(costs_.routing.sends.size()) * plan_.microbatches * plan_.dp;
    for (int device = 0; device < plan_.pp(); ++device) {
      devices_.emplace_back(plan_, costs_, device, builder_);
      tasks += static_cast<double>(devices_.back().segment_count() + 1) * plan_.dp;
      graph::check_task_count(tasks);
    }
    builder_.reserve(static_cast<std::size_t>(1.05 * tasks));

    LayerWork work(plan_, workload_, costs_, cluster_.platform(), builder_);
    const std::vector<LinkSharing> sharing = find_link_sharing(work, shortcuts);
    for (DeviceLowering& device : devices_) device.add_tasks(work, sharing);

    const std::vector<Message> messages = plan_messages(plan_, costs_.routing, index_);
    // Replicas innermost, as in the devices' own tasks: what happens at one time then lies together in memory.
    for (const Message& message : messages) {
      for (int replica = 0; replica < plan_.dp; ++replica) add_message(message, replica);
    }
    for (const cost::TiedWeights& tie : costs_.ties) {
      for (int replica = 0; replica < plan_.dp; ++replica) sum_tied_gradients(tie, replica);
    }
    for (int microbatch = 0; microbatch < plan_.microbatches; ++microbatch) {
      for (int replica = 0; replica < plan_.dp; ++replica) {
        for (int stage = 0; stage < plan_.stage_count(); ++stage) hold_activations(stage, microbatch, replica);
        for (const cost::Wait& wait : costs_.routing.waits) hold_waiting(wait, microbatch, replica);
      }
    }
    return std::move(builder_).finish();
  }

 private:
  int worker_for(int stage, int replica) const { return mesh_.worker(plan_.stages[stage].device, replica); }

  const TaskChain& chain_of(int stage, int step, int replica) const {
    return devices_[plan_.stages[stage].device].action(replica, step);
  }

  int tie_pattern(const cost::TiedWeights& tie, int replica) {
    return builder_.pattern_across(Collective::all_reduce,
                                   {mesh_.worker(tie.first_device, replica), mesh_.worker(tie.second_device, replica)});
  }

  std::vector<LinkSharing> find_link_sharing(const LayerWork& work, Shortcuts shortcuts) {
    std::vector<std::vector<int>> inside(builder_.graph().workers.size());
    if (plan_.cp * plan_.tp == 1 || shortcuts == Shortcuts::off) return std::vector(inside.size(), LinkSharing::others);
    for (int replica = 0; replica < plan_.dp; ++replica) {
      for (const cost::Send& send : costs_.routing.sends)
        builder_.message_pattern(worker_for(send.stage, replica), mesh_.worker(send.to_device, replica));
      for (const cost::TiedWeights& tie : costs_.ties) tie_pattern(tie, replica);
    }
    for (std::size_t worker = 0; worker < inside.size(); ++worker)
      inside[worker] = work.patterns(static_cast<int>(worker));
    const auto across = transformed(devices_, &DeviceLowering::patterns);
    return link_sharing(builder_.graph(), cluster_, inside, across);
  }

  void add_message(const Message& message, int replica) {
    const cost::Send& send = *message.send;
    const DeviceLowering& sender = devices_[message.from_device];
    const DeviceLowering& receiver = devices_[send.to_device];
    const int from = mesh_.worker(message.from_device, replica);
    const int to = mesh_.worker(send.to_device, replica);
    const TaskId task = builder_.message(
        from, to, {send.backward ? Role::gradients : Role::activations, send.stage, message.microbatch}, send.bytes);

    builder_.after(sender.action(replica, message.sent_by).last, task);
    builder_.after(task, receiver.action(replica, message.posted_before).first);
    if (plan_.transfers != Transfers::overlap) builder_.after(task, sender.task_after(replica, message.sent_by));
    if (plan_.transfers == Transfers::rendezvous && message.posted_before > 0) {
      builder_.after(receiver.action(replica, message.posted_before - 1).last, task);
    }

    const double whole = send.bytes.total() * cost::message_parts(workload_);
    builder_.hold(from, MemoryUse::messages, whole, end_of(sender.action(replica, message.sent_by).last), end_of(task));
    builder_.hold(to, MemoryUse::messages, whole, first_byte_of(task),
                  end_of(receiver.action(replica, message.last_used_by).last));
  }

  void sum_tied_gradients(const cost::TiedWeights& tie, int replica) {
    const TaskId sum = builder_.collective(tie_pattern(tie, replica), {Role::gradient_reduction}, tie.gradient_bytes);
    for (int device : {tie.first_device, tie.second_device}) {
      builder_.after(devices_[device].gradients_done(replica), sum);
      builder_.after(sum, devices_[device].optimizer(replica));
    }
  }

  void hold_activations(int stage, int microbatch, int replica) {
    const plan::ActionIndex::Steps& steps = index_.steps(stage, microbatch);
    const int worker = worker_for(stage, replica);
    const TaskId done = chain_of(stage, steps.weight_grad, replica).last;
    for (int step : {steps.forward, steps.input_grad}) {
      const TaskChain& action = chain_of(stage, step, replica);
      const cost::HeldBytes held =
          cost::held_by(costs_.activations[stage], plan_.orders[plan_.stages[stage].device][step].kind);
      builder_.hold(worker, MemoryUse::activations, held.lasting, start_of(action.first), end_of(done));
      builder_.hold(worker, MemoryUse::activations, held.brief, start_of(action.first), end_of(action.last));
    }
  }

  void hold_waiting(const cost::Wait& wait, int microbatch, int replica) {
    const auto hold = [&](double bytes, int producer, int user, bool backward) {
      builder_.hold(worker_for(producer, replica), MemoryUse::skips, bytes,
                    end_of(chain_of(producer, index_.step(producer, microbatch, backward), replica).last),
                    end_of(chain_of(user, index_.step(user, microbatch, backward), replica).last));
    };
    hold(wait.forward_bytes, wait.from_stage, wait.to_stage, false);
    hold(wait.gradient_bytes, wait.to_stage, wait.from_stage, true);
  }

  const Plan& plan_;
  const Workload& workload_;
  RoutedPlatform& cluster_;
  plan::Mesh mesh_;
  graph::GraphBuilder builder_;
  plan::ActionIndex index_;
  cost::PlanCosts costs_;
  std::vector<DeviceLowering> devices_;
};

}  // namespace

TaskGraph lower_plan(const Plan& plan, const Workload& workload, RoutedPlatform& cluster, Shortcuts shortcuts) {
  return Lowering(plan, workload, cluster).run(shortcuts);
}

}  // namespace bubblesim::lower
