#pragma once

#include <optional>

#include "planners/search/ledger.hpp"

namespace bubblesim {

/// Plans at most `ration` of the rationed candidates, and returns the best. It starts at the degrees, microbatch size
/// and layout of `leader`, the best other finding if there is one. Each next candidate is the likeliest of those whose
/// bound could still win, going by how far the ones before came out above their guesses.
std::optional<Finding> try_rationed(Ledger& ledger, const Finding* leader, int ration);

}  // namespace bubblesim
