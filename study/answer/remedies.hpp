#pragma once

#include <vector>

#include "study/answer/answer.hpp"

namespace bubblesim::answer {

/// The memory savers with which one of a search's near misses, closest first, would fit (docs/small-gpus.md). Those
/// that keep the arithmetic come first, and within each kind the fastest.
std::vector<Remedy> find_remedies(const std::vector<Result>& misses, Resources& resources);

}  // namespace bubblesim::answer
