#include "planners/auto/estimator.hpp"

#include <algorithm>
#include <cmath>

#include "planners/schedule/fixed_orders.hpp"
#include "planners/schedule/replay.hpp"

namespace bubblesim {
namespace {

/// The time per microbatch of the busiest device or link.
double busiest_seconds(const ScheduleProblem& problem, const std::vector<Pass>& passes) {
  std::vector<double> loads(problem.devices.size() + problem.deliveries.size());
  for (const Pass& pass : passes) loads[pass.device] += pass.seconds;
  for (const Delivery& sent : problem.deliveries) {
    if (sent.link >= 0) loads[problem.devices.size() + sent.link] += sent.seconds;
    if (problem.transfers != Transfers::overlap) loads[passes[sent.from].device] += sent.latency + sent.seconds;
    if (problem.transfers == Transfers::rendezvous) loads[passes[sent.to].device] += sent.latency + sent.seconds;
  }
  return std::max(1e-12, *std::max_element(loads.begin(), loads.end()));
}

/// The time per microbatch once the pipeline is full. By Little's law, limits on what is held may set it.
double steady_seconds(const ScheduleProblem& problem) {
  const std::vector<Pass> passes = passes_of(problem);
  const Margins margins = margins_of(problem, passes);
  std::vector<double> held(problem.devices.size());
  std::vector<double> held_bytes(problem.devices.size());
  for (int s = 0; s < problem.stage_count(); ++s) {
    const StageWork& stage = problem.stages[s];
    const double lifetime = lifetime_of(problem, margins, s);
    held[stage.device] += lifetime;
    held_bytes[stage.device] += lifetime * stage.kept;
  }
  const std::vector<double> least = least_room(problem);
  double seconds = busiest_seconds(problem, passes);
  for (std::size_t d = 0; d < held.size(); ++d) {
    // Queueing makes activations live longer than they would alone.
    seconds = std::max({seconds, held[d] / problem.in_flight,
                        1.25 * held_bytes[d] / std::max({problem.devices[d].bytes, least[d], 1.0})});
  }
  return seconds;
}

}  // namespace

Estimator::Estimator(const Draft& draft) : draft_(draft), plan_(draft.planned.plan), sums_(draft.costs, plan_) {
  if (draft.planned.settings.recompute != RecomputeRule::adaptive) return;
  const int layers = draft.job.workload.layer_count();
  const double most = sums_.static_bytes(0, layers) + plan_.microbatches * sums_.kept_bytes(0, layers);
  for (int device = 0; device < draft.costs.devices() && menus_.empty(); ++device) {
    if (most > draft.costs.usable_bytes(device)) menus_ = recompute_menus(draft.costs);
  }
}

void Estimator::set_room(ScheduleProblem& problem, const Margins& margins, double period) const {
  for (int device = 0; device < problem.device_count(); ++device)
    problem.devices[device].bytes = draft_.costs.usable_bytes(device);
  for (const Stage& stage : plan_.stages)
    problem.devices[stage.device].bytes -= sums_.static_bytes(stage.first_layer, stage.last_layer + 1);
  for (const Delivery& sent : problem.deliveries) {
    const double waiting =
        std::min<double>(problem.microbatches, 1 + (margins.head[sent.to] - margins.head[sent.from]) / period);
    problem.devices[problem.stages[std::min(sent.to, problem.chain() - 1 - sent.to)].device].bytes -=
        waiting * sent.bytes;
  }
}

/// Each of the device's stages frees the same share of what it can.
void Estimator::recompute_to_depth(ScheduleProblem& problem, int device, double depth) const {
  const RecomputeMenu& menu = menus_[draft_.costs.speed_class(device)];
  // What a backward brings back: the whole stage if it is split, and otherwise about two layers.
  const auto brought_back = [&](const Stage& stage) {
    return problem.split ? 1 : std::min(1.0, 2.0 / (stage.last_layer - stage.first_layer + 1));
  };
  double kept = 0, freeable = 0, working = 0, restored = 0;
  for (int s = 0; s < problem.stage_count(); ++s) {
    const Stage& stage = plan_.stages[s];
    if (stage.device != device) continue;
    const double most = menu.most_bytes(stage.first_layer, stage.last_layer + 1);
    kept += problem.stages[s].kept;
    freeable += most;
    working = std::max(working, problem.stages[s].working);
    restored = std::max(restored, most * brought_back(stage));
  }
  const double over = depth * kept + working - problem.devices[device].bytes;
  if (over <= 0 || depth * freeable <= restored) return;
  const double share = std::min(1.0, over / (depth * freeable - restored));
  for (int s = 0; s < problem.stage_count(); ++s) {
    const Stage& stage = plan_.stages[s];
    if (stage.device != device) continue;
    StageWork& work = problem.stages[s];
    const double freed = share * menu.most_bytes(stage.first_layer, stage.last_layer + 1);
    work.input_grad += menu.seconds_to_free(stage.first_layer, stage.last_layer + 1, freed);
    work.kept -= freed;
    (problem.split ? work.restored : work.working) += freed * brought_back(stage);
  }
}

ScheduleProblem Estimator::problem_for(const Arrangement& arrangement) {
  const Settings& settings = draft_.job.settings;
  plan_.stages = arrangement.stages;
  ScheduleProblem problem = schedule_problem(plan_, draft_.costs, arrangement.split);
  if (!settings.uses(Idea::link_costs)) {
    for (Delivery& sent : problem.deliveries) sent.latency = sent.seconds = 0;
  }
  const std::vector<Pass> passes = passes_of(problem);
  const Margins margins = margins_of(problem, passes);
  const double period = busiest_seconds(problem, passes);
  // Twice what keeps the pipeline full. More would only take memory.
  const double useful = std::ceil(2 * lifetime_of(problem, margins, 0) / period) + 2;
  problem.in_flight = settings.in_flight.value_or(static_cast<int>(std::min<double>(useful, problem.microbatches)) *
                                                  most_stages_per_device(problem));
  set_room(problem, margins, period);
  for (int device = 0; device < problem.device_count() && can_recompute(); ++device) {
    recompute_to_depth(problem, device, std::min<double>(arrangement.depths[device], problem.microbatches));
  }
  return problem;
}

double Estimator::seconds(const Arrangement& arrangement) {
  const Workload& workload = draft_.job.workload;
  steps_ +=
      100 + 0.5 * workload.layer_count() + static_cast<double>(workload.edges.size() + 8 * arrangement.stages.size());
  ScheduleProblem problem;
  try {
    problem = problem_for(arrangement);
  } catch (const InputError&) {
    return HUGE_VAL;  // Two of its devices have no route.
  }
  if (problem.in_flight < most_stages_per_device(problem)) return HUGE_VAL;

  // A few rounds of microbatches show the warm-up and the ending, and the rest run at the steady rate.
  const int all = problem.microbatches;
  problem.microbatches = std::min(all, std::max(8, 2 * problem.device_count()));
  const ListSchedule schedule = list_schedule(problem, arrangement.policy);
  steps_ += static_cast<double>(problem.task_count());
  double seconds = 0.9 * schedule.seconds + 0.1 * schedule.mean_end;  // The mean rewards gains that the end hides.
  if (problem.transfers == Transfers::rendezvous) {
    Replay replay(problem);
    seconds = replay.run(schedule.orders);
    for (const Orders& orders : regular_orders(problem)) {
      if (peak_in_flight(orders) <= problem.in_flight) seconds = std::min(seconds, replay.run(orders));
    }
    steps_ += 8 * static_cast<double>(problem.task_count());
  }
  if (all > problem.microbatches) seconds += (all - problem.microbatches) * steady_seconds(problem);

  const std::vector<double> least = least_room(problem);
  double excess = 0;
  for (int d = 0; d < problem.device_count(); ++d) {
    excess += std::max(0.0, least[d] - problem.devices[d].bytes) / std::max(1.0, draft_.costs.usable_bytes(d));
  }
  return excess > 0 ? seconds * (2 + 100 * excess) : seconds;
}

double Estimator::least_seconds(const Arrangement& arrangement) const {
  std::vector<double> ends(arrangement.depths.size(), -1);
  double before = 0;
  for (const Stage& stage : arrangement.stages) {
    const LayerTime time = sums_.time(stage.device, stage.first_layer, stage.last_layer + 1);
    double& end = ends[stage.device];
    end = (end < 0 ? before : end) + plan_.microbatches * (time.forward + time.backward());
    before += time.forward + (arrangement.split ? 0 : time.backward());
  }
  return 0.97 * *std::max_element(ends.begin(), ends.end());
}

}  // namespace bubblesim
