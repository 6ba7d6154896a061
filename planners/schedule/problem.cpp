#include "planners/schedule/problem.hpp"

#include <algorithm>

#include "sim/plan/footprint.hpp"
#include "sim/plan/routing.hpp"

namespace bubblesim {
namespace {

void add_stage_work(const Plan& plan, const JobCosts& costs, ScheduleProblem& problem) {
  const Workload& workload = costs.workload();
  const std::vector<StageActivations> activations = stage_activations(workload, plan);
  const bool sharded = plan.sharding != Sharding::none;
  const double size = plan.microbatch_size;
  for (int s = 0; s < plan.stage_count(); ++s) {
    const auto [first, last, device] = plan.stages[s];
    const StageActivations& bytes = activations[s];
    StageWork work{.device = device,
                   .kept = size * bytes.kept,
                   .restored = problem.split ? size * bytes.restored : 0,
                   .working = size * (problem.split ? bytes.split_working : bytes.working)};
    const std::vector<LayerTime>& times = costs.layers(device);
    double trained = 0;
    for (int layer = first; layer <= last; ++layer) {
      work.forward += times[layer].forward;
      work.input_grad += times[layer].input_grad;
      work.splitting += times[layer].splitting;
      if (!plan.recompute.empty()) work.input_grad += costs.recompute_seconds(device, layer, plan.recompute[layer]);
      work.weight_grad += times[layer].weight_grad;
      trained += held_parameters(workload, plan, layer).trained;
    }
    if (trained > 0) {
      // A reduce-scatter or an all-gather is half of an all-reduce.
      const double per_byte = costs.all_reduce(device).seconds_per_byte * (sharded ? 0.5 : 1);
      const bool gathers_last = sharded && plan.sharding != Sharding::weights;
      work.reduction = trained * workload.parameter_bytes.gradient * per_byte;
      problem.devices[device].closing += costs.optimizer_seconds(device, trained / (sharded ? plan.dp : 1)) +
                                         (gathers_last ? trained * workload.parameter_bytes.weight * per_byte : 0);
    }
    problem.stages.push_back(work);
  }
}

void add_deliveries(const Plan& plan, const JobCosts& costs, ScheduleProblem& problem) {
  const Routing routing = route_tensors(costs.workload(), plan);
  std::vector<int> links;
  for (const Send& send : routing.sends) {
    const Hop& hop = costs.hop(plan.stages[send.stage].device, send.to_device);
    const auto pass = [&](int stage) { return send.backward ? problem.chain() - 1 - stage : stage; };
    const auto link = static_cast<int>(std::find(links.begin(), links.end(), hop.link) - links.begin());
    if (link == std::ssize(links)) links.push_back(hop.link);
    const double bytes = send.bytes.total() * plan.microbatch_size;
    problem.deliveries.push_back({pass(send.stage), pass(send.first_user), hop.latency, bytes * hop.seconds_per_byte,
                                  hop.link < 0 ? -1 : link, bytes});
  }
  std::stable_sort(problem.deliveries.begin(), problem.deliveries.end(),
                   [](const Delivery& a, const Delivery& b) { return a.from < b.from; });
  // What waits on a device for a later stage does so while the earlier stage's activations are held.
  for (const Wait& wait : routing.waits) {
    if (wait.to_stage > wait.from_stage + 1)
      problem.stages[wait.from_stage].kept += wait.forward_bytes * plan.microbatch_size;
  }
}

/// `own` are the device's passes of the chain, in order.
double device_bound(const ScheduleProblem& problem, const std::vector<Pass>& passes, const Margins& margins,
                    const std::vector<int>& own) {
  const double count = problem.microbatches;
  const double closing = problem.devices[passes[own.front()].device].closing;
  double bound = 0;
  for (std::size_t first = 0; first < own.size(); ++first) {
    double work = 0;
    double put_off = 0;
    for (std::size_t last = first; last < own.size(); ++last) {
      const Pass& pass = passes[own[last]];
      work += count * pass.seconds;
      if (pass.kind == ActionKind::input_grad) put_off += count * problem.stages[pass.stage].weight_grad;
      bound = std::max(bound, margins.head[own[first]] + work + std::max(margins.tail[own[last]], put_off + closing));
    }
  }
  double held = 0;
  for (int pass : own) {
    if (pass >= problem.stage_count()) break;
    held += lifetime_of(problem, margins, pass);
  }
  // With one stage, some microbatch in flight is followed by this many others.
  const int rounds = (problem.microbatches - 1) / problem.in_flight + 1;
  return std::max(bound,
                  margins.head[own.front()] + held * (own.size() == 2 ? rounds : count / problem.in_flight) + closing);
}

}  // namespace

std::vector<Pass> passes_of(const ScheduleProblem& problem) {
  std::vector<Pass> passes(problem.pass_count());
  for (int stage = 0; stage < problem.stage_count(); ++stage) {
    const auto add = [&](ActionKind kind, int before) {
      const Action action{kind, stage};
      passes[problem.pass_of(action)] = {kind, stage, problem.stages[stage].device, problem.seconds_of(action), before};
    };
    const int back = problem.chain() - 1 - stage;
    add(ActionKind::forward, stage - 1);
    add(problem.split ? ActionKind::input_grad : ActionKind::backward, back - 1);
    if (problem.split) add(ActionKind::weight_grad, back);
  }
  for (int d = 0; d < std::ssize(problem.deliveries); ++d) {
    Pass& sender = passes[problem.deliveries[d].from];
    if (sender.end_delivery == 0) sender.first_delivery = d;
    sender.end_delivery = d + 1;
  }
  return passes;
}

ScheduleProblem schedule_problem(const Plan& plan, const JobCosts& costs, bool split) {
  ScheduleProblem problem{.devices = std::vector<DeviceRoom>(costs.devices()),
                          .microbatches = plan.microbatches,
                          .split = split,
                          .transfers = plan.transfers};
  add_stage_work(plan, costs, problem);
  add_deliveries(plan, costs, problem);
  return problem;
}

bool splits_backward(const Orders& orders) {
  return std::any_of(orders.begin(), orders.end(), [](const std::vector<Action>& order) {
    return std::any_of(order.begin(), order.end(),
                       [](const Action& action) { return action.kind == ActionKind::weight_grad; });
  });
}

int peak_in_flight(const Orders& orders) {
  int peak = 0;
  for (const std::vector<Action>& order : orders) {
    int held = 0;
    for (const Action& action : order) {
      if (action.kind == ActionKind::forward) peak = std::max(peak, ++held);
      if (action.kind == ActionKind::backward || action.kind == ActionKind::weight_grad) --held;
    }
  }
  return peak;
}

int most_stages_per_device(const ScheduleProblem& problem) {
  std::vector<int> counts(problem.devices.size());
  for (const StageWork& stage : problem.stages) ++counts[stage.device];
  return *std::max_element(counts.begin(), counts.end());
}

ActivationPeak activation_peak(const ScheduleProblem& problem, const std::vector<Action>& order) {
  double held = 0;
  ActivationPeak peak;
  for (std::size_t step = 0; step < order.size(); ++step) {
    const ActionKind kind = order[step].kind;
    const StageWork& stage = problem.stages[order[step].stage];
    const bool goes_back = kind == ActionKind::input_grad || kind == ActionKind::backward;
    held += kind == ActionKind::forward ? stage.kept : goes_back ? stage.restored : 0;
    if (const double bytes = held + (goes_back ? stage.working : 0); bytes > peak.bytes) peak = {bytes, step};
    if (kind == ActionKind::backward || kind == ActionKind::weight_grad) held -= stage.kept + stage.restored;
  }
  return peak;
}

double lifetime_of(const ScheduleProblem& problem, const Margins& margins, int stage) {
  const StageWork& work = problem.stages[stage];
  return margins.head[problem.chain() - 1 - stage] - margins.head[stage] + work.input_grad + work.weight_grad;
}

Margins margins_of(const ScheduleProblem& problem, const std::vector<Pass>& passes) {
  const int count = static_cast<int>(passes.size());
  Margins margins{std::vector<double>(count), std::vector<double>(count)};
  auto& [head, tail] = margins;
  for (int p = 0; p < count; ++p) {
    const Pass& pass = passes[p];
    if (pass.before >= 0) head[p] = std::max(head[p], head[pass.before] + passes[pass.before].seconds);
    for (int d = pass.first_delivery; d < pass.end_delivery; ++d) {
      const Delivery& sent = problem.deliveries[d];
      head[sent.to] = std::max(head[sent.to], head[p] + pass.seconds + sent.latency + sent.seconds);
    }
  }
  for (int p = count - 1; p >= 0; --p) {
    const Pass& pass = passes[p];
    const double reducing = pass.releases() ? std::max(0.0, problem.stages[pass.stage].reduction - pass.seconds) : 0;
    tail[p] = std::max(tail[p], reducing + problem.devices[pass.device].closing);
    for (int d = pass.first_delivery; d < pass.end_delivery; ++d) {
      const Delivery& sent = problem.deliveries[d];
      tail[p] = std::max(tail[p], sent.latency + sent.seconds + passes[sent.to].seconds + tail[sent.to]);
    }
    if (pass.before >= 0) tail[pass.before] = std::max(tail[pass.before], pass.seconds + tail[p]);
  }
  return margins;
}

double schedule_bound(const ScheduleProblem& problem) {
  const std::vector<Pass> passes = passes_of(problem);
  const Margins margins = margins_of(problem, passes);
  std::vector<std::vector<int>> own(problem.devices.size());
  for (int pass = 0; pass < problem.chain(); ++pass) own[passes[pass].device].push_back(pass);
  double bound = 0;
  for (const std::vector<int>& device : own) {
    if (!device.empty()) bound = std::max(bound, device_bound(problem, passes, margins, device));
  }
  for (const Delivery& sent : problem.deliveries) {
    bound = std::max(bound, margins.head[sent.from] + passes[sent.from].seconds + sent.latency +
                                problem.microbatches * sent.seconds + passes[sent.to].seconds + margins.tail[sent.to]);
  }
  return bound;
}

double mixed_schedule_bound(ScheduleProblem problem) {
  for (StageWork& stage : problem.stages) stage.splitting = 0;
  return schedule_bound(problem);
}

}  // namespace bubblesim
