#include "sim/inference/lower.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include "sim/cost/context.hpp"
#include "sim/graph/graph_builder.hpp"
#include "sim/inference/encoders.hpp"
#include "sim/inference/footprint.hpp"
#include "sim/inference/passes.hpp"
#include "sim/inference/sharded_weights.hpp"
#include "sim/inference/tensors.hpp"

namespace bubblesim::inference {
namespace {

std::vector<Worker> image_workers(const InferencePlan& plan) {
  std::vector<Worker> workers;
  workers.reserve(static_cast<std::size_t>(plan.images) * plan.gpus);
  for (int gpu = 0; gpu < plan.images * plan.gpus; ++gpu) {
    workers.push_back({.first_gpu = gpu, .device = gpu % plan.gpus, .replica = gpu / plan.gpus});
  }
  return workers;
}

/// The operation's rank for one of its GPUs; empty for any other GPU.
std::optional<int> rank_in(const Operation& operation, int gpu) {
  const auto found = std::ranges::lower_bound(operation.gpus, gpu);
  if (found == operation.gpus.end() || *found != gpu) return std::nullopt;
  return static_cast<int>(found - operation.gpus.begin());
}

/// One GPU's share of a pass's tensors. Conditioning is not divided with the tokens, and goes with the first patch.
Traffic share_of(const Traffic& sample, const Operation& pass) {
  const double batch = batch_of(pass.branches);
  const double samples = samples_per_gpu(pass);
  return {sample.main * samples, sample.skip * samples, pass.patch.index == 0 ? sample.conditioning * batch : 0};
}

class InferenceLowering {
 public:
  using Kind = Operation::Kind;

  InferenceLowering(const InferencePlan& plan, const Workload& workload, RoutedPlatform& cluster)
      : plan_(plan),
        workload_(workload),
        platform_(cluster.platform()),
        builder_(cluster, image_workers(plan)),
        queues_(builder_),
        gathers_(plan, workload, builder_, queues_),
        passes_(workload, cluster.platform(), builder_, queues_, gathers_) {}

  TaskGraph lower() && {
    const std::vector<ResidentBytes> resident = resident_bytes(plan_, workload_);
    for (image_ = 0; image_ < plan_.images; ++image_) {
      for (int gpu = 0; gpu < plan_.gpus; ++gpu) {
        builder_.hold_throughout(worker(gpu), MemoryUse::weights, resident[gpu].weights);
        builder_.hold_throughout(worker(gpu), MemoryUse::activations, resident[gpu].stale);
      }
      done_.clear();
      for (const Operation& operation : plan_.operations) {
        done_.push_back({.runs = operation.kind == Kind::broadcast ? broadcast(operation) : compute(operation)});
      }
    }
    return std::move(builder_).finish();
  }

 private:
  struct Lowered {
    std::vector<TaskRun> runs;      ///< By rank.
    std::map<int, TaskId> arrived;  ///< By GPU, the last message of the broadcast of its outputs.
  };

  /// A GPU that has a tensor once a task has ended.
  struct Holder {
    int gpu = 0;
    TaskId since = no_task;
  };

  int worker(int gpu) const { return image_ * plan_.gpus + gpu; }
  int node(int gpu) const { return platform_.gpus[worker(gpu)].node; }

  std::vector<TaskRun> compute(const Operation& operation) {
    std::vector<int> workers;
    std::vector<std::pair<Holder, double>> inputs;  // With their bytes.
    for (const int gpu : operation.gpus) {
      workers.push_back(worker(gpu));
      for (const int read : operation.reads) {
        const std::optional<Traffic> traffic = needed(plan_.operations[read], operation);
        if (!traffic) continue;
        const TaskId arrival = fetch(read, operation, gpu, *traffic);
        inputs.emplace_back(Holder{gpu, arrival}, traffic->total());
        queues_.wait_for(worker(gpu), arrival);
      }
    }
    std::vector<TaskRun> runs;
    if (operation.kind == Kind::pass) {
      runs = passes_.lower(operation, workers, operation.step == plan_.steps - 1);
    } else if (operation.kind == Kind::update) {
      for (const int each : workers) {
        const TaskId task = queues_.compute(each, {Role::other_compute, -1, operation.step}, 0);
        runs.push_back({task, task});
      }
    } else {
      runs = run_encoders(operation, workers);
    }
    for (const auto& [input, bytes] : inputs) {
      const TaskId reader = runs[rank_in(operation, input.gpu).value_or(0)].first;
      builder_.hold(worker(input.gpu), MemoryUse::messages, bytes, end_of(input.since), start_of(reader));
    }
    return runs;
  }

