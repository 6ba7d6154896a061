#pragma once

#include <optional>

#include "planners/tune/contest.hpp"

namespace bubblesim::tune {

/// Plans some of the budgeted candidates whose bounds allow that they take less than `to_beat`, in the order of their
/// sketches, and leaves the others untried. Without `tries` it plans more the smaller the model is, and for a large
/// model none whose sketch is far behind.
void try_budgeted(Evaluator& evaluator, double to_beat, std::optional<int> tries, const StepWatcher& watcher);

}  // namespace bubblesim::tune
