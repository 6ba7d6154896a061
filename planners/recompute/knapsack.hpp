#pragma once

#include <optional>
#include <vector>

namespace bubblesim::recompute {

/// One way to treat a layer: the bytes that it frees, and the time that it adds.
struct Saving {
  double bytes = 0;
  double seconds = 0;
};

/// The saving that is best if a byte is worth `price` seconds; of equals, the first.
int best_saving(const std::vector<Saving>& savings, double price);

/// AdaPipe's knapsack: one saving from each group, to free at least `bytes` in the least time. Returns their indexes,
/// or nothing if that much cannot be freed. Exact, unless hundreds of partial solutions that could still be
/// the best exist at once; it is then within one saving's time of the optimum.
std::optional<std::vector<int>> cheapest_savings(const std::vector<std::vector<Saving>>& groups, double bytes);

}  // namespace bubblesim::recompute
