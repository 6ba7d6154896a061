#include "sim/lower/lower.hpp"

#include "sim/core/ranges.hpp"
#include "sim/lower/device_lowering.hpp"
#include "sim/lower/messages.hpp"
#include "sim/network/slot_sharing.hpp"

namespace bubblesim::lower {
namespace {

enum class Replicas : std::uint8_t { all, distinct };

class Lowering {
 public:
  Lowering(const Plan& plan, const Workload& workload, RoutedPlatform& cluster, const cost::WorkerCosts& worker_costs)
      : plan_(plan),
        workload_(workload),
        cluster_(cluster),
        worker_costs_(worker_costs),
        mesh_(plan::mesh_of(plan)),
        builder_(cluster, mesh_.workers()),
        index_(plan),
        costs_(cost::plan_costs(plan, workload, mesh_)),
        posts_receives_(cost::runtime_costs(workload, cluster.platform().profile(0)).has_value()) {
    if (cost::shares_streams(plan.transfers, workload, cluster.platform())) builder_.share_streams();
  }

  TaskGraph run(Shortcuts shortcuts, Replicas lowered) && {
    double own_tasks = static_cast<double>(costs_.routing.sends.size()) * plan_.microbatches, joint_tasks = 0;
    for (int device = 0; device < plan_.pp(); ++device) {
      const cost::DeviceProgram& program = devices_.emplace_back(plan_, costs_, device, builder_).program();
      own_tasks += static_cast<double>(program.segments.size() + 1);
      joint_tasks += static_cast<double>(program.collectives.size());
      graph::check_task_count(own_tasks + joint_tasks);
    }
    LayerWork work(plan_, workload_, costs_, worker_costs_, builder_);
    std::vector<graph::ReplicaOutline> outlines(plan_.dp);
    for (int replica = 0; replica < plan_.dp; ++replica) outlines[replica].patterns = add_patterns(replica);
    const std::vector<LinkSharing> sharing = find_link_sharing(work, shortcuts);
    if (lowered == Replicas::distinct) builder_.set_twins(find_twins(std::move(outlines), work, sharing));
    for (int replica = 0; replica < plan_.dp; ++replica) {
      if (builder_.graph().twins.worker(mesh_.worker(0, replica)) == mesh_.worker(0, replica))
        replicas_.push_back(replica);
    }
    const double tasks = own_tasks * static_cast<double>(replicas_.size()) + joint_tasks;
    graph::check_task_count(tasks);
    builder_.reserve(static_cast<std::size_t>(1.05 * tasks));
    add_tasks(work, sharing);
    return std::move(builder_).finish();
  }

 private:
  int tie_pattern(const cost::TiedWeights& tie, int replica) {
    return builder_.pattern_across(Collective::all_reduce,
                                   {mesh_.worker(tie.first_device, replica), mesh_.worker(tie.second_device, replica)});
  }

  bool copies_to_host(int device) const {
    return plan_.offload.activations || plan_.swap_blocks > 0 || costs_.devices[device].streamed_bytes > 0;
  }

  /// Those of the replica's messages, ties and host copies. Who shares which links is decided before any task exists.
  std::vector<int> add_patterns(int replica) {
    std::vector<int> patterns;
    for (const cost::Send& send : costs_.routing.sends) {
      patterns.push_back(builder_.message_pattern(mesh_.worker(plan_.stages[send.stage].device, replica),
                                                  mesh_.worker(send.to_device, replica)));
    }
    for (const cost::TiedWeights& tie : costs_.ties)
      patterns.push_back(builder_.choose(tie_pattern(tie, replica), tie.gradient_bytes).first);
    for (int device = 0; device < plan_.pp(); ++device) {
      for (const HostCopy direction : {HostCopy::to_gpu, HostCopy::to_host}) {
        if (copies_to_host(device)) patterns.push_back(builder_.host_pattern(mesh_.worker(device, replica), direction));
      }
    }
    return patterns;
  }

  std::vector<LinkSharing> find_link_sharing(const LayerWork& work, Shortcuts shortcuts) {
    std::vector<std::vector<int>> inside(builder_.graph().workers.size());
    if (plan_.cp * plan_.tp == 1 || shortcuts == Shortcuts::off) return std::vector(inside.size(), LinkSharing::others);
    for (std::size_t worker = 0; worker < inside.size(); ++worker)
      inside[worker] = work.patterns(static_cast<int>(worker));
    const auto across = transformed(devices_, &DeviceLowering::patterns);
    return link_sharing(builder_.graph(), cluster_, inside, across);
  }

