#include "planners/automatic/estimator.hpp"

#include <algorithm>
#include <cmath>

#include "planners/model/recompute_rule.hpp"
#include "planners/model/replay.hpp"
#include "planners/schedule/fixed_orders.hpp"

namespace bubblesim::automatic {
namespace {

/// Queueing makes activations live about this much longer than they would alone.
constexpr double queueing_factor = 1.25;
/// A whole backward has the recomputed tensors of about this many layers at once.
constexpr double layers_restored_at_once = 2;
/// With at least this many microbatches, and two per device, a schedule shows its warm-up and its ending.
constexpr int least_sampled_microbatches = 8;
/// How much the devices' mean end counts beside the last one's. It rewards gains that the last one hides.
constexpr double mean_device_weight = 0.1;
/// An arrangement that cannot fit must lose to those that can, and by more the further it is from fitting.
constexpr double unfit_factor = 2, unfit_factor_per_excess = 100;
/// The mean device's weight can put a score this little below the busiest device's load.
constexpr double score_over_load = 0.97;
/// What building a problem costs, in steps.
constexpr double steps_per_problem = 100, steps_per_layer = 0.5, steps_per_stage = 8;

/// The time per microbatch of the busiest device, link or stream.
double busiest_seconds(const model::ScheduleProblem& problem, const std::vector<model::Pass>& passes) {
  std::vector<double> loads(problem.devices.size() + problem.links + problem.streams);
  for (const model::Pass& pass : passes) loads[pass.device] += pass.seconds;
  for (const model::Delivery& sent : problem.deliveries) {
    if (sent.link >= 0) loads[problem.devices.size() + sent.link] += sent.seconds;
    if (sent.stream >= 0) loads[problem.devices.size() + problem.links + sent.stream] += sent.seconds;
    if (problem.transfers != Transfers::overlap) loads[passes[sent.from].device] += sent.latency + sent.seconds;
    if (problem.transfers == Transfers::rendezvous) loads[passes[sent.to].device] += sent.latency + sent.seconds;
  }
  return std::max(1e-12, std::ranges::max(loads));
}

/// The time per microbatch once the pipeline is full. By Little's law, limits on what is held may set it.
double steady_seconds(const model::ScheduleProblem& problem) {
  const std::vector<model::Pass> passes = model::passes_of(problem);
  const model::HeadsAndTails margins = model::heads_and_tails(problem, passes);
  std::vector<double> held(problem.devices.size());
  std::vector<double> held_bytes(problem.devices.size());
  for (int s = 0; s < problem.stage_count(); ++s) {
    const model::StageWork& stage = problem.stages[s];
    const double lifetime = model::lifetime_of(problem, margins, s);
    held[stage.device] += lifetime;
    held_bytes[stage.device] += lifetime * problem.activations[s].kept;
  }
  const std::vector<double> least = schedule::least_room(problem);
  double seconds = std::max(busiest_seconds(problem, passes),
                            problem.sharded ? model::link_bound(problem) / problem.microbatches : 0);
  for (std::size_t d = 0; d < held.size(); ++d) {
    seconds = std::max({seconds, held[d] / problem.in_flight,
                        queueing_factor * held_bytes[d] / std::max({problem.devices[d].bytes, least[d], 1.0})});
  }
  return seconds;
}

}  // namespace

Estimator::Estimator(const pipeline::Draft& draft)
    : draft_(draft), plan_(draft.planned.plan), sums_(draft.costs, plan_) {
  if (!model::follows_memory(draft.planned.settings.recompute)) return;
  const int layers = draft.job.workload.layer_count();
  const double most = sums_.static_bytes(0, layers) + plan_.microbatches * sums_.kept_bytes(0, layers);
  bool needed = false;
  for (int device = 0; device < draft.costs.devices(); ++device)
    needed = needed || most > draft.costs.usable_bytes(device);
  for (int device = 0; needed && device < draft.costs.devices(); ++device)
    recompute_options_.push_back(&recompute::recompute_options(draft.costs, device));
}

void Estimator::set_room(model::ScheduleProblem& problem, const model::HeadsAndTails& margins, double period) const {
  for (int device = 0; device < problem.device_count(); ++device)
    problem.devices[device].bytes = draft_.costs.usable_bytes(device);
  for (const Stage& stage : plan_.stages)
    problem.devices[stage.device].bytes -= sums_.static_bytes(stage.first_layer, stage.last_layer + 1);
  for (const model::Delivery& sent : problem.deliveries) {
    const double waiting =
        std::min<double>(problem.microbatches, 1 + (margins.head[sent.to] - margins.head[sent.from]) / period);
    problem.devices[problem.stages[std::min(sent.to, problem.chain() - 1 - sent.to)].device].bytes -=
        waiting * sent.bytes;
  }
}

/// Each of the device's stages frees the same share of what it can.
void Estimator::recompute_to_depth(model::ScheduleProblem& problem, int device, double depth) const {
  const recompute::RecomputeOptions& options = *recompute_options_[device];
  // The share of a stage that its backward brings back.
  const auto brought_back = [&](const Stage& stage) {
    return problem.split ? 1 : std::min(1.0, layers_restored_at_once / (stage.last_layer - stage.first_layer + 1));
  };
  double kept = 0, freeable = 0, working = 0, restored = 0;
  for (int s = 0; s < problem.stage_count(); ++s) {
    const Stage& stage = plan_.stages[s];
    if (stage.device != device) continue;
    const double most = options.most_bytes(stage.first_layer, stage.last_layer + 1);
    kept += problem.activations[s].kept;
    freeable += most;
    working = std::max(working, problem.held_going_back(s).brief);
    restored = std::max(restored, most * brought_back(stage));
  }
  double& room = problem.devices[device].bytes;
  if (depth * kept + working <= room || depth * freeable <= restored) return;
  // A device that recomputes leaves its headroom, if it can.
  const double least = depth * (kept - freeable) + working + restored;
  room = std::clamp(least, room - draft_.job.settings.headroom * draft_.costs.usable_bytes(device), room);
  const double over = depth * kept + working - room;
  const double share = std::min(1.0, over / (depth * freeable - restored));
  for (int s = 0; s < problem.stage_count(); ++s) {
    const Stage& stage = plan_.stages[s];
    if (stage.device != device) continue;
    cost::StageActivations& bytes = problem.activations[s];
    const double freed = share * options.most_bytes(stage.first_layer, stage.last_layer + 1);
    problem.stages[s].time.input_grad += options.seconds_to_free(stage.first_layer, stage.last_layer + 1, freed);
    bytes.kept -= freed;
    (problem.split ? bytes.restored : bytes.working) += freed * brought_back(stage);
  }
}

model::ScheduleProblem Estimator::problem_for(const Arrangement& arrangement) {
  const Settings& settings = draft_.job.settings;
  plan_.stages = arrangement.stages;
  model::ScheduleProblem problem = model::schedule_problem(plan_, draft_.costs, arrangement.split);
  if (!settings.uses(Idea::link_costs)) {
    for (model::Delivery& sent : problem.deliveries) sent.latency = sent.seconds = 0;
  }
  const std::vector<model::Pass> passes = model::passes_of(problem);
  const model::HeadsAndTails margins = model::heads_and_tails(problem, passes);
  const double period = busiest_seconds(problem, passes);
  // Twice what keeps the pipeline full. More would only take memory.
  const double useful = std::ceil(2 * model::lifetime_of(problem, margins, 0) / period) + 2;
  problem.in_flight = settings.in_flight.value_or(static_cast<int>(std::min<double>(useful, problem.microbatches)) *
                                                  model::most_stages_per_device(problem));
  set_room(problem, margins, period);
  for (int device = 0; device < problem.device_count() && can_recompute(); ++device) {
    recompute_to_depth(problem, device, std::min<double>(arrangement.depths[device], problem.microbatches));
  }
  return problem;
}

double Estimator::seconds(const Arrangement& arrangement, double limit) {
  const Workload& workload = draft_.job.workload;
  steps_ += steps_per_problem + steps_per_layer * workload.layer_count() + static_cast<double>(workload.edges.size()) +
            steps_per_stage * static_cast<double>(arrangement.stages.size());
  model::ScheduleProblem problem;
  try {
    problem = full_ ? problem_for(arrangement) : model::rough_problem(problem_for(arrangement));
  } catch (const InputError&) {
    return HUGE_VAL;  // Two of its devices have no route.
  }
  if (problem.in_flight < model::most_stages_per_device(problem)) return HUGE_VAL;

  const std::vector<double> least = schedule::least_room(problem);
  double excess = 0;
  for (int d = 0; d < problem.device_count(); ++d) {
    excess += std::max(0.0, least[d] - problem.devices[d].bytes) / std::max(1.0, draft_.costs.usable_bytes(d));
  }
  const double factor = excess > 0 ? unfit_factor + unfit_factor_per_excess * excess : 1;

  if (factor * score_over_load * model::schedule_bound(problem) > limit) return HUGE_VAL;

  // The microbatches beyond a sample run at the steady rate.
  const int all = problem.microbatches;
  problem.microbatches = std::min(all, std::max(least_sampled_microbatches, 2 * problem.device_count()));
  const double rest = all > problem.microbatches ? (all - problem.microbatches) * steady_seconds(problem) : 0;
  return factor * (rest + sample_seconds(problem, arrangement.policy, limit / factor - rest));
}

double Estimator::sample_seconds(const model::ScheduleProblem& problem, const schedule::Policy& policy, double limit) {
  steps_ += static_cast<double>(problem.task_count());
  if (problem.transfers == Transfers::rendezvous || full_) {
    model::Replay replay(problem);
    double seconds = replay.run(schedule::list_schedule(problem, policy).orders);
    for (const Orders& orders : schedule::regular_orders(problem)) {
      if (model::peak_in_flight(orders) <= problem.in_flight) seconds = std::min(seconds, replay.run(orders));
    }
    steps_ += (2 * replay.relative_cost()) * static_cast<double>(problem.task_count());
    return seconds;
  }
  double mean_work = 0;
  for (const model::StageWork& stage : problem.stages)
    mean_work += problem.microbatches * (stage.time.forward + stage.time.backward()) / problem.device_count();
  const schedule::ListSchedule schedule =
      schedule::list_schedule(problem, policy, (limit - mean_device_weight * mean_work) / (1 - mean_device_weight));
  return (1 - mean_device_weight) * schedule.seconds + mean_device_weight * schedule.mean_end;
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
  return score_over_load * std::ranges::max(ends);
}

}  // namespace bubblesim::automatic
