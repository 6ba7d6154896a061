#pragma once

#include <functional>
#include <vector>

#include "planners/tune/space.hpp"
#include "study/answer/answer.hpp"

/// What a search is for: the least time, or the least money (docs/money.md).
namespace bubblesim::answer {

/// With its objective settled. Throws InputError for a deadline without the samples.
Request with_objective(Request request, Resources& resources);

using CandidateSearch = std::function<Tuning(const std::vector<tune::Candidate>&)>;

/// Among candidates whose GPUs cost the same an hour, the fastest is the cheapest. So this searches each such group,
/// and gives the rows of the group that wins and the best row of every other, best first.
/// Throws InputError if a candidate has a GPU without a price.
Tuning cheapest_tuning(const Request& request, const std::vector<tune::Candidate>& candidates,
                       const CandidateSearch& search);

}  // namespace bubblesim::answer
