#include "planners/model/problem.hpp"

#include <algorithm>
#include <map>

namespace bubblesim::model {
namespace {

std::array<double, 4> shares_of(const LayerTime& part, const LayerTime& whole) {
  std::array<double, 4> shares{};
  for (std::size_t kind = 0; kind < shares.size(); ++kind) {
    if (const double all = action_seconds(whole, static_cast<ActionKind>(kind)); all > 0)
      shares[kind] = action_seconds(part, static_cast<ActionKind>(kind)) / all;
  }
  return shares;
}

/// The transfers that a queue's collectives take, each with the seconds for which it flows in one iteration.
class TakenTransfers {
 public:
  /// The price of a collective that runs `times` in an iteration.
  network::Choice take(const network::CollectiveAlgorithms& algorithms, double bytes, int times = 1) {
    if (bytes == 0) return {};
    const network::Choice choice = algorithms.choose(bytes);
    const auto same = std::ranges::find(taken_, choice.transfer, &network::Choice::transfer);
    (same == taken_.end() ? taken_.emplace_back(network::Choice{choice.transfer}) : *same).flowing +=
        times * choice.flowing;
    return choice;
  }

  template <class LinkOf>
  CollectiveQueue queue(const LinkOf& link_of) const {
    if (taken_.empty()) return {};
    CollectiveQueue queue{std::ranges::max(taken_, {}, &network::Choice::flowing).transfer};
    bool limited_alike = true;
    for (const auto& [transfer, overhead, flowing] : taken_) {
      queue.flowing += flowing;
      limited_alike &= transfer->load_on(queue.usual->contended_link) >= transfer->seconds_per_byte * (1 - 1e-12);
    }
    if (limited_alike) queue.link = link_of(*queue.usual);
    return queue;
  }

 private:
  std::vector<network::Choice> taken_;
};

/// Of a bucket's layers in a whole backward, and in a weight gradient.
struct BucketCompute {
  double whole = 0, split = 0;
};

/// Adds a bucket whose collective cannot start until `before` has ended.
void add_bucket(Reduction& reduction, BucketCompute compute, const network::Choice& choice, const Reduction& before) {
  reduction.time.add(choice);
  reduction.after_whole = std::max(before.after_whole, reduction.after_whole - compute.whole) + choice.seconds();
  reduction.after_split = std::max(before.after_split, reduction.after_split - compute.split) + choice.seconds();
}

class ProblemBuilder {
 public:
  ProblemBuilder(const Plan& plan, const JobCosts& job)
      : plan_(plan),
        job_(job),
        costs_(cost::plan_costs(plan, job.workload(), mesh_of(job.settings()))),
        within_(job.devices()),
        across_(job.devices()) {}

  ScheduleProblem build(bool split) && {
    problem_ = {.activations = costs_.activations,
                .microbatches = plan_.microbatches,
                .split = split,
                .transfers = plan_.transfers};
    for (int device = 0; device < job_.devices(); ++device) add_device(device);
    add_ties();
    for (int stage = 0; stage < plan_.stage_count(); ++stage) add_stage(stage);
    for (int device = 0; device < job_.devices(); ++device) {
      const auto index_of_link = [&](const network::Transfer& transfer) { return link_of(transfer); };
      problem_.devices[device].within = within_[device].queue(index_of_link);
      problem_.devices[device].across = across_[device].queue(index_of_link);
    }
    add_deliveries();
    if (job_.shares_streams(plan_.transfers)) add_streams();
    problem_.links = static_cast<int>(links_.size());
    if (costs_.sharding.holds_up_passes()) problem_.sharded = std::make_shared<cost::PlanCosts>(std::move(costs_));
    return std::move(problem_);
  }

 private:
  int link_of(const network::Transfer& transfer) {
    if (transfer.contended_link < 0) return -1;
    const auto index = static_cast<int>(std::ranges::find(links_, transfer.contended_link) - links_.begin());
    if (index == std::ssize(links_)) links_.push_back(transfer.contended_link);
    return index;
  }

