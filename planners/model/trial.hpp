#pragma once

#include <vector>

#include "planners/strategies.hpp"

namespace bubblesim::model {

/// Whether searching for such a pipeline's plan takes a good part of a second, or more.
constexpr bool is_large_pipeline(int pp, int worker_gpus, int microbatches) {
  constexpr int least_size = 512;
  return pp > 1 && std::int64_t{pp} * worker_gpus * microbatches >= least_size;
}

/// What simulating a plan showed.
struct Trial {
  double seconds = 0;
  std::vector<double> excess;  ///< Per device, the bytes by which its tightest GPU is over; negative if it has room.

  double worst_excess() const;
  bool fits() const { return worst_excess() <= 0; }
  /// The faster of two that fit, and otherwise the nearer to fitting.
  bool beats(const Trial& other) const;
};

/// As `lower_distinct`. A plan that fails `check_plan` is a broken invariant.
TaskGraph distinct_tasks(const Plan& plan, const Job& job);

/// Jobs that share memos simulate a plan once.
Trial try_plan(const Plan& plan, const Job& job);

}  // namespace bubblesim::model
