#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "cli/sweep/study.hpp"

namespace bubblesim {

/// Answers `points` in up to `jobs` worker processes, and gives each encoded row to `finished` as it comes. A worker
/// that dies gives a failed row, and is replaced. Returns false if SIGINT or SIGTERM stopped the work. However it ends,
/// no process that it started is left.
bool answer_in_workers(const Study& study, const std::vector<int>& points, int jobs,
                       const std::function<void(std::string_view row)>& finished);

}  // namespace bubblesim