  void add_device(int device) {
    const cost::DeviceCosts& own = costs_.devices[device];
    DeviceWork& work = problem_.devices.emplace_back();
    work.stepping = job_.optimizer_seconds(device, own.stepped_parameters);
    if (own.streamed_bytes > 0)
      work.stepping = std::max(work.stepping, own.streamed_bytes * job_.fetching_seconds(device));
    work.overlap_slowdown = job_.overlap_slowdown(device);
    work.resident_bytes = own.resident.total();
    if (own.parameters.all == 0) return;
    const cost::ShardingRules& rules = costs_.sharding;
    work.reduce = &job_.within_shard_groups(device, rules.group, rules.reduction);
    if (rules.groups > 1) work.reduce_across = &job_.across_shard_groups(device, rules.group);
    if (rules.gathering == cost::Gathering::never) return;
    work.gather = &job_.within_shard_groups(device, rules.group, Collective::all_gather);
    work.gathering.add(within_[device].take(*work.gather, own.gathered_after_step));
  }

  /// The ties of two devices take turns, and those of different pairs run side by side.
  void add_ties() {
    std::map<std::pair<int, int>, double> pairs;
    for (const auto& [first, second, bytes] : costs_.ties) {
      const double seconds = pairs[{first, second}] += job_.between_devices(first, second).seconds(bytes);
      for (int device : {first, second})
        problem_.devices[device].tying = std::max(problem_.devices[device].tying, seconds);
    }
  }

  LayerTime time_of(int device, int first_layer, int last_layer) const {
    const std::vector<LayerTime>& layers = job_.layers(device);
    LayerTime sum;
    for (int layer = first_layer; layer <= last_layer; ++layer) {
      sum += layers[layer];
      if (!plan_.recompute.empty()) sum.input_grad += job_.recompute_seconds(device, layer, plan_.recompute[layer]);
    }
    return sum;
  }

  void add_stage(int s) {
    const cost::StageCosts& stage = costs_.stages[s];
    const int device = plan_.stages[s].device;
    StageWork& work =
        problem_.stages.emplace_back(StageWork{device, time_of(device, stage.first_layer, stage.last_layer)});
    const LayerTime runtime = job_.runtime_time(device, stage);
    work.time += runtime;
    work.kept_bytes = costs_.activations[s].kept;
    const DeviceWork& own = problem_.devices[device];
    const cost::ShardingRules& rules = costs_.sharding;
    const int reductions = rules.reductions_per_iteration(plan_.microbatches);
    const int gathers = rules.gathers_per_iteration(plan_.microbatches);
    double beside = 0;  // The reduction of the bucket before.
    for (int b = stage.first_bucket; b < stage.end_bucket; ++b) {
      const cost::Bucket& bucket = costs_.buckets[b];
      LayerTime time = time_of(device, bucket.first_layer, bucket.last_layer);
      // An action pays the runtime before its first bucket.
      if (b == stage.end_bucket - 1) time.forward += runtime.forward;
      if (b == stage.first_bucket) time += {.input_grad = runtime.input_grad, .deferring = runtime.deferring};
      if (rules.holds_up_passes()) problem_.bucket_shares.push_back(shares_of(time, work.time));
      if (own.reduce == nullptr) continue;
      const double whole = cost::overlap_loss(own.overlap_slowdown, time.backward(), beside);
      const double split =
          cost::overlap_loss(own.overlap_slowdown, action_seconds(time, ActionKind::weight_grad), beside);
      work.slowed_whole += whole;
      work.slowed_split += split;
      const BucketCompute compute{time.backward() + whole, action_seconds(time, ActionKind::weight_grad) + split};
      const network::Choice reduction = within_[device].take(*own.reduce, bucket.reduced_bytes, reductions);
      beside = reduction.seconds();
      add_bucket(work.reduction, compute, reduction, {});
      if (own.reduce_across != nullptr)
        add_bucket(work.across, compute, across_[device].take(*own.reduce_across, bucket.across_bytes), work.reduction);
      if (own.gather != nullptr) work.gathering.add(within_[device].take(*own.gather, bucket.gathered_bytes, gathers));
    }
    const auto gathering = [&](double bytes) {
      return bytes > 0 ? job_.within_worker(device, plan::Axis::tensor, Collective::all_gather).seconds(bytes) : 0;
    };
    work.time += {gathering(stage.scattered_forward), gathering(stage.scattered_backward)};
  }

