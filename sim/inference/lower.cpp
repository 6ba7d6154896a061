#include "sim/inference/lower.hpp"

#include <algorithm>
#include <map>

#include "sim/graph/graph_builder.hpp"
#include "sim/inference/footprint.hpp"
#include "sim/inference/passes.hpp"
#include "sim/inference/tensors.hpp"

namespace bubblesim {
namespace {

std::vector<Worker> image_workers(const InferencePlan& plan) {
  std::vector<Worker> workers;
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
  const double samples = batch / static_cast<double>(pass.gpus.size() * pass.patch.count);
  return {sample.main * samples, sample.skip * samples, pass.patch.index == 0 ? sample.conditioning * batch : 0};
}

class InferenceLowering {
 public:
  using Kind = Operation::Kind;

  InferenceLowering(const InferencePlan& plan, const Workload& workload, Engine& engine)
      : plan_(plan),
        workload_(workload),
        builder_(engine, image_workers(plan)),
        queues_(builder_),
        passes_(workload, engine.platform(), builder_, queues_) {}

  TaskGraph lower() && {
    check_task_count(plan_.images * least_tasks());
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

  /// A tensor that waits on a GPU for the operation that reads it.
  struct Input {
    int gpu = 0;
    TaskId since = no_task;
    double bytes = 0;
  };

  int worker(int gpu) const { return image_ * plan_.gpus + gpu; }

  double least_tasks() const {
    double tasks = 0;
    for (const Operation& operation : plan_.operations) {
      const auto gpus = static_cast<double>(operation.gpus.size());
      if (operation.kind != Kind::broadcast) {
        tasks += operation.kind == Kind::pass ? passes_.least_tasks(operation) : gpus;
        continue;
      }
      for (const int read : operation.reads) {
        const Operation& source = plan_.operations[read];
        if (source.kind == Kind::pass) tasks += static_cast<double>(source.gpus.size()) * (gpus - 1);
      }
    }
    return tasks;
  }

  std::vector<TaskRun> compute(const Operation& operation) {
    std::vector<int> workers;
    std::vector<Input> inputs;
    for (const int gpu : operation.gpus) {
      workers.push_back(worker(gpu));
      for (const int read : operation.reads) {
        const std::optional<Traffic> traffic = needed(plan_.operations[read], operation);
        if (!traffic) continue;
        inputs.push_back({gpu, fetch(read, operation, gpu, *traffic), traffic->total()});
        queues_.wait_for(worker(gpu), inputs.back().since);
      }
    }
    std::vector<TaskRun> runs;
    if (operation.kind == Kind::pass) {
      runs = passes_.lower(operation, workers, operation.step == plan_.steps - 1);
    } else {
      for (const int each : workers) {
        const Label label{Role::other_compute, -1, operation.step};
        const TaskId task = queues_.compute(each, label, operation.kind == Kind::fixed ? operation.seconds : 0);
        runs.push_back({task, task});
      }
    }
    for (const Input& input : inputs) {
      const TaskId reader = runs[rank_in(operation, input.gpu).value_or(0)].first;
      builder_.hold(worker(input.gpu), MemoryUse::messages, input.bytes, end_of(input.since), start_of(reader));
    }
    return runs;
  }

  /// What each GPU of `reader` needs of `source`.
  std::optional<Traffic> needed(const Operation& source, const Operation& reader) {
    if (source.kind == Kind::update) {
      return Traffic{.main = latent_bytes(workload_) / static_cast<double>(reader.gpus.size() * reader.patch.count)};
    }
    if (reader.kind == Kind::update) {
      return Traffic{.main = workload_.layers.back().output_bytes * batch_of(source.branches) / source.patch.count};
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
    const TaskId message = send(read, 0, gpu, traffic);
    hold_while_sent(source.gpus.front(), message, traffic);
    return message;
  }

  TaskId send(int read, int rank, int to, const Traffic& traffic) {
    const Operation& source = plan_.operations[read];
    const Label label{Role::activations, source.kind == Kind::pass ? source.stage : -1, source.step};
    const TaskId message = builder_.message(worker(source.gpus[rank]), worker(to), label, traffic);
    builder_.after(done_[read].runs[rank].last, message);
    builder_.hold(worker(to), MemoryUse::messages, traffic.total(), first_byte_of(message), end_of(message));
    return message;
  }

  void hold_while_sent(int gpu, TaskId message, const Traffic& traffic) {
    builder_.hold(worker(gpu), MemoryUse::messages, traffic.total(), start_of(message), end_of(message));
  }

  /// Has no compute, so it returns no runs.
  std::vector<TaskRun> broadcast(const Operation& operation) {
    for (const int read : operation.reads) {
      const Operation& source = plan_.operations[read];
      // Every GPU of an update has the whole result, and every GPU of a pass a share.
      const bool whole = source.kind == Kind::update;
      const Traffic traffic = whole ? Traffic{.main = latent_bytes(workload_) / source.patch.count}
                                    : share_of(tensors_leaving(workload_, source.layers), source);
      for (int rank = 0; rank < (whole ? 1 : static_cast<int>(source.gpus.size())); ++rank) {
        const int from = source.gpus[rank];
        TaskId message = no_task;
        for (const int to : operation.gpus) {
          if (to == from || (whole && rank_in(source, to))) continue;
          message = done_[read].arrived[to] = send(read, rank, to, traffic);
          queues_.wait_for(worker(from), message);
          queues_.wait_for(worker(to), message);
        }
        if (message != no_task) hold_while_sent(from, message, traffic);
      }
    }
    return {};
  }

  const InferencePlan& plan_;
  const Workload& workload_;
  GraphBuilder builder_;
  WorkerQueues queues_;
  PassLowering passes_;
  std::map<std::pair<LayerRange, LayerRange>, std::optional<Traffic>> between_;
  int image_ = 0;
  std::vector<Lowered> done_;  ///< The image's operations so far.
};

}  // namespace

TaskGraph lower_inference_plan(const InferencePlan& plan, const Workload& workload, Engine& engine) {
  return InferenceLowering(plan, workload, engine).lower();
}

}  // namespace bubblesim
