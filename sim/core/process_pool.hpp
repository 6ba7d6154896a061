#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/core/channel.hpp"

namespace bubblesim::inline core {

struct PoolWork {
  /// Runs in a worker, and sends the item's answer. What it changes lasts for that worker's later items.
  std::function<void(int item, Channel&)> answer;
  /// Runs in the caller's process as each answer comes, and receives it.
  std::function<void(int item, Channel&)> collect;
  /// The item's worker died, and is replaced. `cause` is its `cause_of_death`.
  std::function<void(int item, const std::string& cause)> lost;
  /// Asked several times a second.
  std::function<bool()> should_stop = [] { return false; };
};

/// Answers `items` in up to `jobs` forked workers. Returns false if it was told to stop. However it ends, no process
/// that it or a worker started is left.
bool run_in_pool(const std::vector<int>& items, int jobs, const PoolWork& work);

}  // namespace bubblesim::inline core