  void add_deliveries() {
    for (const cost::Send& send : costs_.routing.sends) {
      const network::Transfer& message = job_.message(plan_.stages[send.stage].device, send.to_device);
      const auto pass = [&](int stage) { return send.backward ? problem_.chain() - 1 - stage : stage; };
      const double bytes = send.bytes.total();
      problem_.deliveries.push_back({pass(send.stage), pass(send.first_user), message.latency,
                                     bytes * message.seconds_per_byte, link_of(message), bytes, &message});
    }
    std::ranges::stable_sort(problem_.deliveries, {}, &Delivery::from);
    // What waits on a device for a later stage does so while the earlier stage's activations are held.
    for (const cost::Wait& wait : costs_.routing.waits) {
      if (wait.to_stage > wait.from_stage + 1) problem_.activations[wait.from_stage].kept += wait.forward_bytes;
    }
  }

  void add_streams() {
    const std::vector<Pass> passes = passes_of(problem_);
    const auto ends = [&](const Delivery& sent) { return std::pair(passes[sent.from].device, passes[sent.to].device); };
    std::map<std::pair<int, int>, double> flowing;
    for (const Delivery& sent : problem_.deliveries) flowing[ends(sent)] += sent.seconds;
    const double negligible = negligible_contention * busiest_device_seconds(problem_, passes);
    std::map<std::pair<int, int>, int> streams;
    for (Delivery& sent : problem_.deliveries) {
      const auto [from, to] = ends(sent);
      if (std::min(flowing[{from, to}], flowing[{to, from}]) > negligible)
        sent.stream = streams.try_emplace(std::minmax(from, to), streams.size()).first->second;
    }
    problem_.streams = static_cast<int>(streams.size());
  }

  const Plan& plan_;
  const JobCosts& job_;
  cost::PlanCosts costs_;
  ScheduleProblem problem_;
  std::vector<int> links_;
  std::vector<TakenTransfers> within_, across_;  ///< Per device.
};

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
  return ProblemBuilder(plan, costs).build(split);
}

ScheduleProblem rough_problem(ScheduleProblem problem) {
  problem.sharded.reset();
  problem.bucket_shares.clear();
  for (Delivery& sent : problem.deliveries) sent.transfer = nullptr;
  for (DeviceWork& device : problem.devices)
    device = {.stepping = device.stepping, .gathering = {.flowing = device.gathering.flowing}, .bytes = device.bytes};
  for (StageWork& stage : problem.stages) {
    const double flowing = std::max(stage.reduction.time.flowing, stage.across.time.flowing);
    stage = {
        .device = stage.device,
        .time = stage.time,
        .reduction = {.time = {.flowing = flowing},
                      .after_whole = std::max(0.0, flowing - stage.time.backward()),
                      .after_split = std::max(0.0, flowing - action_seconds(stage.time, ActionKind::weight_grad))}};
  }
  return problem;
}

bool splits_backward(const Orders& orders) {
  return std::ranges::any_of(orders, [](const std::vector<Action>& order) {
    return std::ranges::any_of(order, [](const Action& action) { return action.kind == ActionKind::weight_grad; });
  });
}

int peak_in_flight(const Orders& orders) {
  int peak = 0;
  for (const std::vector<Action>& order : orders) {
    int held = 0;
    for (const Action& action : order) {
      if (action.kind == ActionKind::forward) peak = std::max(peak, ++held);
      if (cost::ends_backward(action.kind)) --held;
    }
  }
  return peak;
}

double busiest_device_seconds(const ScheduleProblem& problem, const std::vector<Pass>& passes) {
  std::vector<double> work(problem.devices.size());
  for (const Pass& pass : passes) work[pass.device] += pass.seconds;
  return std::ranges::max(work);
}

int most_stages_per_device(const ScheduleProblem& problem) {
  std::vector<int> counts(problem.devices.size());
  for (const StageWork& stage : problem.stages) ++counts[stage.device];
  return std::ranges::max(counts);
}

}  // namespace bubblesim::model
