#include "planners/recompute/options.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "planners/model/thin_out.hpp"
#include "sim/cost/footprint.hpp"

namespace bubblesim::recompute {
namespace {

constexpr std::size_t most_ways = 48;
constexpr std::size_t most_prices = 64;

struct Way {
  Recompute how;
  Saving saving;
};

/// Keeps the first way, which recomputes nothing, and those that free more than any cheaper one.
void drop_beaten_ways(std::vector<Way>& ways) {
  std::stable_sort(ways.begin() + 1, ways.end(), [](const Way& a, const Way& b) {
    return a.saving.seconds != b.saving.seconds ? a.saving.seconds < b.saving.seconds : a.saving.bytes > b.saving.bytes;
  });
  std::size_t kept = 1;
  for (std::size_t i = 1; i < ways.size(); ++i) {
    if (ways[i].saving.bytes > ways[kept - 1].saving.bytes) ways[kept++] = ways[i];
  }
  ways.resize(kept);
  model::thin_out(ways, most_ways);
}

/// `edge_bytes` is what the layer reads besides its input, and must keep in order to run again whole.
std::vector<Way> ways_of_layer(const model::JobCosts& costs, int device, int index, double edge_bytes) {
  const Workload& workload = costs.workload();
  const Layer& layer = workload.layers[index];
  const double size = costs.samples_per_gpu();
  const auto way = [&](const Recompute& how) {
    const double kept = cost::kept_bytes(workload, index, how, true) + (how.whole ? edge_bytes : 0);
    return Way{how, {size * (layer.saved_bytes - kept), costs.recompute_seconds(device, index, how)}};
  };
  // The input is kept once for all the units that need it, so they are tried as if it were free, and then without them.
  const auto combined = [&](std::uint64_t left_out) {
    std::vector<Way> ways(1);
    for (std::size_t unit = 0; unit < (costs.settings().exportable ? 0 : layer.units.size()); ++unit) {
      const std::uint64_t bit = std::uint64_t{1} << unit;
      if ((bit & left_out) != 0) continue;
      const Saving own{size * layer.units[unit].saved_bytes, way({.units = bit}).saving.seconds};
      for (std::size_t i = ways.size(); i-- > 0;) {
        ways.push_back({{.units = ways[i].how.units | bit},
                        {ways[i].saving.bytes + own.bytes, ways[i].saving.seconds + own.seconds}});
      }
      drop_beaten_ways(ways);
    }
    return ways;
  };
  std::vector<Way> ways = combined(0);
  if (const std::uint64_t need_input = cost::units_that_need_input(layer); need_input != 0)
    std::ranges::copy(combined(need_input), std::back_inserter(ways));
  // The units' times only nearly add up.
  for (Way& each : ways) each = way(each.how);
  ways.push_back(way({.whole = true}));
  drop_beaten_ways(ways);
  return ways;
}

/// Just above each price of a byte at which the layer's best saving changes.
void add_turning_prices(const std::vector<Saving>& savings, std::vector<double>& prices) {
  for (std::size_t at = 0; at + 1 < savings.size();) {
    double price = HUGE_VAL;
    const Saving& from = savings[at];
    for (std::size_t i = at + 1; i < savings.size(); ++i) {
      const double slope = (savings[i].seconds - from.seconds) / (savings[i].bytes - from.bytes);
      if (slope > price) continue;
      price = slope;
      at = i;
    }
    prices.push_back(price * (1 + 1e-9) + 1e-30);
    if (!(price < HUGE_VAL)) return;
  }
}

}  // namespace

RecomputeOptions::RecomputeOptions(const model::JobCosts& costs, int device) {
  const Workload& workload = costs.workload();
  std::vector<double> edge_bytes(workload.layers.size());
  for (const Edge& edge : workload.edges) {
    if (edge.to.size() == 1) edge_bytes[edge.to.front()] += edge.bytes;
  }
  std::vector<double> prices{0};
  for (int layer = 0; layer < workload.layer_count(); ++layer) {
    savings_.emplace_back();
    ways_.emplace_back();
    for (const Way& way : ways_of_layer(costs, device, layer, edge_bytes[layer])) {
      savings_.back().push_back(way.saving);
      ways_.back().push_back(way.how);
    }
    add_turning_prices(savings_.back(), prices);
  }
  std::ranges::sort(prices);
  model::thin_out(prices, 4 * most_prices);
  prices.erase(std::unique(prices.begin(), prices.end()), prices.end());
  model::thin_out(prices, most_prices);
  for (double price : prices) {
    std::vector<Saving>& sums = sums_.emplace_back(1);
    for (const std::vector<Saving>& savings : savings_) {
      const Saving& best = savings[best_saving(savings, price)];
      sums.push_back({sums.back().bytes + best.bytes, sums.back().seconds + best.seconds});
    }
  }
}

double RecomputeOptions::seconds_to_free(int first, int end, double bytes) const {
  if (bytes <= 0) return 0;
  const auto between = [&](const std::vector<Saving>& sums) {
    return Saving{sums[end].bytes - sums[first].bytes, sums[end].seconds - sums[first].seconds};
  };
  const auto enough = std::partition_point(sums_.begin() + 1, sums_.end(),
                                           [&](const auto& sums) { return between(sums).bytes < bytes; });
  const Saving low = between(*(enough - 1));
  if (enough == sums_.end()) return low.seconds;
  const Saving high = between(*enough);
  return low.seconds + (high.seconds - low.seconds) * (bytes - low.bytes) / (high.bytes - low.bytes);
}

std::vector<RecomputeOptions> recompute_options(const model::JobCosts& costs) {
  std::vector<RecomputeOptions> all;
  for (int device = 0; device < costs.devices(); ++device) {
    if (costs.speed_class(device) == std::ssize(all)) all.emplace_back(costs, device);
  }
  return all;
}

}  // namespace bubblesim::recompute