  /// Sharded encoders are gathered block by block as they run, so the two overlap.
  std::vector<TaskRun> run_encoders(const Operation& operation, const std::vector<int>& workers) {
    std::vector<TaskRun> runs;
    double gathered_bytes = 0;
    for (const int each : workers) {
      const EncoderWork work = encoder_work(workload_, operation, plan_.guidance, platform_.profile(each));
      const TaskId task = queues_.compute(each, {Role::other_compute, -1, operation.step}, work.seconds);
      builder_.hold(each, MemoryUse::activations, work.working_bytes, start_of(task), end_of(task));
      runs.push_back({task, task});
      gathered_bytes = work.shardable_bytes;
    }
    gathers_.gather_now(image_, operation.step, gathered_bytes);
    return runs;
  }

  /// What each GPU of `reader` needs of `source`.
  std::optional<Traffic> needed(const Operation& source, const Operation& reader) {
    if (source.kind == Kind::update) {
      return Traffic{.main = latent_bytes(workload_) / static_cast<double>(reader.gpus.size() * reader.patch.count)};
    }
    if (reader.kind == Kind::update) {
      const double samples = batch_of(source.branches) / static_cast<double>(reader.shares() * source.patch.count);
      return Traffic{.main = workload_.layers.back().output_bytes * samples};
    }
    const auto [known, fresh] = between_.try_emplace({source.layers, reader.layers});
    std::optional<Traffic>& sample = known->second;
    if (fresh) sample = tensors_between(workload_, source.layers, reader.layers);
    return sample ? std::optional(share_of(*sample, reader)) : std::nullopt;
  }

  /// The task after which `gpu` has what `reader` needs of operation `read`. Sends it, if nothing else brings it.
  TaskId fetch(int read, const Operation& reader, int gpu, const Traffic& traffic) {
    const Operation& source = plan_.operations[read];
    const Lowered& done = done_[read];
    const bool from_inside =
        source.kind == Kind::pass && reader.kind == Kind::pass && reader.layers.first <= source.layers.last;
    if (const auto found = done.arrived.find(gpu); found != done.arrived.end() && !from_inside) return found->second;
    if (const auto rank = rank_in(source, gpu)) return done.runs[*rank].last;
    const int sender = source.shares() > 1 ? rank_in(reader, gpu).value_or(0) : 0;
    const TaskId message = send(source, {source.gpus[sender], done.runs[sender].last}, gpu, traffic);
    hold_while_sent(source.gpus[sender], message, traffic);
    return message;
  }

  TaskId send(const Operation& source, const Holder& from, int to, const Traffic& traffic) {
    const Label label{Role::activations, source.kind == Kind::pass ? source.stage : -1, source.step};
    const TaskId message = builder_.message(worker(from.gpu), worker(to), label, traffic);
    builder_.after(from.since, message);
    builder_.hold(worker(to), MemoryUse::messages, traffic.total(), first_byte_of(message), end_of(message));
    return message;
  }

  void hold_while_sent(int gpu, TaskId message, const Traffic& traffic) {
    builder_.hold(worker(gpu), MemoryUse::messages, traffic.total(), start_of(message), end_of(message));
  }

