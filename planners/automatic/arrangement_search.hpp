#pragma once

#include <vector>

#include "planners/automatic/estimator.hpp"

namespace bubblesim::automatic {

/// The few best arrangements found; none if the job's cuts or limits allow none. It starts from chains,
/// folds, waves and loops, and anneals the most promising. The nearer the best start is to `bound`, the job's lower
/// bound, the fewer steps it takes.
std::vector<Arrangement> search_arrangements(const pipeline::Draft& draft, Estimator& estimator, double bound);

/// The estimate of the best way to run one of `starts`, or without any, of the best arrangement from which that search
/// starts. It is infinite if none takes less than `limit`.
double best_start_seconds(const pipeline::Draft& draft, std::vector<std::vector<Stage>> starts, double limit);

}  // namespace bubblesim::automatic
