#pragma once

#include <optional>

#include "planners/tune/evaluator.hpp"

namespace bubblesim::tune {

/// Replaces `closest` by any nearer miss among the family's best hopes of fitting: of its few shapes with the lowest
/// bound on memory, the candidates with the smallest microbatch and the most recomputation. Budgeted ones have none.
void come_closer(Evaluator& evaluator, int family, std::optional<Evaluation>& closest);

}  // namespace bubblesim::tune
