#include "planners/auto/arrangement_search.hpp"

#include <algorithm>
#include <cmath>

#include "planners/partition/chain.hpp"
#include "sim/workload/unet_outline.hpp"

namespace bubblesim {
namespace {

/// The Estimator's steps in a search at an effort of 1.
constexpr double annealing_steps = 6e6;

struct Scored {
  Arrangement arrangement;
  double seconds = HUGE_VAL;
};

/// Runs of devices between the slowest links, if those are much slower than the others.
std::vector<std::vector<int>> device_islands(const JobCosts& costs) {
  std::vector<double> slowness(costs.devices() - 1);
  for (int device = 0; device + 1 < costs.devices(); ++device)
    slowness[device] = costs.hop(device, device + 1).seconds_per_byte;
  std::vector<std::vector<int>> islands{{0}};
  for (int device = 1; device < costs.devices(); ++device) {
    if (slowness[device - 1] > 4 * *std::min_element(slowness.begin(), slowness.end())) islands.emplace_back();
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

std::vector<std::vector<int>> starting_placements(const Draft& draft) {
  const Settings& settings = draft.job.settings;
  const int devices = settings.pp;
  if (!settings.cuts.empty()) {
    const int stages = static_cast<int>(settings.cuts.size()) + 1;
    if (stages < devices) return {};
    std::vector placements{looped_placement(devices, stages / devices + 1),
                           wave_placement(devices, stages / devices + 1)};
    for (std::vector<int>& placement : placements) placement.resize(stages);
    return placements;
  }
  if (devices == 1) return {{0}};
  if (!settings.uses(Idea::free_placement)) return {wave_placement(devices, 1)};
  std::vector placements{wave_placement(devices, 1), wave_placement(devices, 2)};
  for (int laps = 1; laps <= 4; ++laps) placements.push_back(looped_placement(devices, laps));
  placements.push_back(wave_placement(devices, 2));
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

Freedom freedom_of(const Draft& draft, const Estimator& estimator) {
  const Settings& settings = draft.job.settings;
  const Workload& workload = draft.job.workload;
  Freedom freedom{cut_points(workload, settings.exportable),
                  settings.cuts.empty() && settings.uses(Idea::device_balance), settings.uses(Idea::free_placement),
                  estimator.can_recompute()};
  if (rule_fixes_cuts(settings)) freedom.cuts = false;
  if (settings.partition == PartitionRule::blockwise) {
    const std::vector<int> starts = block_starts(workload);
    std::erase_if(freedom.points, [&](int point) {
      return point > 0 && point < workload.layer_count() &&
             !std::binary_search(starts.begin() + 1, starts.end(), point);
    });
  }
  return freedom;
}

/// Each placement cut evenly by time, the fold also by skips, and the chain also by memory.
std::vector<std::vector<Stage>> starting_stages(const Draft& draft, const Freedom& freedom, const LayerSums& sums) {
  const Settings& settings = draft.job.settings;
  std::vector<std::vector<Stage>> starts;
  for (const std::vector<int>& devices : starting_placements(draft)) {
    const auto add = [&](const Outcome<Cuts>& cuts) {
      if (!cuts || (!cuts->empty() && cuts->back() >= draft.job.workload.layer_count())) return;
      std::vector<Stage> stages = stages_from(*cuts, devices, draft.job.workload.layer_count());
      if (std::find(starts.begin(), starts.end(), stages) == starts.end()) starts.push_back(std::move(stages));
    };
    if (!settings.cuts.empty()) {
      add(settings.cuts);
      continue;
    }
    if (rule_fixes_cuts(settings)) {
      Draft scratch = draft;
      add(partition_by_rule(scratch, devices, balanced_partition));
      continue;
    }
    const int count = static_cast<int>(devices.size());
    add(balanced_cuts(freedom.points, count, [&](int stage, int first, int end) {
      const LayerTime time = sums.time(devices[stage], first, end);
      return time.forward + time.backward();
    }));
    if (count == settings.pp) {
      add(balanced_cuts(freedom.points, count, [&](int stage, int first, int end) {
        return (sums.static_bytes(first, end) + sums.kept_bytes(first, end)) /
               std::max(1.0, draft.costs.usable_bytes(stage));
      }));
    }
    if (devices == wave_placement(settings.pp, 1) && settings.partition == PartitionRule::balanced) {
      Draft scratch = draft;
      add(skip_aware_partition(scratch, devices));
    }
  }
  return starts;
}

/// The best of a few ways to run these stages.
Scored best_start(std::vector<Stage> stages, const Settings& settings, Estimator& estimator) {
  Scored best{{std::move(stages),
               settings.uses(Idea::split_backward),
               std::vector(settings.pp, 1.0),
               {.urgency = Urgency::unblock}}};
  const auto consider = [&](const auto& change) {
    Arrangement arrangement = best.arrangement;
    change(arrangement);
    const double seconds = estimator.seconds(arrangement);
    if (seconds < best.seconds) best = {std::move(arrangement), seconds};
  };
  consider([](Arrangement&) {});
  for (double share : {0.35, 0.6, 1.0, 1.4}) {
    if (estimator.can_recompute())
      consider([&](Arrangement& a) { a.depths.assign(settings.pp, std::max(1.0, share * settings.pp)); });
  }
  if (best.arrangement.split) consider([](Arrangement& a) { a.split = false; });
  for (double spacing : {0.25, 4.0}) consider([&](Arrangement& a) { a.policy.spacing = spacing; });
  consider([](Arrangement& a) { a.policy.patience = 0.5; });
  return best;
}

/// Accepts a change that costs less than a random threshold, which starts near `heat` of the time and falls to nothing.
void anneal(Scored& best, const Freedom& freedom, Estimator& estimator, Dice& dice, double steps, double heat) {
  Scored current = best;
  const double start = estimator.steps();
  double screening = 0;
  for (double spent = 0; spent < steps; spent = estimator.steps() - start + screening) {
    screening += 4 + static_cast<double>(current.arrangement.stages.size()) / 4;
    Scored next = current;
    if (!vary_arrangement(next.arrangement, freedom, estimator.sums(), dice)) continue;
    // A change that adds a stage must pay for it.
    const double added =
        static_cast<double>(std::ssize(next.arrangement.stages) - std::ssize(current.arrangement.stages));
    const double limit = current.seconds * (1 - heat * (1 - spent / steps) * std::log(1 - dice.share()) - 5e-4 * added);
    if (estimator.least_seconds(next.arrangement) > limit) continue;
    next.seconds = estimator.seconds(next.arrangement);
    if (next.seconds > limit) continue;
    current = std::move(next);
    if (current.seconds < best.seconds) best = current;
  }
}

void keep_best(std::vector<Scored>& field, std::size_t count) {
  std::erase_if(field, [](const Scored& scored) { return !std::isfinite(scored.seconds); });
  std::stable_sort(field.begin(), field.end(), [](const Scored& a, const Scored& b) { return a.seconds < b.seconds; });
  field.resize(std::min(field.size(), count));
}

}  // namespace

std::vector<Arrangement> search_arrangements(const Draft& draft, Estimator& estimator, double bound) {
  const Settings& settings = draft.job.settings;
  const Freedom freedom = freedom_of(draft, estimator);
  std::vector<Scored> field;
  for (std::vector<Stage>& stages : starting_stages(draft, freedom, estimator.sums())) {
    field.push_back(best_start(std::move(stages), settings, estimator));
  }
  keep_best(field, 6);
  if (field.empty()) return {};

  // A small model has few arrangements, and a start near the bound little to gain.
  const double gain = field.front().seconds > bound ? 1 - bound / field.front().seconds : 0;
  const double size = std::min(1.0, static_cast<double>(freedom.points.size()) * (settings.pp - 1) / 200);
  const double steps = annealing_steps * settings.effort * size * std::clamp(gain / 0.25, 0.05, 1.0);
  const double heat = std::min(0.003, gain / 40);
  Dice dice;
  for (std::size_t survivors : {3, 2, 2}) {
    for (Scored& scored : field)
      anneal(scored, freedom, estimator, dice, steps / 3 / static_cast<double>(field.size()), heat);
    keep_best(field, survivors);
  }
  std::vector<Arrangement> arrangements;
  arrangements.reserve(field.size());
  for (Scored& scored : field) arrangements.push_back(std::move(scored.arrangement));
  return arrangements;
}

}  // namespace bubblesim
