#include "planners/recompute/options.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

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
std::vector<Way> ways_of_layer(const model::JobCosts& costs, int device, int index, double edge_bytes,
                               bool whole_only) {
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
    for (std::size_t unit = 0; unit < (whole_only ? 0 : layer.units.size()); ++unit) {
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

RecomputeOptions::RecomputeOptions(const model::JobCosts& costs, int device, bool whole_only) {
  const Workload& workload = costs.workload();
  std::vector<double> edge_bytes(workload.layers.size());
  for (const Edge& edge : workload.edges) {
    if (edge.to.size() == 1) edge_bytes[edge.to.front()] += edge.bytes;
  }
  std::map<std::pair<int, double>, int> kinds;
  std::vector<std::vector<double>> turning;
  prices_ = {0};
  for (int layer = 0; layer < workload.layer_count(); ++layer) {
    const auto [kind, fresh] = kinds.try_emplace({costs.first_alike(layer), edge_bytes[layer]}, savings_.size());
    kind_of_.push_back(kind->second);
    if (fresh) {
      const std::vector<Way> ways = ways_of_layer(costs, device, layer, edge_bytes[layer], whole_only);
      savings_.push_back(transformed(ways, &Way::saving));
      ways_.push_back(transformed(ways, &Way::how));
      add_turning_prices(savings_.back(), turning.emplace_back());
    }
    full_seconds_.push_back(full_seconds_.back() +
                            costs.recompute_seconds(device, layer, full_recompute(workload.layers[layer])));
    std::ranges::copy(turning[kind->second], std::back_inserter(prices_));
    const double input =
        workload.layers[layer].continues ? cost::kept_bytes(workload, layer, {.whole = true}, true) : 0;
    shared_inputs_.push_back(shared_inputs_.back() + costs.samples_per_gpu() * (input + edge_bytes[layer]));
  }
  std::ranges::sort(prices_);
  model::thin_out(prices_, 4 * most_prices);
  prices_.erase(std::unique(prices_.begin(), prices_.end()), prices_.end());
  model::thin_out(prices_, most_prices);
  for (double price : prices_) {
    const auto best = transformed(savings_, [&](const auto& savings) { return savings[best_saving(savings, price)]; });
    std::vector<Saving>& sums = sums_.emplace_back(1);
    for (const int kind : kind_of_)
      sums.push_back({sums.back().bytes + best[kind].bytes, sums.back().seconds + best[kind].seconds});
  }
}

std::vector<Saving> RecomputeOptions::frontier(int first, int end) const {
  const double for_nothing = shared_inputs_[end] - shared_inputs_[first];
  std::vector<Saving> corners{{for_nothing, 0}};
  for (std::size_t at = 0; at < sums_.size(); ++at) {
    const Saving next{sums_[at][end].bytes - sums_[at][first].bytes + for_nothing,
                      sums_[at][end].seconds - sums_[at][first].seconds};
    const Saving last = corners.back();
    if (next.bytes <= last.bytes) continue;
    // Between two prices that were kept, bytes cost at least the one and at most the other.
    const double low = at == 0 ? 0 : prices_[at - 1], high = prices_[at];
    const double bytes = next.bytes - last.bytes;
    const double cheap =
        high > low ? std::clamp((high * bytes - (next.seconds - last.seconds)) / (high - low), 0.0, bytes) : 0;
    if (cheap > 1e-6 * bytes && cheap < bytes) corners.push_back({last.bytes + cheap, last.seconds + low * cheap});
    corners.push_back(next);
  }
  return corners;
}

double RecomputeOptions::least_seconds_to_free(int first, int end, double bytes) const {
  bytes -= shared_inputs_[end] - shared_inputs_[first];
  if (bytes <= 0) return 0;
  const auto enough = std::partition_point(
      sums_.begin(), sums_.end(), [&](const auto& sums) { return sums[end].bytes - sums[first].bytes < bytes; });
  if (enough == sums_.end()) return HUGE_VAL;
  // No further byte is cheaper than the price, and none that is given back saves more.
  const auto at_price = [&](std::ptrdiff_t at) {
    const Saving &from = sums_[at][first], &to = sums_[at][end];
    return to.seconds - from.seconds + prices_[at] * (bytes - (to.bytes - from.bytes));
  };
  const std::ptrdiff_t at = enough - sums_.begin();
  return at == 0 ? 0 : std::max(at_price(at - 1), at_price(at));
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

const RecomputeOptions& recompute_options(const model::JobCosts& costs, int device) {
  const bool whole_only = costs.settings().exportable || costs.settings().recompute == RecomputeRule::blocks;
  return costs.memos().get(std::pair(&costs.layers(device), whole_only),
                           [&] { return RecomputeOptions(costs, device, whole_only); });
}

}  // namespace bubblesim::recompute
