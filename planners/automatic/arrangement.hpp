#pragma once

#include <vector>

#include "planners/model/layer_sums.hpp"
#include "planners/model/random.hpp"
#include "planners/schedule/list_scheduler.hpp"

namespace bubblesim::automatic {

/// One point of `auto`'s search: all that is needed to make a plan.
struct Arrangement {
  std::vector<Stage> stages;
  bool split = false;
  /// Per device, how many microbatches it recomputes enough to hold; at least 1.
  std::vector<double> depths;
  schedule::Policy policy;
};

/// What the search may change.
struct Neighbourhood {
  std::vector<int> points;  ///< Where stages may start; see `cut_points`.
  bool cuts = true;
  bool placement = true;
  bool depths = false;
};

/// Makes one random change. False if that left no valid arrangement, or changed nothing.
bool vary_arrangement(Arrangement& arrangement, const Neighbourhood& neighbourhood, const model::LayerSums& sums,
                      model::Random& random);

}  // namespace bubblesim::automatic