  Twins find_twins(std::vector<graph::ReplicaOutline> outlines, const LayerWork& work,
                   const std::vector<LinkSharing>& sharing) {
    std::vector<int> joint;
    bool copies = false;
    for (int device = 0; device < plan_.pp(); ++device) {
      std::ranges::copy(devices_[device].chosen_patterns(), std::back_inserter(joint));
      copies = copies || copies_to_host(device);
      for (int replica = 0; replica < plan_.dp; ++replica) {
        const int worker = mesh_.worker(device, replica);
        work.describe_speed(worker, outlines[replica].speeds.mix(static_cast<std::uint64_t>(sharing[worker])));
        std::ranges::copy(work.patterns(worker), std::back_inserter(outlines[replica].patterns));
      }
    }
    network::SharedSlots shared_slots(cluster_, cluster_.platform());
    return graph::find_twins(builder_.graph(), copies ? static_cast<Network&>(shared_slots) : cluster_, outlines,
                             joint);
  }

  // From here on, `replica` is a place in `replicas_`.
  int worker_at(int device, int replica) const { return mesh_.worker(device, replicas_[replica]); }
  int worker_for(int stage, int replica) const { return worker_at(plan_.stages[stage].device, replica); }
  const TaskChain& chain_of(int stage, int step, int replica) const {
    return devices_[plan_.stages[stage].device].action(replica, step);
  }

  void add_tasks(LayerWork& work, const std::vector<LinkSharing>& sharing) {
    const int count = static_cast<int>(replicas_.size());
    for (int device = 0; device < plan_.pp(); ++device) {
      devices_[device].add_tasks(transformed(replicas_, [&](int replica) { return mesh_.worker(device, replica); }),
                                 work, sharing);
    }
    // Replicas innermost, as in the devices' own tasks: what happens at one time then lies together in memory.
    for (const Message& message : plan_messages(plan_, costs_.routing, index_)) {
      for (int replica = 0; replica < count; ++replica) add_message(message, replica);
    }
    for (const cost::TiedWeights& tie : costs_.ties) {
      for (int replica = 0; replica < count; ++replica) sum_tied_gradients(tie, replica);
    }
    for (int microbatch = 0; microbatch < plan_.microbatches; ++microbatch) {
      for (int replica = 0; replica < count; ++replica) {
        for (int stage = 0; stage < plan_.stage_count(); ++stage) hold_activations(stage, microbatch, replica);
        for (const cost::Wait& wait : costs_.routing.waits) hold_waiting(wait, microbatch, replica);
      }
    }
  }

  void add_message(const Message& message, int replica) {
    const cost::Send& send = *message.send;
    const DeviceLowering& sender = devices_[message.from_device];
    const DeviceLowering& receiver = devices_[send.to_device];
    const int from = worker_at(message.from_device, replica);
    const int to = worker_at(send.to_device, replica);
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
    builder_.hold(to, MemoryUse::messages, whole, posts_receives_ ? start_of(task) : first_byte_of(task),
                  end_of(receiver.action(replica, message.last_used_by).last));
  }

  void sum_tied_gradients(const cost::TiedWeights& tie, int replica) {
    const TaskId sum =
        builder_.collective(tie_pattern(tie, replicas_[replica]), {Role::gradient_reduction}, tie.gradient_bytes);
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
  const cost::WorkerCosts& worker_costs_;
  plan::Mesh mesh_;
  graph::GraphBuilder builder_;
  plan::ActionIndex index_;
  cost::PlanCosts costs_;
  bool posts_receives_;  ///< A real runtime needs the buffer while the message waits its turn.
  std::vector<DeviceLowering> devices_;
  std::vector<int> replicas_;  ///< Those that get tasks.
};

}  // namespace

TaskGraph lower_plan(const Plan& plan, const Workload& workload, RoutedPlatform& cluster, Shortcuts shortcuts) {
  const cost::WorkerCosts costs(workload, cluster.platform(), plan.microbatch_size,
                                cost::context_split(plan::mesh_of(plan)));
  return Lowering(plan, workload, cluster, costs).run(shortcuts, Replicas::all);
}

TaskGraph lower_distinct(const Plan& plan, const Workload& workload, RoutedPlatform& cluster,
                         const cost::WorkerCosts& costs) {
  return Lowering(plan, workload, cluster, costs).run(Shortcuts::on, Replicas::distinct);
}

}  // namespace bubblesim::lower
