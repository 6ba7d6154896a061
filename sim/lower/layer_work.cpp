#include "sim/lower/layer_work.hpp"

#include <set>
#include <utility>

namespace bubblesim::lower {

LayerWork::LayerWork(const Plan& plan, const Workload& workload, const cost::PlanCosts& costs, const Platform& platform,
                     graph::GraphBuilder& builder)
    : plan_(plan), costs_(costs), builder_(builder), worker_costs_(workload, platform, plan.microbatch_size) {
  std::set<Collective> kinds;
  for (const Layer& layer : workload.layers) {
    for (const LayerCollective& collective : layer.collectives) kinds.insert(collective.kind);
  }
  if (workload.scatter_gather) kinds.insert(Collective::all_gather);
  const std::vector<Worker>& workers = builder.graph().workers;
  for (int worker = 0; worker < std::ssize(workers); ++worker) {
    layers_.push_back(&worker_costs_.of(workers[worker]));
    patterns_.emplace_back().fill(-1);
    if (workers[worker].gpus == 1) continue;
    for (Collective kind : kinds)
      patterns_.back()[static_cast<std::size_t>(kind)] = builder.pattern_inside(kind, worker);
  }
}

TaskChain LayerWork::add(int worker, const Action& action, const cost::Segment& segment, bool fold) {
  static_assert(static_cast<int>(Role::weight_grad) == static_cast<int>(ActionKind::weight_grad));
  const Label label{static_cast<Role>(action.kind), action.stage, action.microbatch};
  TaskChain chain;
  double seconds = 0;
  double stall = 0;
  const auto append = [&](TaskId task) {
    builder_.after(chain.last, task);
    chain = {chain.first == no_task ? task : chain.first, task};
  };
  const auto end_compute = [&] {
    if (seconds > 0 || chain.last == no_task) append(builder_.compute(worker, label, std::exchange(seconds, 0), stall));
  };
  const auto wait_for = [&](Collective kind, double bytes) {
    const int pattern = patterns_[worker][static_cast<std::size_t>(kind)];
    if (fold) {
      stall += builder_.fold_collective(pattern, bytes);
      return;
    }
    end_compute();
    append(builder_.collective(pattern, {Role::tensor_parallel, action.stage, action.microbatch}, bytes));
  };
  const auto run = [&](const cost::Work& work, double more_seconds = 0) {
    seconds += work.seconds + more_seconds;
    for (const LayerCollective& collective : work.collectives) wait_for(collective.kind, collective.bytes);
  };

  const cost::StageCosts& stage = costs_.stages[action.stage];
  const int first = segment.bucket < 0 ? stage.first_layer : costs_.buckets[segment.bucket].first_layer;
  const int last = segment.bucket < 0 ? stage.last_layer : costs_.buckets[segment.bucket].last_layer;
  const cost::LayerCosts& layers = *layers_[worker];
  if (action.kind == ActionKind::forward) {
    if (first == stage.first_layer && stage.scattered_forward > 0)
      wait_for(Collective::all_gather, stage.scattered_forward);
    for (int layer = first; layer <= last; ++layer) run(layers[layer].forward);
  } else {
    const bool inputs = action.kind != ActionKind::weight_grad;
    if (inputs && last == stage.last_layer && stage.scattered_backward > 0)
      wait_for(Collective::all_gather, stage.scattered_backward);
    for (int layer = last; layer >= first; --layer) {
      if (inputs) {
        if (!plan_.recompute.empty()) run(layers.recomputation(layer, plan_.recompute[layer]));
        run(layers[layer].input_grad, action.kind == ActionKind::input_grad ? layers[layer].splitting : 0);
      }
      if (cost::ends_backward(action.kind)) seconds += layers[layer].weight_grad;
    }
  }
  end_compute();
  return chain;
}

std::vector<int> LayerWork::patterns(int worker) const { return builder_.patterns_of(patterns_[worker]); }

}  // namespace bubblesim::lower
