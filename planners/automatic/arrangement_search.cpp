#include "planners/automatic/arrangement_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "planners/partition/chain.hpp"
#include "planners/pipeline/partitioners.hpp"
#include "sim/workload/unet_outline.hpp"

namespace bubblesim::automatic {
namespace {

/// The Estimator's steps in a search at an effort of 1.
constexpr double annealing_steps = 6e6;
/// Fewer steps are taken for a model with fewer cut points × cuts than this, and for a start with less than this
/// share to gain, down to the least share of them.
constexpr double large_search = 200, large_gain = 0.25, least_share_of_steps = 0.05;
/// The first temperature, as a share of the iteration: this part of what is left to gain, and at most `hottest`.
constexpr double gain_per_temperature = 40, hottest = 0.003;
/// The share of the iteration that a further stage must save, so that ties go to the simpler plan.
constexpr double stage_penalty = 5e-4;
/// Successive halving: how many arrangements enter each of three rounds of annealing, and how many are returned.
constexpr std::array<std::size_t, 4> survivors{6, 3, 2, 2};
/// The steps of a last round in the full problem, as a share of the others.
constexpr double refining_share = 0.2;
/// A small search runs up to this often, if its start has over this share to gain.
constexpr double most_runs = 5, worth_restarting = 0.05;
/// A link this many times slower than the fastest divides the devices into islands.
constexpr double island_ratio = 4;

struct Scored {
  Arrangement arrangement;
  double seconds = HUGE_VAL;
};

/// Runs of devices between the slowest links, if those are much slower than the others.
std::vector<std::vector<int>> device_islands(const model::JobCosts& costs) {
  std::vector<double> slowness(costs.devices() - 1);
  for (int device = 0; device + 1 < costs.devices(); ++device)
    slowness[device] = costs.message(device, device + 1).seconds_per_byte;
  std::vector<std::vector<int>> islands{{0}};
  for (int device = 1; device < costs.devices(); ++device) {
    if (slowness[device - 1] > island_ratio * std::ranges::min(slowness)) islands.emplace_back();
    islands.back().push_back(device);
  }
  return islands;
}

/// Goes twice round each island before it moves on; with `back`, it then returns the same way.
std::vector<int> island_placement(const std::vector<std::vector<int>>& islands, bool back) {
  std::vector<int> placement;
  for (const std::vector<int>& island : islands) {
    for (int lap = 0; lap < 2; ++lap) placement.insert(placement.end(), island.begin(), island.end());
  }
  const std::vector<int> there = placement;
  if (back) placement.insert(placement.end(), there.rbegin(), there.rend());
  return placement;
}

std::vector<std::vector<int>> starting_placements(const pipeline::Draft& draft) {
  const Settings& settings = draft.job.settings;
  const int devices = settings.pp;
  if (!settings.cuts.empty()) {
    const int stages = static_cast<int>(settings.cuts.size()) + 1;
    if (stages < devices) return {};
    std::vector placements{partition::looped_placement(devices, stages / devices + 1),
                           partition::wave_placement(devices, stages / devices + 1)};
    for (std::vector<int>& placement : placements) placement.resize(stages);
    return placements;
  }
  if (devices == 1) return {{0}};
  if (!settings.uses(Idea::free_placement)) return {partition::wave_placement(devices, 1)};
  std::vector placements{partition::wave_placement(devices, 1), partition::wave_placement(devices, 2)};
  for (int laps = 1; laps <= 4; ++laps) placements.push_back(partition::looped_placement(devices, laps));
  placements.push_back(partition::wave_placement(devices, 2));
  placements.back().resize(3 * static_cast<std::size_t>(devices));
  if (const auto islands = device_islands(draft.costs); islands.size() > 1 && settings.uses(Idea::link_costs)) {
    for (bool back : {false, true}) placements.push_back(island_placement(islands, back));
  }
  return placements;
}

/// These rules say where each cut lies, and not only where one may.
bool rule_fixes_cuts(const Settings& settings) {
  return settings.partition == PartitionRule::unet_blocks || settings.partition == PartitionRule::mirrored;
}

Neighbourhood neighbourhood_of(const pipeline::Draft& draft, const Estimator& estimator) {
  const Settings& settings = draft.job.settings;
  const Workload& workload = draft.job.workload;
  Neighbourhood neighbourhood{partition::cut_points(workload, settings.exportable),
                              settings.cuts.empty() && settings.uses(Idea::device_balance),
                              settings.uses(Idea::free_placement), estimator.can_recompute()};
  if (rule_fixes_cuts(settings)) neighbourhood.cuts = false;
  if (settings.partition == PartitionRule::blockwise) {
    const std::vector<int> starts = workload::block_starts(workload);
    std::erase_if(neighbourhood.points, [&](int point) {
      return point > 0 && point < workload.layer_count() &&
             !std::binary_search(starts.begin() + 1, starts.end(), point);
    });
  }
  return neighbourhood;
}

/// Each placement cut evenly by time, the fold also by skips, and the chain also by memory.
std::vector<std::vector<Stage>> starting_stages(const pipeline::Draft& draft, const Neighbourhood& neighbourhood,
                                                const model::LayerSums& sums) {
  const Settings& settings = draft.job.settings;
  std::vector<std::vector<Stage>> starts;
  for (const std::vector<int>& devices : starting_placements(draft)) {
    const auto add = [&](const Outcome<partition::Cuts>& cuts) {
      if (!cuts || (!cuts->empty() && cuts->back() >= draft.job.workload.layer_count())) return;
      std::vector<Stage> stages = partition::stages_from(*cuts, devices, draft.job.workload.layer_count());
      if (std::ranges::find(starts, stages) == starts.end()) starts.push_back(std::move(stages));
    };
    const auto add_all = [&](const pipeline::Partitions& partitions) {
      for (std::size_t index = 0; partitions && index < partitions->size(); ++index) add((*partitions)[index].cuts);
    };
    if (!settings.cuts.empty()) {
      add(settings.cuts);
      continue;
    }
    if (rule_fixes_cuts(settings)) {
      add_all(pipeline::partition_by_rule(draft, devices, pipeline::balanced_partition));
      continue;
    }
    const int count = static_cast<int>(devices.size());
    add(partition::balanced_cuts(neighbourhood.points, count, [&](int stage, int first, int end) {
      const LayerTime time = sums.time(devices[stage], first, end);
      return time.forward + time.backward();
    }));
    if (count == settings.pp) {
      add(partition::balanced_cuts(neighbourhood.points, count, [&](int stage, int first, int end) {
        return (sums.static_bytes(first, end) + sums.kept_bytes(first, end)) /
               std::max(1.0, draft.costs.usable_bytes(stage));
      }));
    }
    if (devices == partition::wave_placement(settings.pp, 1) && settings.partition == PartitionRule::balanced)
      add_all(pipeline::skip_aware_partition(draft, devices));
  }
  return starts;
}

/// The best of a few ways to run these stages. It may have no time if all take over `limit`.
Scored best_start(std::vector<Stage> stages, const Settings& settings, Estimator& estimator, double limit) {
  Scored best{{std::move(stages),
               settings.uses(Idea::split_backward),
               std::vector(settings.pp, 1.0),
               {.urgency = schedule::Urgency::unblock}}};
  const auto consider = [&](const auto& change) {
    Arrangement arrangement = best.arrangement;
    change(arrangement);
    const double seconds = estimator.seconds(arrangement, std::min(limit, best.seconds));
    if (seconds < best.seconds) best = {std::move(arrangement), seconds};
  };
  if (estimator.least_seconds(best.arrangement) > limit) return best;
  consider([](Arrangement&) {});
  // From well under to somewhat over the pp microbatches that 1F1B holds.
  for (double share : {0.35, 0.6, 1.0, 1.4}) {
    if (estimator.can_recompute())
      consider([&](Arrangement& a) { a.depths.assign(settings.pp, std::max(1.0, share * settings.pp)); });
  }
  if (best.arrangement.split) consider([](Arrangement& a) { a.split = false; });
  for (double spacing : {0.25, 4.0}) consider([&](Arrangement& a) { a.policy.spacing = spacing; });
  consider([](Arrangement& a) { a.policy.patience = 0.5; });
  return best;
}

/// Accepts a change that costs less than a random threshold, which starts near `temperature` of the time and falls to
/// nothing.
void anneal(Scored& best, const Neighbourhood& neighbourhood, Estimator& estimator, model::Random& random, double steps,
            double temperature) {
  Scored current = best;
  const double start = estimator.steps();
  double screening = 0;
  for (double spent = 0; spent < steps; spent = estimator.steps() - start + screening) {
    // What a change costs even if it is never scored.
    screening += 4 + static_cast<double>(current.arrangement.stages.size()) / 4;
    Scored next = current;
    if (!vary_arrangement(next.arrangement, neighbourhood, estimator.sums(), random)) continue;
    const double added =
        static_cast<double>(std::ssize(next.arrangement.stages) - std::ssize(current.arrangement.stages));
    const double limit = current.seconds * (1 - temperature * (1 - spent / steps) * std::log(1 - random.uniform()) -
                                            stage_penalty * added);
    if (estimator.least_seconds(next.arrangement) > limit) continue;
    next.seconds = estimator.seconds(next.arrangement, limit);
    if (next.seconds > limit) continue;
    current = std::move(next);
    if (current.seconds < best.seconds) best = current;
  }
}

void keep_best(std::vector<Scored>& field, std::size_t count) {
  std::erase_if(field, [](const Scored& scored) { return !std::isfinite(scored.seconds); });
  std::ranges::stable_sort(field, [](const Scored& a, const Scored& b) { return a.seconds < b.seconds; });
  field.resize(std::min(field.size(), count));
}

/// The last survivors, and the best of them refined in the full problem if that differs.
std::vector<Scored> annealed(std::vector<Scored> field, const Neighbourhood& neighbourhood, Estimator& estimator,
                             model::Random& random, double steps, double temperature) {
  estimator.use_full_problem(false);
  for (std::size_t kept : std::span(survivors).subspan(1)) {
    for (Scored& scored : field)
      anneal(scored, neighbourhood, estimator, random, steps / 3 / static_cast<double>(field.size()), temperature);
    keep_best(field, kept);
  }
  estimator.use_full_problem(true);
  Scored refined{field.front().arrangement, estimator.seconds(field.front().arrangement)};
  if (const double before = refined.seconds; before > field.front().seconds * (1 + model::worth_refining)) {
    anneal(refined, neighbourhood, estimator, random, steps * refining_share, temperature);
    if (refined.seconds < before) field.push_back(std::move(refined));
  }
  return field;
}

}  // namespace

double best_start_seconds(const pipeline::Draft& draft, std::vector<std::vector<Stage>> starts, double limit) {
  Estimator estimator(draft);
  if (starts.empty()) starts = starting_stages(draft, neighbourhood_of(draft, estimator), estimator.sums());
  Scored best;
  for (std::vector<Stage>& stages : starts) {
    Scored start = best_start(std::move(stages), draft.job.settings, estimator, std::min(limit, best.seconds));
    if (start.seconds < best.seconds) best = std::move(start);
  }
  if (std::isinf(best.seconds)) return HUGE_VAL;
  // The search mends only a part of what the rough problem hides.
  estimator.use_full_problem(true);
  return std::max(best.seconds, (best.seconds + estimator.seconds(best.arrangement)) / 2);
}

std::vector<Arrangement> search_arrangements(const pipeline::Draft& draft, Estimator& estimator, double bound) {
  const Settings& settings = draft.job.settings;
  const Neighbourhood neighbourhood = neighbourhood_of(draft, estimator);
  std::vector<Scored> field;
  for (std::vector<Stage>& stages : starting_stages(draft, neighbourhood, estimator.sums()))
    field.push_back(best_start(std::move(stages), settings, estimator, HUGE_VAL));
  keep_best(field, survivors.front());
  if (field.empty()) return {};

  const double gain = field.front().seconds > bound ? 1 - bound / field.front().seconds : 0;
  const double size =
      std::min(1.0, static_cast<double>(neighbourhood.points.size()) * (settings.pp - 1) / large_search);
  const double steps =
      annealing_steps * settings.effort * size * std::clamp(gain / large_gain, least_share_of_steps, 1.0);
  const double temperature = std::min(hottest, gain / gain_per_temperature);
  model::Random random;
  std::vector<Arrangement> arrangements;
  // A small model's few layers make for many deep local optima, so it is searched afresh with the steps that it saves.
  const double runs = size > 0 && gain > worth_restarting ? std::clamp(1 / size, 1.0, most_runs) : 1;
  for (int run = 0; run + 1 <= runs; ++run) {
    for (Scored& scored : annealed(field, neighbourhood, estimator, random, steps, temperature))
      arrangements.push_back(std::move(scored.arrangement));
  }
  return arrangements;
}

}  // namespace bubblesim::automatic
