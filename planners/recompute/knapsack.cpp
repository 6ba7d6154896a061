#include "planners/recompute/knapsack.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/ranges.hpp"

namespace bubblesim::recompute {
namespace {

using SavingGroups = std::vector<std::vector<Saving>>;

/// A whole selection: the starting one, changed in the groups seen so far.
struct Selection {
  Saving sum;
  int parent = -1;  ///< In the list of the group before.
  int saving = 0;
};

Saving total_of(const SavingGroups& groups, const std::vector<int>& chosen) {
  Saving sum;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    sum.bytes += groups[g][chosen[g]].bytes;
    sum.seconds += groups[g][chosen[g]].seconds;
  }
  return sum;
}

std::vector<int> chosen_at(const SavingGroups& groups, double price) {
  return transformed(groups, [&](const std::vector<Saving>& savings) { return best_saving(savings, price); });
}

/// Solves the problem with fractions allowed, and rounds up. Returns that and the price of a byte, if enough is freed.
std::optional<std::pair<std::vector<int>, double>> rounded_relaxation(const SavingGroups& groups, double bytes) {
  double low = 1e-30;
  double high = 1e10;
  if (total_of(groups, chosen_at(groups, high)).bytes < bytes) return std::nullopt;
  for (int step = 0; step < 52; ++step) {
    const double middle = std::sqrt(low * high);
    (total_of(groups, chosen_at(groups, middle)).bytes < bytes ? low : high) = middle;
  }
  std::vector<int> chosen = chosen_at(groups, low);
  double freed = total_of(groups, chosen).bytes;
  for (std::size_t g = 0; g < groups.size() && freed < bytes; ++g) {
    const int dearer = best_saving(groups[g], high);
    freed += groups[g][dearer].bytes - groups[g][chosen[g]].bytes;
    chosen[g] = dearer;
  }
  return std::pair(std::move(chosen), high);
}

/// Drops the selections that another beats in both bytes and time, and all but `most` around those that just free
/// `bytes`. Leaves them by descending bytes, and returns the index of the cheapest that frees enough.
int keep_promising(std::vector<Selection>& list, double bytes, int most) {
  std::ranges::stable_sort(list, [](const Selection& a, const Selection& b) {
    return a.sum.bytes != b.sum.bytes ? a.sum.bytes > b.sum.bytes : a.sum.seconds < b.sum.seconds;
  });
  int kept = 0;
  int enough = 0;
  for (const Selection& selection : list) {
    if (kept > 0 && selection.sum.seconds >= list[kept - 1].sum.seconds) continue;
    if (selection.sum.bytes >= bytes) enough = kept;
    list[kept++] = selection;
  }
  const int first = std::clamp(enough - most / 2, 0, std::max(0, kept - most));
  list = std::vector(list.begin() + first, list.begin() + std::min(kept, first + most));
  return enough - first;
}

}  // namespace

int best_saving(const std::vector<Saving>& savings, double price) {
  const auto cheaper = [price](const Saving& a, const Saving& b) {
    return a.seconds - b.seconds < price * (a.bytes - b.bytes);
  };
  return static_cast<int>(std::ranges::min_element(savings, cheaper) - savings.begin());
}

std::optional<std::vector<int>> cheapest_savings(const SavingGroups& groups, double bytes) {
  auto relaxed = rounded_relaxation(groups, bytes);
  if (!relaxed) return std::nullopt;
  auto& [chosen, price] = *relaxed;
  const int most = groups.size() > 500 ? 64 : 256;
  std::vector<std::vector<Selection>> lists{{{total_of(groups, chosen)}}};
  int best = 0;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const double to_beat = lists[g][best].sum.seconds * (1 + 1e-9);
    const Saving& start = groups[g][chosen[g]];
    std::vector<Selection> next;
    for (int parent = 0; parent < std::ssize(lists[g]); ++parent) {
      for (int saving = 0; saving < std::ssize(groups[g]); ++saving) {
        const Saving& before = lists[g][parent].sum;
        const Saving sum{before.bytes + (groups[g][saving].bytes - start.bytes),
                         before.seconds + (groups[g][saving].seconds - start.seconds)};
        // No later change buys or sells bytes at better than the price.
        if (sum.seconds + price * (bytes - sum.bytes) <= to_beat || (parent == best && saving == chosen[g]))
          next.push_back({sum, parent, saving});
      }
    }
    best = keep_promising(next, bytes, most);
    lists.push_back(std::move(next));
  }
  for (std::size_t g = groups.size(); g > 0; --g) {
    chosen[g - 1] = lists[g][best].saving;
    best = lists[g][best].parent;
  }
  return std::move(chosen);
}

}  // namespace bubblesim::recompute