  /// Has no compute, so it returns no runs.
  std::vector<TaskRun> broadcast(const Operation& operation) {
    std::map<int, TaskId> ready;  // By GPU. Its tasks are numbered in the order in which it runs them.
    for (const int read : operation.reads) {
      const std::vector<int>& gpus = plan_.operations[read].gpus;
      for (std::size_t rank = 0; rank < gpus.size(); ++rank)
        ready[gpus[rank]] = std::max(ready[gpus[rank]], done_[read].runs[rank].last);
    }
    for (const int read : operation.reads) {
      const Operation& source = plan_.operations[read];
      if (source.kind == Kind::update && !source.divided) {
        // Every GPU of the update has the whole result.
        std::vector<int> others;
        std::ranges::set_difference(operation.gpus, source.gpus, std::back_inserter(others));
        spread(read, {source.gpus.front(), ready[source.gpus.front()]}, others,
               {.main = latent_bytes(workload_) / source.patch.count});
        continue;
      }
      const Traffic traffic = source.kind == Kind::update
                                  ? Traffic{.main = latent_bytes(workload_) / (source.shares() * source.patch.count)}
                                  : share_of(given_out(source.layers, operation.payload), source);
      for (const int gpu : source.gpus) spread(read, {gpu, ready[gpu]}, operation.gpus, traffic);
    }
    return {};
  }

  Traffic given_out(LayerRange layers, Payload payload) {
    const auto [known, fresh] = given_out_.try_emplace({layers, payload});
    if (fresh) known->second = payload_bytes(workload_, layers, payload);
    return known->second;
  }

  /// From one GPU of operation `read` to each other one of `gpus`. As in NCCL it enters a node only once, and the GPU
  /// that gets it there passes it on.
  void spread(int read, const Holder& root, const std::vector<int>& gpus, const Traffic& traffic) {
    const Operation& source = plan_.operations[read];
    std::map<int, Holder> by_node{{node(root.gpu), root}};
    TaskId last_from_root = no_task;
    for (const int to : gpus) {
      if (to == root.gpu) continue;
      const auto nearby = by_node.find(node(to));
      const Holder from = nearby == by_node.end() ? root : nearby->second;
      const TaskId message = done_[read].arrived[to] = send(source, from, to, traffic);
      by_node.try_emplace(node(to), Holder{to, message});
      queues_.wait_for(worker(from.gpu), message);
      queues_.wait_for(worker(to), message);
      if (from.gpu == root.gpu) last_from_root = message;
    }
    if (last_from_root != no_task) hold_while_sent(root.gpu, last_from_root, traffic);
  }

  const InferencePlan& plan_;
  const Workload& workload_;
  const Platform& platform_;
  graph::GraphBuilder builder_;
  WorkerQueues queues_;
  WeightGathers gathers_;
  PassLowering passes_;
  std::map<std::pair<LayerRange, LayerRange>, std::optional<Traffic>> between_;
  std::map<std::pair<LayerRange, Payload>, Traffic> given_out_;
  int image_ = 0;
  std::vector<Lowered> done_;  ///< The image's operations so far.
};

}  // namespace

double least_tasks(const InferencePlan& plan, const Workload& workload) {
  std::vector<int> exchanging{0};  // How many of the layers before each.
  for (const SpatialTraffic& spatial : cost::spatial_traffic(workload))
    exchanging.push_back(exchanging.back() + (needs_other_tokens(spatial) ? 1 : 0));
  const auto blocks = static_cast<double>(gathered_blocks(plan, workload).size());
  double tasks = plan.steps * blocks * (plan.gpus + 1);
  for (const Operation& operation : plan.operations) {
    const auto gpus = static_cast<double>(operation.gpus.size());
    if (operation.kind == Operation::Kind::broadcast) {
      for (const int read : operation.reads) {
        const Operation& source = plan.operations[read];
        if (source.kind == Operation::Kind::pass) tasks += source.shares() * (gpus - 1);
      }
      continue;
    }
    tasks += gpus;
    if (operation.kind != Operation::Kind::pass || gpus == 1) continue;
    tasks += (gpus + exchange_tasks(operation)) *
             (exchanging[operation.layers.last + 1] - exchanging[operation.layers.first]);
  }
  return plan.images * tasks;
}

TaskGraph lower_inference_plan(const InferencePlan& plan, const Workload& workload, RoutedPlatform& cluster) {
  graph::check_task_count(least_tasks(plan, workload));
  return InferenceLowering(plan, workload, cluster).lower();
}

}  // namespace bubblesim::inference
