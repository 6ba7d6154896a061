#pragma once

#include <unordered_set>

#include "study/sweep/stored_result.hpp"

namespace bubblesim::output {

/// Shows a sweep's rows under the degrees at which they ran. Data parallelism runs at pp 1 whatever an axis says.
class RealPoints {
 public:
  explicit RealPoints(std::vector<sweep::Axis> axes) : axes_(std::move(axes)) {}

  /// Moves the row's coordinates to those degrees. Returns false if an earlier row was the same run.
  bool place(sweep::StoredResult& row);
  /// With any values that were needed for that.
  const std::vector<sweep::Axis>& axes() const { return axes_; }

 private:
  std::vector<sweep::Axis> axes_;
  std::unordered_set<std::size_t> runs_;
};

}  // namespace bubblesim::output
