#pragma once

#include <functional>
#include <vector>

#include "planners/partition/cuts.hpp"

namespace bubblesim::partition {

/// The cost of layers `first` up to `end` as stage `stage`.
using RangeCost = std::function<double(int stage, int first, int end)>;

/// Element i is the sum of the first i costs.
std::vector<double> running_sums(const std::vector<double>& costs);

/// Cuts the layers from the first of `points` to the last (see `cut_points`), at those points, into consecutive stages
/// so that the costliest is as cheap as it can be. Among such cuts it takes the most even, by the sum of squares.
/// `cost` must be a sum over layers of terms that are not negative. Exact, in O(stages · points · log points). Returns
/// why not if there are too few points.
Outcome<Cuts> balanced_cuts(const std::vector<int>& points, int stages, const RangeCost& cost);

/// The same for layers that cost alike in every stage, and may be cut anywhere.
Outcome<Cuts> balanced_cuts(const std::vector<double>& layer_costs, int stages);

}  // namespace bubblesim::partition
