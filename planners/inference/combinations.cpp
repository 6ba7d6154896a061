#include "planners/inference/combinations.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "planners/inference/screening.hpp"

namespace bubblesim::inference::planning {
namespace {

std::set<int, std::greater<>> gpu_counts(int most, const Platform& platform) {
  const auto of_node = static_cast<int>(std::ranges::count(platform.gpus, 0, &Gpu::node));
  std::set<int, std::greater<>> counts{most, std::min(most, of_node)};
  for (int count = 2; count < most; count *= 2) counts.insert(count);
  counts.erase(1);
  return counts;
}

/// The factors of `number`, ascending, or the one of them that is fixed.
std::vector<int> open_factors(int number, std::optional<int> fixed = {}) {
  std::vector<int> factors;
  for (int factor = 1; factor <= number; ++factor) {
    if (number % factor == 0 && factor == fixed.value_or(factor)) factors.push_back(factor);
  }
  return factors;
}

/// For settings whose GPUs and CFG split are chosen, and whose passes each have `gpus`.
void add_layouts(const InferenceSettings& asked, int gpus, std::vector<Combination>& combinations) {
  for (const int stages : open_factors(gpus)) {
    for (const int ring : open_factors(gpus / stages, asked.ring)) {
      InferenceSettings settings = asked;
      settings.ring = ring;
      settings.ulysses = gpus / stages / ring;
      if (asked.ulysses && asked.ulysses != settings.ulysses) continue;
      if (stages == 1) {
        settings.ulysses = asked.ulysses;  // It follows from the rest.
        combinations.push_back({"ulysses", settings});
        continue;
      }
      settings.shard_weights = false;
      combinations.push_back({"pipefusion", settings});
      if (asked.patches) continue;
      // With one patch the stages take turns, which is exact, and divides the weights without gathering them.
      settings.patches = 1;
      combinations.push_back({"pipefusion", settings});
    }
  }
}

struct Leader {
  std::optional<Combination> combination;
  double seconds = HUGE_VAL;

  bool loses_to(double other) const { return other < seconds * (1 - least_gain); }
};

}  // namespace

std::vector<Combination> list_combinations(const InferenceSettings& settings, const Platform& platform) {
  std::vector<Combination> combinations;
  for (const int gpus : gpu_counts(settings.gpus, platform)) {
    for (const bool cfg_split : {false, true}) {
      if (cfg_split != settings.cfg_split.value_or(cfg_split) || (cfg_split && (!settings.guidance || gpus % 2 != 0)))
        continue;
      InferenceSettings chosen = settings;
      chosen.gpus = gpus;
      chosen.cfg_split = cfg_split;
      add_layouts(chosen, cfg_split ? gpus / 2 : gpus, combinations);
    }
  }
  return combinations;
}

BestCombinations best_combinations(const InferenceJob& job, const Reserve& reserve) {
  Leader of_all, of_exact;
  int too_large = 0;
  std::optional<Combination> smallest;
  double least_bytes = HUGE_VAL;
  for (Combination combination : list_combinations(job.settings, job.engine.platform())) {
    const InferenceStrategy& strategy = inference_strategy(combination.strategy);
    const auto screened = [&] {
      return screen(strategy, {job.workload, job.engine, combination.settings}, reserve,
                    {.approximate = of_all.seconds, .exact = of_exact.seconds});
    };
    Screening screening = screened();
    if (screening.verdict == Screening::Verdict::out_of_memory && strategy.shards_weights &&
        !combination.settings.shard_weights.has_value()) {
      combination.settings.shard_weights = true;
      screening = screened();
    }
    if (screening.verdict == Screening::Verdict::too_large) ++too_large;
    if (screening.verdict == Screening::Verdict::out_of_memory && screening.peak_memory_bytes < least_bytes) {
      smallest = combination;
      least_bytes = screening.peak_memory_bytes;
    }
    if (screening.verdict != Screening::Verdict::fits) continue;
    if (of_all.loses_to(screening.seconds)) of_all = {combination, screening.seconds};
    if (screening.exact && of_exact.loses_to(screening.seconds)) of_exact = {combination, screening.seconds};
  }
  return {of_all.combination, of_exact.combination, too_large, of_all.combination ? std::nullopt : smallest};
}

}  // namespace bubblesim::inference::planning
