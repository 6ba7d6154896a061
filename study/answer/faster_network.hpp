#pragma once

#include <functional>

#include "study/answer/answer.hpp"

namespace bubblesim::answer {

/// Answers the request's `--faster-nic` for its best plan, by asking `best_of` again. Nothing if that was not asked, if
/// the plan does not fit, or if the platform has no NIC that is slower.
std::optional<FasterNetwork> faster_network(const Request& request, const Result& best,
                                            const std::function<std::optional<Result>(const Request&)>& best_of);

}  // namespace bubblesim::answer
