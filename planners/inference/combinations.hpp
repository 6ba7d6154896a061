#pragma once

#include <optional>
#include <string>
#include <vector>

#include "planners/inference/strategies.hpp"

/// The search among the ways to combine the CFG split, PipeFusion, Ulysses and ring attention (docs/inference.md).
namespace bubblesim::inference::planning {

/// A combination must be faster by this share to replace a simpler one.
constexpr double least_gain = 1e-3;

struct Combination {
  std::string strategy;
  InferenceSettings settings;  ///< The job's, with the search's choices.
};

/// Every one that agrees with what the settings fix, simplest first. They use all the GPUs, a node's, or a power of
/// two.
std::vector<Combination> list_combinations(const InferenceSettings& settings, const Platform& platform);

struct BestCombinations {
  /// Of those that fit; empty if none does. The first may be exact too.
  std::optional<Combination> fastest, fastest_exact;
  int too_large = 0;  ///< How many might have been faster, and were left out for their number of tasks.
  std::optional<Combination> smallest;  ///< If none fits, the one with the least memory.
};

/// Simulates up to four steps of each combination that its compute alone does not rule out. One that does not fit is
/// tried with sharded weights, if its strategy takes them and the settings leave that open.
BestCombinations best_combinations(const InferenceJob& job, const Reserve& reserve);

}  // namespace bubblesim::inference::planning
