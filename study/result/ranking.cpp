#include "study/result/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bubblesim::inline result {

bool Merit::ties_with(const Merit& worse) const {
  return tier == worse.tier && worse.amount < amount * (1 + std::max(tie_margin, worse.tie_margin));
}

Merit merit_of(Status status, double seconds, const Outlay& outlay, double tie_margin, Objective objective) {
  using enum Merit::Tier;
  if (status != Status::ok) return {status == Status::out_of_memory ? too_large : no_plan, seconds, tie_margin};
  if (outlay.meets_deadline == false) return {late, seconds, tie_margin};
  const auto& cost = outlay.compared_cost();
  if (objective == Objective::time) return {usable, seconds, tie_margin};
  return cost ? Merit{usable, cost->value, tie_margin} : Merit{unpriced, seconds, tie_margin};
}

Merit merit_of(const Result& result) {
  if (!result.detail) return {};
  const double seconds = result.is_inference ? result.metrics().seconds
                                             : result.outlay.compared_seconds(result.training.samples_per_second);
  Merit merit = merit_of(result.status, seconds, result.outlay, result.tie_margin,
                         result.request.objective.value_or(Objective::time));
  merit.approximate = !result.inference.approximate_steps.empty();
  return merit;
}

std::vector<Rank> ranks_of(const std::vector<Merit>& merits) {
  std::vector<std::size_t> order(merits.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return merits[a] < merits[b]; });
  std::vector<Rank> ranks(merits.size());
  for (std::size_t place = 0, leader = 0; place < order.size() && merits[order[place]].fits(); ++place) {
    if (!merits[order[leader]].ties_with(merits[order[place]])) leader = place;
    ranks[order[place]] = ranks[order[leader]] = Rank{static_cast<int>(leader) + 1, leader != place};
  }
  return ranks;
}

void add_ranks(std::vector<Result>& results) {
  const std::vector<Rank> ranks = ranks_of(transformed(results, [](const Result& one) { return merit_of(one); }));
  for (std::size_t index = 0; index < results.size(); ++index) results[index].rank = ranks[index];
}

std::vector<const Result*> best_first(const std::vector<Result>& results) {
  std::vector<const Result*> sorted = transformed(results, [](const Result& result) { return &result; });
  if (results.empty() || results.front().rank) return sorted;
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const Result* a, const Result* b) { return merit_of(*a) < merit_of(*b); });
  return sorted;
}

std::size_t pick_among(const std::vector<Merit>& merits) {
  const auto exact = std::ranges::find(merits, false, &Merit::approximate);
  return exact != merits.end() && exact->fits() && merits.front().ties_with(*exact) ? exact - merits.begin() : 0;
}

const Result& pick_of(const std::vector<Result>& results) {
  const std::vector<const Result*> sorted = best_first(results);
  const Result& pick = *sorted[pick_among(transformed(sorted, [](const Result* row) { return merit_of(*row); }))];
  const Result* exact = pick.inference.approximate_steps.empty() ? best_exact(results) : nullptr;
  return exact != nullptr ? *exact : pick;
}

const Result* best_exact(const std::vector<Result>& results) {
  const auto seconds = [](const Result& row) {
    return row.is_inference && row.ok() && row.inference.approximate_steps.empty() ? row.metrics().seconds : HUGE_VAL;
  };
  const double least = std::ranges::min(transformed(results, seconds));
  if (std::isinf(least)) return nullptr;
  // Strategies are listed simplest first, and one may come down to another, as `distrifusion` on two GPUs does.
  constexpr double as_good = 1.001;
  return &*std::ranges::find_if(results, [&](const Result& row) { return seconds(row) <= as_good * least; });
}

bool Bargain::beats(const Bargain& other) const {
  const double faster = other.time.value / time.value, cheaper = other.cost.value / cost.value;
  if ((merit.approximate && !other.merit.approximate) || std::min(faster, cheaper) < 1) return false;
  return faster == 1 ? cheaper > 1 : std::max(faster, cheaper) >= 1 + other.merit.tie_margin;
}

}  // namespace bubblesim::inline result
