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

  bool fits() const { return tier <= Tier::late; }
  bool operator<(const Merit& other) const { return tier != other.tier ? tier < other.tier : amount < other.amount; }
  /// Whether this leads `worse` by too little to call it a win.
  bool ties_with(const Merit& worse) const;
};

/// `seconds` is the time of a sample, or an image's latency. What is late or has no price is judged by that alone.
Merit merit_of(Status status, double seconds, const Outlay& outlay, double tie_margin, Objective objective);
/// Under its request's objective.
Merit merit_of(const Result& result);

/// For merits in any order.
std::vector<Rank> ranks_of(const std::vector<Merit>& merits);
void add_ranks(std::vector<Result>& results);

/// Those of a search keep the search's order.
std::vector<const Result*> best_first(const std::vector<Result>& results);

/// The first of those; but for an image, an exact one that ties with it. An approximation that leads by less than the
/// error is not worth what it does to the image.
const Result& pick_of(const std::vector<Result>& results);

/// Whether `better` leads by too little to call it a win.
bool ties_with(const Result& better, const Result& worse);

}  // namespace bubblesim::inline result
