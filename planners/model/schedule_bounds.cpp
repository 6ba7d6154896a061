#include "planners/model/schedule_bounds.hpp"

#include <algorithm>

namespace bubblesim::model {
namespace {

/// `own` are the device's passes of the chain, in order.
double device_bound(const ScheduleProblem& problem, const std::vector<Pass>& passes, const HeadsAndTails& margins,
                    const std::vector<int>& own) {
  const double count = problem.microbatches;
  const double closing = problem.devices[passes[own.front()].device].closing();
  double bound = 0;
  for (std::size_t first = 0; first < own.size(); ++first) {
    double work = 0;
    double put_off = 0;
    for (std::size_t last = first; last < own.size(); ++last) {
      const Pass& pass = passes[own[last]];
      work += count * pass.seconds;
      if (pass.kind == ActionKind::input_grad) put_off += count * problem.stages[pass.stage].time.weight_grad;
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

/// When any stage can start its last backward. By then every device has run all its forwards, and so all but
/// `in_flight` of its backwards.
double earliest_reduction(const ScheduleProblem& problem) {
  std::vector<double> forwards(problem.devices.size()), backwards(forwards), slowest(forwards);
  for (const StageWork& stage : problem.stages) {
    forwards[stage.device] += problem.microbatches * stage.time.forward;
    backwards[stage.device] += problem.microbatches * stage.time.backward();
    slowest[stage.device] = std::max(slowest[stage.device], stage.time.backward());
  }
  double earliest = 0;
  for (std::size_t d = 0; d < forwards.size(); ++d) {
    earliest = std::max(earliest, forwards[d] + std::max(0.0, backwards[d] - problem.in_flight * slowest[d]));
  }
  return earliest;
}

}  // namespace

double lifetime_of(const ScheduleProblem& problem, const HeadsAndTails& margins, int stage) {
  const StageWork& work = problem.stages[stage];
  return margins.head[problem.chain() - 1 - stage] - margins.head[stage] + work.time.backward();
}

HeadsAndTails heads_and_tails(const ScheduleProblem& problem, const std::vector<Pass>& passes) {
  const int count = static_cast<int>(passes.size());
  HeadsAndTails margins{std::vector<double>(count), std::vector<double>(count)};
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
    const double reducing = pass.releases() ? problem.exposed_reduction(pass.stage, pass.kind) : 0;
    tail[p] = std::max(tail[p], reducing + problem.devices[pass.device].closing());
    for (int d = pass.first_delivery; d < pass.end_delivery; ++d) {
      const Delivery& sent = problem.deliveries[d];
      tail[p] = std::max(tail[p], sent.latency + sent.seconds + passes[sent.to].seconds + tail[sent.to]);
    }
    if (pass.before >= 0) tail[pass.before] = std::max(tail[pass.before], pass.seconds + tail[p]);
  }
  return margins;
}

double link_bound(const ScheduleProblem& problem) {
  // A queue of collectives that competes with no other has a place of its own after the links, as has a stream.
  std::vector<double> busy(problem.links + 2 * problem.devices.size() + problem.streams);
  std::vector<double> late(busy);  // The part that waits for a stage's last backward.
  int own_place = problem.links;
  for (const DeviceWork& device : problem.devices) {
    for (const CollectiveQueue* queue : {&device.within, &device.across}) {
      const int place = queue->link < 0 ? own_place++ : queue->link;
      busy[place] += queue->flowing;
      if (!problem.sharded || queue == &device.across) late[place] += queue->flowing;
    }
  }
  for (const Delivery& sent : problem.deliveries) {
    if (sent.link >= 0) busy[sent.link] += problem.microbatches * sent.seconds;
    if (sent.stream >= 0) busy[own_place + sent.stream] += problem.microbatches * sent.seconds;
  }
  const double reducing = std::ranges::max(late);
  return std::max(std::ranges::max(busy), reducing == 0 ? 0 : earliest_reduction(problem) + reducing);
}

double shared_link_bound(ScheduleProblem problem) {
  for (StageWork& stage : problem.stages) stage.time = {};
  return link_bound(problem);
}

double schedule_bound(const ScheduleProblem& problem) {
  const std::vector<Pass> passes = passes_of(problem);
  const HeadsAndTails margins = heads_and_tails(problem, passes);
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
  for (StageWork& stage : problem.stages) {
    stage.time.splitting = stage.time.deferring = 0;
    stage.reduction.after_split = stage.reduction.after_whole;
    stage.across.after_split = stage.across.after_whole;
  }
  return schedule_bound(problem);
}

}  // namespace bubblesim::model
