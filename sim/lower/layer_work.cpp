#include "sim/lower/layer_work.hpp"

#include <algorithm>
#include <set>

namespace bubblesim {

LayerWork::LayerWork(const Plan& plan, const Workload& workload, const Routing& routing, const Platform& platform,
                     GraphBuilder& builder)
    : plan_(plan), workload_(workload), platform_(platform), builder_(builder) {
  std::set<Collective> kinds;
  for (const Layer& layer : workload.layers) {
    for (const LayerCollective& collective : layer.collectives) kinds.insert(collective.kind);
  }
  if (workload.scatter_gather) {
    kinds.insert(Collective::all_gather);
    arriving_.resize(plan.stages.size());
    for (const Send& send : routing.sends)
      arriving_[send.first_user][send.backward ? 1 : 0] += send.bytes.total() * message_parts(workload);
  }
  const std::vector<Worker>& workers = builder.graph().workers;
  for (int worker = 0; worker < static_cast<int>(workers.size()); ++worker) {
    speed_of_.push_back(speed_index(workers[worker]));
    patterns_.emplace_back().fill(-1);
    if (plan.tp == 1) continue;
    for (Collective kind : kinds)
      patterns_.back()[static_cast<std::size_t>(kind)] = builder.pattern_inside(kind, worker);
  }
}

int LayerWork::speed_index(const Worker& worker) {
  std::set<int> distinct;
  for (int rank = 0; rank < worker.gpus; ++rank) distinct.insert(platform_.gpus[worker.first_gpu + rank].type);
  const std::vector<int> types(distinct.begin(), distinct.end());
  const auto known = std::find_if(speeds_.begin(), speeds_.end(), [&](const Speed& s) { return s.types == types; });
  if (known != speeds_.end()) return static_cast<int>(known - speeds_.begin());

  Speed& speed = speeds_.emplace_back(Speed{types, std::vector<Times>(workload_.layers.size())});
  for (int type : types) {
    const GpuProfile& gpu = platform_.types[type];
    for (int layer = 0; layer < workload_.layer_count(); ++layer) {
      Times& slowest = speed.layers[layer];
      slowest = {slower_of(slowest, layer_time(workload_, layer, gpu, plan_.microbatch_size)),
                 std::max(slowest.recompute,
                          recompute_time(workload_, layer, plan_.recompute_of(layer), gpu, plan_.microbatch_size))};
    }
  }
  return static_cast<int>(speeds_.size()) - 1;
}

double LayerWork::gathered_bytes(const Action& action, const Segment& segment) const {
  if (arriving_.empty() || action.kind == ActionKind::weight_grad) return 0;
  const Stage& stage = plan_.stages[action.stage];
  if (action.kind == ActionKind::forward)
    return segment.first_layer == stage.first_layer ? arriving_[action.stage][0] : 0;
  return segment.last_layer == stage.last_layer ? arriving_[action.stage][1] : 0;
}

TaskChain LayerWork::add(int worker, const Action& action, const Segment& segment, bool fold) {
  static_assert(static_cast<int>(Role::weight_grad) == static_cast<int>(ActionKind::weight_grad));
  const Label label{static_cast<Role>(action.kind), action.stage, action.microbatch};
  TaskChain chain;
  double seconds = 0;
  double stall = 0;
  const auto append = [&](TaskId task) {
    builder_.after(chain.last, task);
    chain = {chain.first == no_task ? task : chain.first, task};
  };
  const auto end_compute = [&] { append(builder_.compute(worker, label, std::exchange(seconds, 0), stall)); };
  const auto wait_for = [&](Collective kind, double bytes_per_sample) {
    const int pattern = patterns_[worker][static_cast<std::size_t>(kind)];
    const double bytes = bytes_per_sample * plan_.microbatch_size;
    if (fold) {
      stall += builder_.fold_collective(pattern, bytes);
      return;
    }
    if (seconds > 0 || chain.last == no_task) end_compute();
    append(builder_.collective(pattern, {Role::tensor_parallel, action.stage, action.microbatch}, bytes));
  };
  const auto communicate = [&](int layer, bool backward) {
    if (plan_.tp == 1) return;
    for (const LayerCollective& collective : workload_.layers[layer].collectives) {
      if (collective.backward == backward) wait_for(collective.kind, collective.bytes);
    }
  };

  if (const double bytes = gathered_bytes(action, segment); bytes > 0) wait_for(Collective::all_gather, bytes);
  const std::vector<Times>& times = speeds_[speed_of_[worker]].layers;
  for (int i = 0; i <= segment.last_layer - segment.first_layer; ++i) {
    if (action.kind == ActionKind::forward) {
      seconds += times[segment.first_layer + i].forward;
      communicate(segment.first_layer + i, false);
      continue;
    }
    const int layer = segment.last_layer - i;
    if (action.kind != ActionKind::weight_grad) {
      seconds += times[layer].recompute;
      if (times[layer].recompute > 0 && plan_.recompute_of(layer).whole) communicate(layer, false);
      seconds += times[layer].input_grad + (action.kind == ActionKind::input_grad ? times[layer].splitting : 0);
      communicate(layer, true);
    }
    if (action.kind != ActionKind::input_grad) seconds += times[layer].weight_grad;
  }
  if (seconds > 0 || chain.last == no_task) end_compute();
  return chain;
}

double LayerWork::optimizer_seconds(int worker, double parameters) const {
  double seconds = 0;
  for (int type : speeds_[speed_of_[worker]].types) {
    seconds = std::max(seconds, optimizer_time(workload_, parameters, platform_.types[type]));
  }
  return seconds;
}

std::vector<int> LayerWork::patterns(int worker) const {
  std::vector<int> used(patterns_[worker].begin(), patterns_[worker].end());
  std::erase(used, -1);
  return used;
}

}  // namespace bubblesim
