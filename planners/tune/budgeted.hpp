#pragma once

#include <optional>

#include "planners/tune/evaluator.hpp"

namespace bubblesim::tune {

/// Plans at most `budget` of the budgeted candidates, and returns the best. It starts at the degrees, microbatch size
/// and layout of `leader`, the best other result if there is one. Each next candidate is the likeliest of those whose
/// bound could still win, going by how far the ones before came out above their guesses.
std::optional<Evaluation> try_budgeted(Evaluator& evaluator, const Evaluation* leader, int budget);

}  // namespace bubblesim::tune
