#pragma once

#include <optional>
#include <vector>

#include "planners/tune/space.hpp"

namespace bubblesim::tune {

/// The candidate of `space` that PULSE's tuner (Sun et al., arXiv 2606.19163) takes, by `paper_estimates` alone:
/// for each pp the largest power-of-two microbatch that fits, and of those the fastest. As in the paper, a pipeline has
/// at least pp microbatches, and nothing else is searched. Nothing if no candidate fits by the
/// formula. The strategy's plans must be of one wave.
std::optional<int> paper_choice(const std::vector<Candidate>& candidates, const SearchSpace& space);

}  // namespace bubblesim::tune
