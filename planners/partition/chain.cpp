#include "planners/partition/chain.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bubblesim::partition {
namespace {

/// The best value of `combine` over the stages. Stage s ends at point s + 1 + k, where k is how many more points than
/// stages have been used. Its best start moves right with its end, which lets each row be filled by halving.
template <class Combine>
class ChainProgram {
 public:
  ChainProgram(const std::vector<int>& points, int stages, const RangeCost& cost, Combine combine)
      : points_(points), cost_(cost), combine_(combine), spare_(static_cast<int>(points.size()) - 1 - stages) {
    for (int k = 0; k <= spare_; ++k) best_.push_back(combine(0.0, cost(0, points.front(), points[k + 1])));
    for (int stage = 1; stage < stages; ++stage) {
      before_ = best_;
      starts_.emplace_back(spare_ + 1);
      fill(stage, stage + 1 == stages ? spare_ : 0, spare_, 0, spare_);
    }
  }

  double value() const { return best_.back(); }

  Cuts cuts() const {
    Cuts cuts(starts_.size());
    for (int stage = static_cast<int>(starts_.size()), k = spare_; stage > 0; --stage) {
      k = starts_[stage - 1][k];
      cuts[stage - 1] = points_[stage + k];
    }
    return cuts;
  }

 private:
  void fill(int stage, int low, int high, int least_start, int most_start) {
    if (low > high) return;
    const int k = (low + high) / 2;
    int& chosen = starts_.back()[k];
    best_[k] = HUGE_VAL;
    for (int start = least_start; start <= std::min(k, most_start); ++start) {
      const double value = combine_(before_[start], cost_(stage, points_[stage + start], points_[stage + 1 + k]));
      if (value > best_[k]) continue;
      best_[k] = value;
      chosen = start;
    }
    fill(stage, low, k - 1, least_start, chosen);
    fill(stage, k + 1, high, chosen, most_start);
  }

  const std::vector<int>& points_;
  const RangeCost& cost_;
  Combine combine_;
  int spare_;
  std::vector<double> before_, best_;
  std::vector<std::vector<int>> starts_;
};

}  // namespace

std::vector<double> running_sums(const std::vector<double>& costs) {
  std::vector<double> sums(costs.size() + 1);
  std::partial_sum(costs.begin(), costs.end(), sums.begin() + 1);
  return sums;
}

Outcome<Cuts> balanced_cuts(const std::vector<int>& points, int stages, const RangeCost& cost) {
  const int pieces = static_cast<int>(points.size()) - 1;
  if (pieces < stages) return too_few_layers(stages, pieces);
  const auto larger = [](double before, double stage) { return std::max(before, stage); };
  const double most = ChainProgram(points, stages, cost, larger).value() * (1 + 1e-12);
  const auto squares = [most](double before, double stage) { return stage > most ? HUGE_VAL : before + stage * stage; };
  return ChainProgram(points, stages, cost, squares).cuts();
}

Outcome<Cuts> balanced_cuts(const std::vector<double>& layer_costs, int stages) {
  const std::vector<double> sums = running_sums(layer_costs);
  std::vector<int> points(sums.size());
  std::iota(points.begin(), points.end(), 0);
  return balanced_cuts(points, stages, [&](int, int first, int end) { return sums[end] - sums[first]; });
}

}  // namespace bubblesim::partition
