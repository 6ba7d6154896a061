#pragma once

#include <cstdint>
#include <vector>

#include "study/result/result.hpp"

/// The order of results, their ranks and their ties.
namespace bubblesim::inline result {

/// What a result is ranked by. Less is better.
struct Merit {
  enum class Tier : std::uint8_t { usable, unpriced, late, too_large, no_plan };
  Tier tier = Tier::no_plan;
  double amount = 0;  ///< Time or money.
  double tie_margin = least_tie_margin;
  bool approximate = false;  ///< Of an image.

  bool fits() const { return tier <= Tier::late; }
  bool operator<(const Merit& other) const { return tier != other.tier ? tier < other.tier : amount < other.amount; }
  /// Whether this leads `worse` by too little to call it a win.
  bool ties_with(const Merit& worse) const;
};

/// `seconds` is an image's latency, or the outlay's `compared_seconds`. What is late or has no price is judged by that
/// alone.
Merit merit_of(Status status, double seconds, const Outlay& outlay, double tie_margin, Objective objective);
/// Under its request's objective.
Merit merit_of(const Result& result);

/// For merits in any order.
std::vector<Rank> ranks_of(const std::vector<Merit>& merits);
void add_ranks(std::vector<Result>& results);

/// Those of a search keep the search's order.
std::vector<const Result*> best_first(const std::vector<Result>& results);

/// Of merits that are best first, the first; but an exact image if one ties with it. An approximation that leads by
/// less than the error is not worth what it does to the image.
std::size_t pick_among(const std::vector<Merit>& merits);
/// By that rule.
const Result& pick_of(const std::vector<Result>& results);
/// The fastest image that fits and is exact, under its simplest strategy. It is null if there is none.
const Result* best_exact(const std::vector<Result>& results);

/// The days and the cost of a run, or the latency and the cost of an image.
struct Bargain {
  Estimate time, cost;
  Merit merit;

  /// Whether it is no slower and no dearer, and clearly better in one of the two. At equal times, as on equal hardware,
  /// any saving is clear. An approximate image does not count against an exact one.
  bool beats(const Bargain& other) const;
};

}  // namespace bubblesim::inline result
