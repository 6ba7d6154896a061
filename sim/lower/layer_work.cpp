#include "sim/lower/layer_work.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace bubblesim::lower {
namespace {

std::set<std::pair<plan::Axis, Collective>> collectives_inside(const Workload& workload, const plan::Mesh& mesh) {
  std::set<std::pair<plan::Axis, Collective>> kinds{{plan::Axis::ulysses, Collective::all_to_all},
                                                    {plan::Axis::ring, Collective::send_receive}};
  for (const Layer& layer : workload.layers) {
    for (const LayerCollective& collective : layer.collectives) kinds.emplace(plan::Axis::tensor, collective.kind);
  }
  if (workload.scatter_gather) kinds.emplace(plan::Axis::tensor, Collective::all_gather);
  std::erase_if(kinds, [&](const auto& kind) { return mesh.degree(kind.first) == 1; });
  return kinds;
}

}  // namespace

LayerWork::LayerWork(const Plan& plan, const Workload& workload, const cost::PlanCosts& costs,
                     const cost::WorkerCosts& worker_costs, graph::GraphBuilder& builder)
    : plan_(plan), costs_(costs), builder_(builder) {
  const auto kinds = collectives_inside(workload, costs.mesh);
  const std::vector<Worker>& workers = builder.graph().workers;
  for (int worker = 0; worker < std::ssize(workers); ++worker) {
    layers_.push_back(&worker_costs.of(workers[worker]));
    patterns_.emplace_back().fill(-1);
    for (const auto& [axis, kind] : kinds) {
      patterns_.back()[slot_of(axis, kind)] =
          builder.collective_pattern(kind, worker, costs.mesh.groups_along(axis, workers[worker]));
    }
    if (plan.offload.activations || plan.swap_blocks > 0) copies_.emplace_back(plan, costs, worker, builder);
  }
}

void LayerWork::add_exchange(int worker, const cost::Exchange& exchange, bool fold, ChainBuilder& chain) {
  const auto [axis, kind, bytes, overlapped] = exchange;
  const int pattern = patterns_[worker][slot_of(axis, kind)];
  if (fold) {
    const double seconds = builder_.fold_collective(pattern, bytes);
    const double computing = layers_[worker]->beside_collectives(overlapped, seconds);
    return chain.compute(computing, std::max(0.0, seconds - computing));
  }
  Label label = chain.label();
  label.role = axis == plan::Axis::tensor ? Role::tensor_parallel : Role::context_parallel;
  const TaskId before = chain.flush();
  const TaskId collective = builder_.collective(pattern, label, bytes);
  if (overlapped == 0) {
    chain.append(collective);
    return;
  }
  builder_.after(before, collective);
  chain.compute(layers_[worker]->beside_collectives(overlapped, builder_.seconds_alone(collective)));
  chain.await(collective);
}

TaskChain LayerWork::add(int worker, const Action& action, const cost::Segment& segment, double beside_seconds,
                         bool fold) {
  static_assert(static_cast<int>(Role::weight_grad) == static_cast<int>(ActionKind::weight_grad));
  ChainBuilder chain(builder_, worker, {static_cast<Role>(action.kind), action.stage, action.microbatch});
  const auto run = [&](const cost::Work& work, double more_seconds = 0) {
    chain.compute(work.seconds + more_seconds);
    for (const cost::Exchange& exchange : work.exchanges) add_exchange(worker, exchange, fold, chain);
  };

  const cost::StageCosts& stage = costs_.stages[action.stage];
  const int first = segment.bucket < 0 ? stage.first_layer : costs_.buckets[segment.bucket].first_layer;
  const int last = segment.bucket < 0 ? stage.last_layer : costs_.buckets[segment.bucket].last_layer;
  const bool forward = action.kind == ActionKind::forward;
  const bool inputs = !forward && action.kind != ActionKind::weight_grad;
  const bool opens = forward ? first == stage.first_layer : last == stage.last_layer;
  const double scattered = forward ? stage.scattered_forward : inputs ? stage.scattered_backward : 0;
  if (opens && scattered > 0)
    add_exchange(worker, {plan::Axis::tensor, Collective::all_gather, scattered}, fold, chain);

  const cost::LayerCosts& layers = *layers_[worker];
  if (opens) chain.compute(cost::action_seconds(layers.runtime_time(stage), action.kind));
  for (int done = 0; done <= last - first; ++done) {
    const int layer = forward ? first + done : last - done;
    if (!copies_.empty()) copies_[worker].enter(action, layer, chain);
    if (forward) run(layers[layer].forward);
    if (inputs) {
      if (!plan_.recompute.empty()) run(layers.recomputation(layer, plan_.recompute[layer]));
      run(layers[layer].input_grad, action.kind == ActionKind::input_grad ? layers[layer].splitting : 0);
    }
    if (cost::ends_backward(action.kind)) chain.compute(layers[layer].weight_grad);
    if (action.kind == ActionKind::weight_grad) chain.compute(layers[layer].deferring);
    if (!copies_.empty()) copies_[worker].leave(action, layer, chain);
  }
  chain.compute(cost::overlap_loss(layers.overlap_slowdown(), chain.computed_seconds(), beside_seconds));
  return chain.finish();
}

void LayerWork::describe_speed(int worker, Digest& colour) const {
  // Sizes at which latency sets a collective's overhead, and at which its protocol does.
  constexpr std::array sizes{1e3, 1e8};
  colour.mix(std::bit_cast<std::uintptr_t>(layers_[worker]));
  for (const int collective : patterns_[worker]) {
    for (const double bytes : sizes)
      colour.mix_real(collective < 0 ? 0 : builder_.choose(collective, bytes).second.overhead);
  }
}

std::vector<int> LayerWork::patterns(int worker) const { return builder_.patterns_of(patterns_[worker]); }

}  // namespace bubblesim::lower
